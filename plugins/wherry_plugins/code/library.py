"""What the worker does for one project: keeps its index, and answers from it."""

import time
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wherry_plugins.code import exact
from wherry_plugins.code.checkouts import Checkout, Wanted
from wherry_plugins.code.contents import Contents, Rejected
from wherry_plugins.code.credentials import WHY, is_credential
from wherry_plugins.code.exact import Row, clipped
from wherry_plugins.code.guessing import DEFINITION
from wherry_plugins.code.passages import LARGEST_DATA
from wherry_plugins.code.patterns import Compiled, compiled, literal
from wherry_plugins.code.ranking import Ranking
from wherry_plugins.code.selecting import path_filter
from wherry_plugins.code.store import Store

if TYPE_CHECKING:
    from wherry_plugins.code.meaning import Meanings

STEP_SECONDS = 0.05
COMMIT_SECONDS = 5
MOST_UNUSED = 100
"""Blobs that no checkout holds are kept up to this many, and a tenth as many as are in use."""


class Library:
    def __init__(self, folder: Path, model: str = "", gpu: bool = False) -> None:
        self.store, self.contents = Store(folder), Contents()
        self.checkouts: dict[str, Checkout] = {}
        self.notices: list[str] = []
        self.meanings: Meanings | None = None
        self._problem: str | None = None
        self._due = 0.0
        if model:
            try:
                from wherry_plugins.code import meaning

                self.meanings = meaning.Meanings(folder, model, gpu)
            except ImportError as error:
                self._problem = f"{error}. Install wherry[embeddings] to use code.model."

    def change(self, top: str, changes: Mapping[str, str | None]) -> Checkout:
        if (checkout := self.checkouts.get(top)) is None:
            checkout = self.checkouts[top] = Checkout(top)
        checkout.change(changes, self.store.known)
        if self.meanings:
            self.meanings.want(top, changes)
        return checkout

    def progress(self, checkout: Checkout) -> dict[str, Any]:
        meanings = self.meanings
        return {
            "files": len(checkout.blobs),
            "to_index": len(checkout.queue)
            or int(not checkout.unindexed.isdisjoint(self.store.added)),
            "to_embed": meanings.waiting if meanings else 0,
            "problem": meanings.problem if meanings else self._problem,
        }

    def step(self, checkout: Checkout) -> None:
        """Index for a moment, so that a search never waits long for its turn."""
        store, started = self.store, time.monotonic()
        if not store.added:
            self._due = started + COMMIT_SECONDS
        while checkout.queue and time.monotonic() < started + STEP_SECONDS:
            key = checkout.queue.pop()
            if key in checkout.unindexed and key not in store.known and key not in store.added:
                path = min(checkout.paths[key], key=len)
                content = self.contents.get(checkout.top, path, checkout.blobs[path])
                if content.is_blob:
                    store.add(key, path, content.data)
        if store.added and (not checkout.queue or started > self._due):
            self._commit()

    def retry(self, checkout: Checkout) -> None:
        """Queue the files that were changing, or could not be read, when they were last tried."""
        checkout.queue = list(checkout.unindexed)

    def _commit(self) -> None:
        used = set[int]().union(*(each.paths for each in self.checkouts.values()))
        if len(unused := self.store.known.keys() - used) > MOST_UNUSED + len(used) // 10:
            self.store.remove(unused)
            if self.meanings:
                self.meanings.keep_only(used)
        added = self.store.added
        self.store.commit()
        for each in self.checkouts.values():
            each.unindexed.difference_update(added)

    def search(
        self,
        checkout: Checkout,
        query: str,
        mode: str = "ranked",
        ignore_case: bool = False,
        path: tuple[str, str, str] = ("", "", ""),
        limit: int = 10,
        budget: int = 1 << 30,
        for_agent: bool = False,
    ) -> list[Row]:
        wanted = path_filter(checkout.blobs, *path)
        if for_agent and wanted:
            selected = filter(wanted, checkout.blobs)
            if all(self.is_credential(checkout, each) for each in selected):
                raise Rejected(f"{path[1]} {WHY}")
        found: Iterable[Row]
        if mode == "ranked":
            found = self._ranked(checkout, query, wanted, limit)
        else:
            pattern = (compiled if mode == "regex" else literal)(query, ignore_case)
            found = self._exact(checkout, pattern, wanted)
        if for_agent:
            files = groupby(found, lambda row: row[0])
            found = (
                row for at, own in files if not self.is_credential(checkout, at) for row in own
            )
        rows: list[Row] = []
        for row in found:
            if len(rows) == limit:
                self.notices.append(f"More than {limit} lines match. Narrow it, or raise `limit`.")
                break
            if (budget := budget - len(row[0]) - len(row[2]) - 8) < 0 and rows:
                self.notices.append("More would not fit. Narrow the search, or raise `budget`.")
                break
            rows.append(row)
            if len(rows) == limit and mode == "ranked":
                break
        return rows

    def is_credential(self, checkout: Checkout, path: str) -> bool:
        return is_credential(path, self.contents.get(checkout.top, path, checkout.blobs[path]).data)

    def _exact(self, checkout: Checkout, pattern: Compiled, wanted: Wanted | None) -> Iterator[Row]:
        return exact.matches(self.store, self.contents, checkout, pattern, wanted, self.notices)

    def _ranked(
        self, checkout: Checkout, query: str, wanted: Wanted | None, limit: int
    ) -> Iterator[Row]:
        ranking, is_any = Ranking(self.store, checkout, wanted, query, limit), False
        near = self.meanings.near(query, checkout, wanted) if self.meanings else ()
        for path, line, last in ranking.best(near):
            if data := self.contents.get(checkout.top, path, checkout.blobs[path]).data:
                if line:
                    lines = data.split(b"\n", last)[line - 1 : last]
                else:
                    line, lines = 1, data[:LARGEST_DATA].split(b"\n")
                offset, is_any = _telling(lines, ranking.terms), True
                text = b"".join(lines[offset : offset + 1]).strip()
                yield path, line + offset, clipped(text), last or line + offset
        if not is_any:  # as with half a word, or only punctuation
            yield from self._exact(checkout, literal(" ".join(query.split()), True), wanted)


def _telling(lines: list[bytes], terms: list[str]) -> int:
    """Which line stands for a passage: its definition, or else that with most of the query."""
    if DEFINITION.match("\n" + b"\n".join(lines[:8])[:500].decode(errors="replace")):
        return 0
    stems = [term.removesuffix("i").encode() for term in terms]  # as `retri` is of `retry`
    counts = [sum([stem in line for stem in stems]) for line in map(bytes.lower, lines)]
    return counts.index(max(counts)) if counts else 0
