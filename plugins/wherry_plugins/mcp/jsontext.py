"""Changing one key of a JSON text, while every other byte stays, comments included."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

_STRING = r'("(?:[^"\\]|\\.)*+")'
_COMMENT = re.compile(_STRING + r"|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*[}\]])", re.DOTALL)
_GAP = re.compile(r"[\s,:]*")
_INDENT = re.compile(r'^([ \t]+)"', re.MULTILINE)


class _Member(NamedTuple):
    start: int
    value: int
    end: int


def loads(text: str) -> Any:
    return json.loads(_plain(text)) if text.strip() else {}


def put(text: str, path: Sequence[str], value: object) -> str:
    text = text if text.strip() else "{}\n"
    plain = _plain(text)
    found = list(_descend(plain, path))
    for key in reversed(path[len(found) + 1 :]):
        value = {key: value}
    step = indent[1] if (indent := _INDENT.search(plain)) else "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    outer = newline + step * min(len(found), len(path) - 1)
    written = json.dumps(value, indent=step, ensure_ascii=False).replace("\n", outer + step)
    if len(found) == len(path):
        return text[: found[-1].value] + written + text[found[-1].end :]
    at = 1 + (found[-1].value if found else plain.index("{"))
    after = outer if plain[at] == "}" else "" if plain[at:].lstrip()[0] == "}" else ","
    return f"{text[:at]}{outer}{step}{json.dumps(path[len(found)])}: {written}{after}{text[at:]}"


def remove(text: str, path: Sequence[str]) -> str:
    *_, member = _descend(_plain(text), path)
    bare = _blank(_COMMENT, text)
    before, after = text[: member.start].rstrip(), text[member.end :]
    previous = len(bare[: member.start].rstrip()) - 1
    if (rest := bare[member.end :].lstrip()).startswith(","):
        comma = len(bare) - len(rest) - member.end
        after = after[:comma] + after[comma + 1 :]
    elif bare[previous] == ",":
        before = before[:previous] + before[previous + 1 :]
    empty = before.endswith("{") and after.lstrip().startswith("}")
    return before + (after.lstrip() if empty else after)


def _plain(text: str) -> str:
    """Strict JSON, with everything where it was."""
    return _blank(_LAST_COMMA, _blank(_COMMENT, text))


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


def _descend(plain: str, path: Sequence[str]) -> Iterator[_Member]:
    """The members along `path`, as far as they exist."""
    at = plain.index("{")
    for key in path:
        if (member := _members(plain, at).get(key)) is None:
            return
        yield member
        at = member.value


def _members(plain: str, brace: int) -> dict[str, _Member]:
    def skip(at: int) -> int:
        gap = _GAP.match(plain, at)
        return gap.end() if gap else at

    members, decode, at = {}, json.JSONDecoder().raw_decode, brace + 1
    while plain[start := skip(at)] != "}":
        key, at = decode(plain, start)
        _, at = decode(plain, value := skip(at))
        members[key] = _Member(start, value, at)
    return members
