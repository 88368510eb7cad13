"""`wherry code search` and `read`."""

import os
import re
from itertools import groupby
from pathlib import Path
from typing import Annotated

import attrs
import trio

from wherry.api import Access, Arg, BadInput, Call, Refused, Surface, Verdict, operation
from wherry_plugins.code.service import Indexers
from wherry_plugins.panes.api import added_dir
from wherry_plugins.projects.api import Place
from wherry_plugins.snapshots.api import in_thread, some

ANYONE = Access.always(Verdict.ALLOW)
LONGEST_QUERY = 2000
MOST_HITS = 10_000
AGENTS_BUDGET, MOST_BUDGET = 12_000, 4_000_000
BUILD_SECONDS = 10
"""How long a ranked search waits for the index, before it answers from a part."""
PRINTED = re.compile(r"(.+):([0-9]+(?:-[0-9]*)?):?")
"""A file and its lines, as a search shows them."""

Budget = Annotated[int | None, Arg("characters at most; 12000 for an agent", "N")]


@attrs.frozen
class Search:
    query: Annotated[str, Arg("a question, words or a symbol; or the exact pattern", "QUERY")]
    literal: Annotated[bool, Arg("give every line that has this text")] = False
    regex: Annotated[bool, Arg("give every line that matches, in ripgrep's syntax")] = False
    ignore_case: Annotated[bool, Arg("for a literal or a regex")] = False
    path: Annotated[str, Arg("only this file, folder or glob", "PATH")] = ""
    limit: Annotated[int | None, Arg("results at most: 10 ranked, or 100 exact", "N")] = None
    budget: Budget = None


@attrs.frozen
class Hit:
    path: str
    """From the caller's folder."""
    line: int
    text: str
    last_line: int
    """Of the passage that ranked."""


def _show_hits(hits: list[Hit]) -> str:
    lines: list[str] = []
    for path, group in groupby(hits, lambda hit: hit.path):
        rows = [
            f"{hit.line}{f'-{hit.last_line}' * (hit.last_line > hit.line)}: {hit.text.strip()}"
            for hit in group
        ]
        lines += [f"{path}:{rows[0]}"] if len(rows) == 1 else [path, *(f"  {row}" for row in rows)]
    return "\n".join(lines) or "Nothing matches."


@operation("code.search", access=ANYONE, show=_show_hits, surfaces=tuple(Surface), reads=True)
async def search(call: Call, request: Search) -> list[Hit]:
    """Search your checkout as it is now: ranked by default, or exactly."""
    mode = "literal" if request.literal else "regex" if request.regex else "ranked"
    if request.literal and request.regex:
        raise BadInput("a search is a literal or a regex, not both. Choose one.")
    if len(request.query) > LONGEST_QUERY:
        raise BadInput(f"the query is over the limit of {LONGEST_QUERY} characters.")
    if request.query.encode(errors="replace").decode() != request.query:
        raise BadInput(r"the query is not UTF-8. For a byte, use a regex such as (?-u:\xE9).")
    limit = _within("limit", request.limit, 10 if mode == "ranked" else 100, MOST_HITS)
    budget = _budget(call, request.budget)
    added = await added_dir(call, request.path) if request.path else None
    place, indexer = await call.context.get(Indexers).enter(call, added)
    under = await _inside(call, place, request.path) if request.path else ""
    if not (request.query.strip() if mode == "ranked" else request.query):
        return []
    followed = await indexer.refresh(place.checkout)
    if mode == "ranked":
        with trio.move_on_after(BUILD_SECONDS):
            await indexer.catch_up(followed)
        if left := followed.progress.to_index:
            call.notices.append(f"{left} files are not ranked yet. Exact search covers them all.")
    elif crowds := followed.tracker.too_many:
        call.notices.append(f"Not searched, being too many: the untracked files in {some(crowds)}.")
    reply = await indexer.ask(
        followed,
        "search",
        query=request.query,
        mode=mode,
        ignore_case=request.ignore_case,
        path=(under, request.path, await _inside(call, place, str(place.folder)) if under else ""),
        limit=limit,
        budget=budget,
        for_agent=not call.caller.is_person,
    )
    call.notices += reply["notices"]
    return [Hit(_from_folder(place, path, added), *rest) for path, *rest in reply["result"]]


@attrs.frozen
class Read:
    path: Annotated[str, Arg("a file in your checkout, or FILE:40-60", "PATH")]
    lines: Annotated[str, Arg("as in 40-60", "RANGE")] = ""
    symbol: Annotated[str, Arg("a definition, as in Cart.total", "NAME")] = ""
    budget: Budget = None


@attrs.frozen
class Excerpt:
    path: str
    line: int
    last_line: int
    lines_in_file: int
    text: str


def _show_excerpt(read: Excerpt) -> str:
    return f"{read.path}:{read.line}-{read.last_line} of {read.lines_in_file}\n{read.text}"


@operation("code.read", access=ANYONE, show=_show_excerpt, surfaces=tuple(Surface), reads=True)
async def read(call: Call, request: Read) -> Excerpt:
    """Read one definition or a range of lines from a file."""
    if request.lines and request.symbol:
        raise BadInput("give either lines or a symbol, not both.")
    budget = _budget(call, request.budget)
    added = await added_dir(call, request.path) if request.path else None
    place, indexer = await call.context.get(Indexers).enter(call, added)
    path = await _inside(call, place, request.path) or "."
    followed = await indexer.refresh(place.checkout)
    lines = request.lines
    if path not in followed.tracker.files and (printed := PRINTED.fullmatch(request.path)):
        if lines or request.symbol:
            raise BadInput(f"{request.path} already names its lines. Give them only one way.")
        path, lines = await _inside(call, place, printed[1]), printed[2]
    reply = await indexer.ask(
        followed,
        "read",
        path=path,
        lines=lines,
        symbol=request.symbol,
        budget=budget,
        for_agent=not call.caller.is_person,
    )
    call.notices += reply["notices"]
    return Excerpt(_from_folder(place, path, added), *reply["result"])


def _within(name: str, given: int | None, default: int, most: int) -> int:
    if given is not None and not 1 <= given <= most:
        raise BadInput(f"the {name} must be from 1 to {most}, not {given}.")
    return given or default


def _budget(call: Call, given: int | None) -> int:
    default = MOST_BUDGET if call.caller.is_person else AGENTS_BUDGET
    return _within("budget", given, default, MOST_BUDGET)


async def _inside(call: Call, place: Place, word: str) -> str:
    """From the top of the checkout, which is itself empty."""
    try:
        real = Path(await in_thread(os.path.realpath, call.path(word)))
    except ValueError:
        raise BadInput(f"{word!r} cannot be a file's name. Check the path.") from None
    if not real.is_relative_to(place.checkout):
        raise Refused(f"{word} leads outside the checkout {place.checkout}. Name a path in it.")
    return "/".join(real.relative_to(place.checkout).parts)


def _from_folder(place: Place, path: str, added: Path | None) -> str:
    if added:
        return f"{place.checkout}/{path}"
    if place.folder == place.checkout:
        return path
    return os.path.relpath(f"{place.checkout}/{path}", place.folder)
