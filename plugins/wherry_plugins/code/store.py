"""A project's two tantivy indexes, of files and of passages. Both know blobs, and no paths."""

import json
import math
import struct
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import cast

from tantivy import Document, Index, Query, SchemaBuilder, TextAnalyzerBuilder, Tokenizer

from wherry_plugins.code.passages import is_data, passages, ranked_text
from wherry_plugins.code.words import ANALYZER, folded, loosely, spaced

VERSION = 2
"""Raise it when what is indexed changes."""
HEAP_BYTES = 48_000_000
GRAMS = TextAnalyzerBuilder(Tokenizer.ngram(3, 3)).build()
TOKENIZERS = {"body": "words", "names": "words", "grams": "grams", "symbol": "raw"}


class Table:
    def __init__(self, folder: Path, texts: Iterable[str], numbers: Iterable[str] = ()) -> None:
        builder = SchemaBuilder().add_integer_field("blob", indexed=True, fast=True)
        for name in texts:
            option = "freq" if TOKENIZERS[name] == "words" else "basic"
            builder.add_text_field(name, tokenizer_name=TOKENIZERS[name], index_option=option)
        for name in numbers:
            builder.add_integer_field(name, fast=True)
        folder.mkdir(parents=True, exist_ok=True)
        _verify(folder)
        self.schema = builder.build()
        self._index = Index(self.schema, str(folder))
        self._index.config_reader("manual")
        self._index.register_tokenizer("words", ANALYZER)
        self._index.register_tokenizer("grams", GRAMS)
        self.writer = self._index.writer(HEAP_BYTES, 1)
        self.searcher = self._index.searcher()

    def add(self, numbers: dict[str, int], texts: Iterable[tuple[str, str]]) -> None:
        document = Document()
        for name, number in numbers.items():
            document.add_integer(name, number)
        for name, text in texts:
            document.add_text(name, text)
        self.writer.add_document(document)

    def commit(self) -> None:
        self.writer.commit()
        self._index.reload()
        self.searcher = self._index.searcher()

    def term(self, field: str, text: str) -> Query:
        return Query.term_query(self.schema, field, text, "freq")

    def rarity(self, field: str, text: str) -> float:
        return math.log1p((self.searcher.num_docs + 1) / (self.searcher.doc_freq(field, text) + 1))

    def best(self, query: Query, most: int, *fields: str) -> tuple[list[float], list[list[int]]]:
        """The scores, and a column for each of `fields`."""
        hits = self.searcher.search(query, max(most, 1), count=False).hits
        addresses = [address for _, address in hits]
        columns = [self.searcher.fast_field_values(field, addresses) for field in fields]
        return [score for score, _ in hits], cast(list[list[int]], columns)

    def blobs(self, query: Query) -> list[int]:
        return self.best(query, self.searcher.num_docs, "blob")[1][0]


class Store:
    def __init__(self, folder: Path) -> None:
        folder /= f"v{VERSION}"
        self.files = Table(folder / "files", ("body", "grams"), ("size",))
        self.passages = Table(folder / "passages", ("body", "names", "symbol"), ("line", "last"))
        _, columns = self.files.best(
            Query.all_query(), self.files.searcher.num_docs, "blob", "size"
        )
        self.known: dict[int, int] = dict(zip(*columns, strict=True))
        """The sizes of the blobs that can be searched."""
        self.added: dict[int, int] = {}
        """Those that will be after `commit`."""
        self._unfinished = folder / "committing"
        if self._unfinished.exists():
            raise ValueError(f"the two indexes in {folder} may not agree")

    def add(self, key: int, path: str, data: bytes) -> None:
        text = ranked_text(path, data)
        bodies = [spaced(text)] if is_data(path) else []
        for each in () if bodies else passages(path, text):
            bodies.append(spaced(each.text))
            fields = [("body", bodies[-1])]
            if each.name:
                own = each.name.rpartition(".")[2]
                fields += [("names", spaced(each.name)), ("symbol", own), ("symbol", loosely(own))]
                if each.kind in ("class", "type", "module"):
                    fields.append(("symbol", f"^{own}"))  # one more match, so a type comes first
            self.passages.add({"blob": key, "line": each.line, "last": each.last_line}, fields)
        grams = "".join(set(folded(data)))
        fields = [("body", "".join(bodies)), ("grams", grams)]
        self.files.add({"blob": key, "size": len(text)}, fields)
        self.added[key] = len(text)

    def remove(self, keys: set[int]) -> None:
        """Takes effect at the next `commit`."""
        for key in keys:
            for table in (self.files, self.passages):
                table.writer.delete_documents_by_term("blob", key)
            del self.known[key]

    def commit(self) -> None:
        self._unfinished.touch()
        self.passages.commit()
        self.files.commit()
        self._unfinished.unlink()
        self.known |= self.added
        self.added = {}


def _verify(folder: Path) -> None:
    """tantivy ends each file with a checksum, but would search a damaged one without a word."""
    if not (meta := folder / "meta.json").exists():
        return
    for segment in json.loads(meta.read_bytes())["segments"]:
        for file in folder.glob(segment["segment_id"].replace("-", "") + ".*"):
            data = memoryview(file.read_bytes())
            end = len(data) - 8 - struct.unpack("<I", data[-8:-4])[0]
            if zlib.crc32(data[:end]) != json.loads(bytes(data[end:-8]))["crc"]:
                raise ValueError(f"{file} does not match its checksum")
