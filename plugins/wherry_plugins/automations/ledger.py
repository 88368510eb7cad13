"""Automations and their runs. Each change is one transaction, stored before anyone hears of it."""

import json
import os
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

import attrs
import trio

from wherry.api import Store, decode, encode
from wherry_plugins.automations.records import Automation, Cause, Run, Stage
from wherry_plugins.automations.rules import Usage

MOST_KEPT = 200
"""Of each automation's runs, besides those under way and those whose worktrees wait."""

SCHEMA = """
CREATE TABLE automations (number INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT NOT NULL);
CREATE TABLE runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT, automation INTEGER NOT NULL, project BLOB NOT NULL,
    occurrence REAL, started REAL, finished REAL, cost REAL, is_open INTEGER, is_pinned INTEGER,
    record TEXT, UNIQUE (automation, occurrence)
);
CREATE INDEX runs_by_start ON runs (automation, started);
CREATE TABLE person (seen REAL NOT NULL);
INSERT INTO person VALUES (0)"""

Listener = Callable[[Automation | Run], None]


class Ledger:
    def __init__(self, store: Store, listener: Listener) -> None:
        self.automations: dict[int, Automation] = {}
        self.runs: dict[str, Run] = {}
        """The open ones, oldest first."""
        self.changing = trio.StrictFIFOLock()
        """Held from reading a record until its change has been saved."""
        self._store, self._listener = store, listener

    @classmethod
    async def load(cls, store: Store, listener: Listener) -> Self:
        ledger = cls(store, listener)
        for (text,) in await store.execute("SELECT record FROM automations"):
            automation = decode(json.loads(text), Automation, "a stored automation")
            ledger.automations[automation.number] = automation
        ledger.runs = {each.id: each for each in await ledger._select("is_open ORDER BY number")}
        return ledger

    def unfinished(self, automation: int | None = None) -> list[Run]:
        runs = (each for each in self.runs.values() if each.finished is None)
        return [each for each in runs if automation in (None, each.automation)]

    async def save(self, automation: Automation | None, *runs: Run) -> list[Run]:
        """Returns the runs as stored, without any whose occurrence has been claimed before."""

        def write(db: sqlite3.Connection) -> tuple[Automation | None, list[Run], list[str]]:
            stored = automation and _write_automation(db, automation)
            written = [each for run in runs if (each := _write_run(db, run))]
            is_longer = any(not run.id for run in runs)
            return stored, written, _prune(db, runs[0].automation) if is_longer else []

        stored, written, pruned = await self._store.transact(write)
        if stored:
            self.automations[stored.number] = stored
        self.runs |= {run.id: run for run in written}
        for name in (*pruned, *(run.id for run in written if not run.is_open)):
            self.runs.pop(name, None)
        for record in filter(None, (stored, *written)):
            self._listener(record)
        return written

    async def amend(self, run: Run, **fields: object) -> Run:
        async with self.changing:
            run = self.runs.get(run.id, run)
            changed = attrs.evolve(run, **fields)  # type: ignore[arg-type]
            return run if changed == run else (await self.save(None, changed))[0]

    async def remove(self, automation: Automation) -> None:
        """Its history goes with it, but for the runs that are still open."""

        def delete(db: sqlite3.Connection) -> None:
            db.execute("DELETE FROM automations WHERE number = ?", (automation.number,))
            db.execute(
                "DELETE FROM runs WHERE NOT is_open"
                " AND automation NOT IN (SELECT number FROM automations)"
            )

        await self._store.transact(delete)
        self._store.scrub_soon()
        del self.automations[automation.number]
        self._listener(automation)

    async def usage(self, automation: Automation, now: float) -> Usage:
        query = "SELECT count(*), total(cost) FROM runs WHERE automation = ?"
        day = automation.when.day(now)
        [(runs, cost)] = await self._store.execute(
            f"{query} AND started >= ? AND started < ?", automation.number, *day
        )
        own = (each for each in self.runs.values() if each.automation == automation.number)
        return Usage(runs, cost, sum(each.worktree is not None for each in own))

    async def get(self, name: str) -> Run | None:
        is_id = name.isascii() and name[:1] == "r" and name[1:].isdigit()
        return next(iter(await self._select("number = ?", name[1:])), None) if is_id else None

    async def history(self, of: Automation | Path, most: int) -> list[Run]:
        """Of an automation or a project, newest first."""
        key = ("project", os.fsencode(of)) if isinstance(of, Path) else ("automation", of.number)
        return await self._select(f"{key[0]} = ? ORDER BY number DESC LIMIT ?", key[1], most)

    async def latest(self, project: Path) -> dict[int, Run]:
        """Each automation's."""
        newest = "SELECT max(number) FROM runs WHERE project = ? GROUP BY automation"
        runs = await self._select(f"number IN ({newest})", os.fsencode(project))
        return {each.automation: each for each in runs}

    async def finished_since(self, moment: float) -> list[Run]:
        return await self._select("finished >= ? ORDER BY number", moment)

    async def swap_seen(self, now: float) -> float:
        """Note that the person is here. Returns when they last were."""

        def swap(db: sqlite3.Connection) -> float:
            before: float = db.execute("SELECT seen FROM person").fetchone()[0]
            db.execute("UPDATE person SET seen = ?", (now,))
            return before

        return await self._store.transact(swap)

    async def _select(self, condition: str, *values: object) -> list[Run]:
        rows = await self._store.execute(f"SELECT record FROM runs WHERE {condition}", *values)
        return [_run(text) for (text,) in rows]


def _run(text: str) -> Run:
    return decode(json.loads(text), Run, "a stored run")


def _write_automation(db: sqlite3.Connection, automation: Automation) -> Automation:
    if not automation.number:
        number = db.execute("INSERT INTO automations VALUES (NULL, '')").lastrowid
        automation = attrs.evolve(automation, number=number or 0)
    row = (json.dumps(encode(automation)), automation.number)
    db.execute("UPDATE automations SET record = ? WHERE number = ?", row)
    return automation


def _write_run(db: sqlite3.Connection, run: Run) -> Run | None:
    if not run.id:
        is_claim = run.cause in (Cause.SCHEDULE, Cause.CATCH_UP) and run.state is not Stage.MISSED
        added = db.execute(
            "INSERT OR IGNORE INTO runs (automation, project, occurrence) VALUES (?, ?, ?)",
            (run.automation, os.fsencode(run.project), run.due if is_claim else None),
        )
        if not added.rowcount:
            return None
        run = attrs.evolve(run, id=f"r{added.lastrowid}")
    if run.state is Stage.SKIPPED:
        run = _merged(db, run)
    is_pinned = run.finished is None or (run.in_inbox and run.worktree is not None)
    row: Sequence[object] = (run.started, run.finished, run.cost, run.is_open, is_pinned)
    db.execute(
        "UPDATE runs SET (started, finished, cost, is_open, is_pinned, record) = (?, ?, ?, ?, ?, ?)"
        " WHERE number = ?",
        (*row, json.dumps(encode(run)), run.id[1:]),
    )
    return run


def _merged(db: sqlite3.Connection, run: Run) -> Run:
    """Or a schedule for every minute would push the day's real runs out of the history."""
    query = "SELECT record FROM runs WHERE automation = ? AND number < ? ORDER BY number DESC"
    if row := db.execute(f"{query} LIMIT 1", (run.automation, int(run.id[1:]))).fetchone():
        before = _run(row[0])
        if (before.state, before.note) == (run.state, run.note):
            db.execute("DELETE FROM runs WHERE number = ?", (before.id[1:],))
            return attrs.evolve(run, times=before.times + run.times, due=before.due)
    return run


def _prune(db: sqlite3.Connection, automation: int) -> list[str]:
    query = "SELECT number FROM runs WHERE automation = ? AND NOT is_pinned ORDER BY number DESC"
    old = db.execute(f"{query} LIMIT -1 OFFSET ?", (automation, MOST_KEPT)).fetchall()
    db.executemany("DELETE FROM runs WHERE number = ?", old)
    return [f"r{number}" for (number,) in old]
