"""The summaries of transcripts, kept across restarts, and what each conversation has cost."""

import json
import os
import sqlite3
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

import attrs
import trio

from wherry.api import BadInput, Context, decode, encode
from wherry_plugins.sessions.prices import PRICES, cost_of
from wherry_plugins.sessions.reading import Reading, read_on, safe_title
from wherry_plugins.sessions.records import Database, Summary, Transcripts, wherry_transcripts

MIGRATIONS = (
    """
    CREATE TABLE readings (file BLOB PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE figures (
        conversation TEXT PRIMARY KEY, told REAL NOT NULL, cost REAL NOT NULL, tokens INT NOT NULL
    );
    CREATE TABLE folders (folder BLOB PRIMARY KEY, project BLOB NOT NULL);
    CREATE TABLE spending (
        day TEXT, pane TEXT, conversation TEXT, name TEXT NOT NULL,
        tokens_before INT NOT NULL, cost_before REAL, tokens INT NOT NULL, cost REAL,
        PRIMARY KEY (pane, conversation, day)
    );
    CREATE TABLE offers (pane TEXT PRIMARY KEY, dismissed INT NOT NULL)""",
    """
    CREATE TABLE charges (
        child TEXT PRIMARY KEY, parent TEXT NOT NULL, conversation TEXT,
        tokens INT NOT NULL, cost REAL, time REAL NOT NULL
    )""",
    "CREATE TABLE sandboxed (conversation TEXT PRIMARY KEY)",
)


@attrs.frozen
class Figure:
    """What a running CLI last said that a conversation had cost."""

    told: float
    cost: float
    """More than `told` once the CLI has lost count, as it does in a crash."""
    tokens: int


class Catalogue:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._readings: dict[Path, Reading] = {}
        self._figures: dict[str, Figure] = {}
        self._loaded = False
        self._loading = trio.Lock()

    def sources(self) -> dict[str, Transcripts | Database]:
        """By agent."""
        return {each.agent: each for each in self._context.extensions(wherry_transcripts)}

    async def summaries(
        self, source: Transcripts, files: Sequence[Path], *, whole: bool = True
    ) -> dict[Path, Summary]:
        """Those of the files that can be read. A `whole` one has its subagents' tokens too."""
        changed: dict[Path, Reading] = {}

        def read(file: Path) -> Summary:
            before = self._readings.get(file) or Reading()
            if (after := read_on(before, source, file, whole=whole)) is not before:
                changed[file] = after
            return after.summary

        def with_subagents(file: Path) -> Summary:
            own = read(file)
            tokens, seen, unread = dict(own.tokens), {file}, set(source.subagents(file, own))
            while unread := unread - seen:
                seen.add(other := unread.pop())
                theirs = read(other)
                unread.update(source.subagents(other, theirs))
                for model, more in theirs.tokens.items():
                    tokens[model] = more.plus(tokens[model]) if model in tokens else more
            return attrs.evolve(own, tokens=tokens)

        def read_all() -> dict[Path, Summary]:
            found = {}
            for file in files:
                with suppress(OSError, ValueError):  # the second is for a path that can be none
                    found[file] = with_subagents(file) if whole else read(file)
            return found

        def save(db: sqlite3.Connection) -> None:
            rows = ((os.fsencode(file), json.dumps(encode(each))) for file, each in changed.items())
            db.executemany("INSERT OR REPLACE INTO readings VALUES (?, ?)", rows)

        await self._load()
        found = await trio.to_thread.run_sync(read_all)
        if changed:
            self._readings |= changed
            await self._context.store.transact(save)
        return found

    async def summary(
        self, source: Transcripts | Database, file: Path, conversation: str
    ) -> Summary | None:
        """None if it cannot be read."""
        if isinstance(source, Transcripts):
            return (await self.summaries(source, [file])).get(file)
        await self._load()
        try:
            found = await trio.to_thread.run_sync(source.summary, file, conversation)
        except OSError:
            return None
        return attrs.evolve(found, title=safe_title(found.title or ""))

    async def forget_deleted(self, seen: Collection[Path]) -> None:
        """A title must not outlive its conversation."""
        others = self._readings.keys() - seen
        gone = await trio.to_thread.run_sync(
            lambda: [each for each in others if not os.path.exists(each)]
        )
        for file in gone:
            self._readings.pop(file, None)
        if rows := [(os.fsencode(file),) for file in gone]:
            sql = "DELETE FROM readings WHERE file = ?"
            await self._context.store.transact(lambda db: db.executemany(sql, rows))

    def spent(self, conversation: str, summary: Summary) -> tuple[int, float | None]:
        """Its tokens, and its cost: the CLI's own figure, or else by the price table."""
        tokens = sum(map(sum, summary.tokens.values()))
        figure = self._figures.get(conversation)
        own = [summary.cost, figure.cost if figure and figure.tokens == tokens else None]
        cost = max(filter(None, own), default=None)
        cost = cost or cost_of(summary.tokens, self._context.settings[PRICES])
        return tokens, cost and round(cost, 6)

    async def hear(self, conversation: str, summary: Summary, told: float) -> None:
        """Take in a running CLI's own figure."""
        before = self._figures.get(conversation, Figure(0, 0, 0))
        tokens, _ = self.spent(conversation, summary)
        if (after := Figure(told, before.cost + max(0, told - before.told), tokens)) != before:
            self._figures[conversation] = after
            sql = "INSERT OR REPLACE INTO figures VALUES (?, ?, ?, ?)"
            await self._context.store.execute(sql, conversation, *attrs.astuple(after))

    async def _load(self) -> None:
        """Not at the start, which every first command waits for."""

        def load(db: sqlite3.Connection) -> None:
            for file, record in db.execute("SELECT file, record FROM readings"):
                with suppress(BadInput):  # it is only a cache
                    reading = decode(json.loads(record), Reading, "a stored summary")
                    self._readings[Path(os.fsdecode(file))] = reading
            self._figures = {
                row[0]: Figure(*row[1:]) for row in db.execute("SELECT * FROM figures")
            }

        async with self._loading:
            if not self._loaded:
                await self._context.store.transact(load)
                self._loaded = True
