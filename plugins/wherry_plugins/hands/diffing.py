"""The diff that the person reads. It blocks.

difflib alone takes many seconds over a few thousand lines, so it gets only short stretches: those
between lines that each text has once, as in patience diff.
"""

import io
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher
from itertools import pairwise

SHORT = 200
"""Lines."""


def unified(old_name: str, new_name: str, before: str, after: str) -> str:
    old, new = (io.StringIO(text, newline="\n").readlines() for text in (before, after))
    lines = [f"--- {old_name}\n", f"+++ {new_name}\n"]
    for hunk in _Matcher(old, new).get_grouped_opcodes():
        first, last = hunk[0], hunk[-1]
        lines.append(f"@@ -{_span(first[1], last[2])} +{_span(first[3], last[4])} @@\n")
        for kind, start, end, new_start, new_end in hunk:
            if kind == "equal":
                lines += [f" {line}" for line in old[start:end]]
            else:
                lines += [f"-{line}" for line in old[start:end]]
                lines += [f"+{line}" for line in new[new_start:new_end]]
    return "".join(e if e[-1] == "\n" else f"{e}\n\\ No newline at end of file\n" for e in lines)


def _span(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


class _Matcher(SequenceMatcher[str]):
    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        blocks: list[Match] = []
        for here, there, size in _same(self._old, self._new, 0, 0, is_whole=True):
            last = blocks[-1] if blocks else None
            if last and (last.a + last.size, last.b + last.size) == (here, there):
                blocks[-1] = Match(last.a, last.b, last.size + size)
            elif size:
                blocks.append(Match(here, there, size))
        return [*blocks, Match(len(self._old), len(self._new), 0)]


def _same(
    old: Sequence[str], new: Sequence[str], here: int, there: int, *, is_whole: bool = False
) -> Iterator[tuple[int, int, int]]:
    """Each run of lines that stays. `old` and `new` begin at the lines `here` and `there`."""
    head = _alike(old, new)
    tail = _alike(old[head:][::-1], new[head:][::-1])
    yield here, there, head
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    here, there = here + head, there + head
    if max(len(old), len(new)) <= SHORT:
        for a, b, size in SequenceMatcher(None, old, new).get_matching_blocks():
            yield here + a, there + b, size
    elif is_whole:
        for (a, b), (c, d) in pairwise([(0, 0), *_anchors(old, new), (len(old), len(new))]):
            yield from _same(old[a:c], new[b:d], here + a, there + b)
    elif len(old) == len(new):
        yield from ((here + at, there + at, 1) for at, line in enumerate(old) if line == new[at])
    yield here + len(old), there + len(new), tail


def _alike(old: Sequence[str], new: Sequence[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(old), len(new)))


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The places of as many as can keep their order, of the lines that each has once."""
    ours, theirs = Counter(old), Counter(new)
    places = {line: at for at, line in enumerate(new) if ours[line] == theirs[line] == 1}
    ends: list[tuple[int, int]] = []  # of the best chain of each length
    earlier: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in ((at, places[line]) for at, line in enumerate(old) if line in places):
        length = bisect(ends, pair[1], key=lambda each: each[1])
        earlier[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    chain = ends[-1:]
    while chain and (previous := earlier[chain[-1]]):
        chain.append(previous)
    return chain[::-1]
