"""Ranked search. Several kinds of evidence each score a file from 0 to 1, and are added up."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from tantivy import Occur, Query

from wherry_plugins.code.checkouts import Checkout, Wanted
from wherry_plugins.code.contents import key_of
from wherry_plugins.code.naming import kinds_of, weigh_paths
from wherry_plugins.code.store import Store, Table
from wherry_plugins.code.words import FILLER, IDENTIFIER, loosely, terms

WEIGHTS = {
    "file": 0.4,  # BM25 over the whole file
    "passage": 1.0,  # the same over its best passage
    "bulk": 0.3,  # BM25 is too hard on long files
    "title": 0.6,  # how much of its name the query has
    "asked": 0.2,  # how much of the query its name has
    "spelt": 0.5,  # the query has the words of its name in a row
    "folder": 0.6,  # how much of the query its folders have
    "mention": 0.2,  # it defines an identifier that a question mentions
    "symbol": 2.0,  # it defines the identifier that is the whole query
    "meaning": 1.0,  # its passage that is nearest by the embedding model
}
ASIDE = 0.4
"""Tests, examples, prose and data count for this much, unless the query asks for them."""
AGAIN = 0.5
"""A file's next passage counts for this much of the last."""
DEPTH = 40
MOST_TERMS = 32

Near = Iterable[tuple[float, int, int, int]]
"""Passages by their meaning, best first: a score from 0 to 1, a blob, a line and a last line."""


class Ranking:
    def __init__(
        self, store: Store, checkout: Checkout, wanted: Wanted | None, query: str, limit: int
    ) -> None:
        self._store, self._checkout, self._wanted, self._query = store, checkout, wanted, query
        self._depth = max(DEPTH, limit)
        every = list(dict.fromkeys(terms(query)))
        self.terms = ([term for term in every if term not in FILLER] or every)[:MOST_TERMS]
        self.evidence: dict[str, dict[str, float]] = defaultdict(dict)
        self._places: dict[str, dict[tuple[int, int], float]] = defaultdict(dict)

    def best(self, near: Near = ()) -> list[tuple[str, int, int]]:
        """Paths, with the lines of a passage, or zeroes where only the whole file is known."""
        self._gather(near)
        asked, files, found = set(self.terms), [], []
        for path, evidence in self.evidence.items():
            score = sum([WEIGHTS[kind] * each for kind, each in evidence.items()])
            for words in kinds_of(path):
                score *= ASIDE if asked.isdisjoint(words) else 1
            files.append((-score, path))
        for score, path in sorted(files)[: self._depth]:
            places = sorted([(-own, lines) for lines, own in self._places[path].items()])
            found.append((score, path, *(places[0][1] if places else (0, 0))))
            for rank, (own, lines) in enumerate(places[1:3], 1):
                found.append((score * AGAIN**rank * own / places[0][0], path, *lines))
        return [each[1:] for each in sorted(found)]

    def _gather(self, near: Near) -> None:
        files, passages = self._store.files, self._store.passages
        for score, path, _ in self._hits(files, _any(files, ["body"], self.terms)):
            self.evidence[path] = {"file": score}
        self._passages("passage", _any(passages, ["body", "names"], self.terms))
        is_symbol = IDENTIFIER.fullmatch(self._query.strip().removesuffix("()"))
        if names := [
            re.split(r"[.:#\\]", word)[-1]
            for word in IDENTIFIER.findall(self._query)[:MOST_TERMS]
            if is_symbol or re.search(r"[a-z][A-Z]|[_.:]", word)
        ]:
            forms = [form for name in names for form in (name, loosely(name), f"^{name}")]
            self._passages("symbol" if is_symbol else "mention", _any(passages, ["symbol"], forms))
        for score, key, line, last in near:
            for path in self._paths(key):
                self._note("meaning", score, path, line, last)
        rarity = {term: files.rarity("body", term) for term in self.terms}
        weigh_paths(self._checkout, self._wanted, self._query, rarity, self.evidence)
        for path, evidence in self.evidence.items():
            size = self._store.known.get(key_of(self._checkout.blobs[path]), 0)
            evidence["bulk"] = min(1, math.log1p(size / 1000) / 4)

    def _passages(self, kind: str, query: Query) -> None:
        for score, path, lines in self._hits(self._store.passages, query, "line", "last"):
            self._note(kind, score, path, *lines)

    def _note(self, kind: str, score: float, path: str, line: int, last: int) -> None:
        self.evidence[path].setdefault(kind, score)
        places = self._places[path]
        places[line, last] = places.get((line, last), 0) + WEIGHTS[kind] * score

    def _paths(self, key: int) -> list[str]:
        paths = self._checkout.paths.get(key, [])
        return list(filter(self._wanted, paths)) if self._wanted else paths

    def _hits(
        self, table: Table, query: Query, *fields: str
    ) -> Iterator[tuple[float, str, list[int]]]:
        """It looks deeper while other checkouts' blobs, or unwanted paths, fill the top."""
        enough = most = self._depth * (2 if table is self._store.passages else 1)
        while True:
            scores, columns = table.best(query, most, "blob", *fields)
            rows = zip(scores, *columns, strict=True)
            hits = [(row[0], path, row[2:]) for row in rows for path in self._paths(row[1])]
            if len(hits) >= enough * 3 // 4 or len(scores) < most:
                return ((score / hits[0][0], path, list(rest)) for score, path, rest in hits)
            most *= 8


def _any(table: Table, fields: list[str], words: list[str]) -> Query:
    """One flat union, which tantivy can cut short by each block's best score."""
    parts = [table.term(field, word) for field in fields for word in words]
    return Query.boolean_query([(Occur.Should, part) for part in parts])
