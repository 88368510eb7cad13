"""The record of edits and commands. Secrets are removed before it is written."""

import enum
import json
import os
import secrets
import sqlite3
import time
from pathlib import Path

import attrs

from wherry.api import BadInput, Call, Context, Event, decode, encode
from wherry_plugins.panes.api import callers_name
from wherry_plugins.secrets.api import redact

SCHEMA = """
CREATE TABLE actions (
    id TEXT PRIMARY KEY, call TEXT NOT NULL, project BLOB NOT NULL, record TEXT NOT NULL,
    output TEXT NOT NULL, running TEXT
);
CREATE INDEX by_call ON actions (call)"""
MOST_KEPT = 500
LONGEST_OUTPUT = 32_000
LONGEST_SUBJECT = 2000


class Kind(enum.StrEnum):
    EDIT = "edit"
    RUN = "run"


@attrs.frozen
class Action:
    id: str
    kind: Kind
    by: str
    """A pane's id, or `person`."""
    by_name: str
    project: Path
    dir: Path
    subject: str
    """The command, or the file from `dir`."""
    started: float
    ending: str | None = None
    """As a clause: `exited with 1`. None while it runs."""
    exit_code: int | None = None
    seconds: float | None = None
    jailed: bool = False
    output: str = ""
    """Or an edit's diff."""
    discarded: tuple[str, ...] = ()
    """What it did to files in the jail."""


@attrs.frozen
class ActionChanged(Event):
    """An edit was made, or a command has started or ended."""

    kind = "action.changed"
    id: str


def new_action(call: Call, kind: Kind, project: Path, folder: Path, subject: str) -> Action:
    who = (call.caller.id, callers_name(call))
    shown = redact(subject)[:LONGEST_SUBJECT]
    return Action(f"a{secrets.token_hex(3)}", kind, *who, project, folder, shown, time.time())


class History:
    def __init__(self, context: Context) -> None:
        self._store, self._bus = context.store, context.bus

    async def save(self, action: Action, call: str, running: object = None) -> None:
        """`running` is what a new engine needs to take a command over."""

        def store(db: sqlite3.Connection) -> None:
            db.execute(
                "REPLACE INTO actions VALUES (?, ?, ?, ?, ?, ?)",
                (
                    *(action.id, call, os.fsencode(action.project)),
                    json.dumps(encode(attrs.evolve(action, output=""))),
                    json.dumps(redact(action.output[: 2 * LONGEST_OUTPUT])[:LONGEST_OUTPUT]),
                    running and json.dumps(encode(running)),
                ),
            )
            db.execute(
                "DELETE FROM actions WHERE running IS NULL AND rowid <= (SELECT rowid FROM actions"
                " ORDER BY rowid DESC LIMIT 1 OFFSET ?)",
                (MOST_KEPT,),
            )

        await self._store.transact(store)
        self._bus.publish(ActionChanged(action.id))

    async def forget_process(self, name: str) -> None:
        await self._store.execute("UPDATE actions SET running = NULL WHERE id = ?", name)

    async def get(self, name: str) -> Action:
        query = "SELECT record, output FROM actions WHERE id = ?"
        for record, output in await self._store.execute(query, name):
            return attrs.evolve(_action(record), output=json.loads(output))
        raise BadInput(f"there is no edit or command {name}. `wherry action list` shows them.")

    async def made_by(self, call: str) -> str | None:
        rows = await self._store.execute("SELECT id FROM actions WHERE call = ?", call)
        return rows[0][0] if rows else None

    async def of(self, project: Path) -> list[Action]:
        """Newest first, and without their output."""
        query = "SELECT record FROM actions WHERE project = ?"
        found = [_action(row[0]) for row in await self._store.execute(query, os.fsencode(project))]
        return sorted(found, key=lambda each: -each.started)

    async def running(self) -> list[tuple[Action, str, object]]:
        query = "SELECT record, call, running FROM actions WHERE running IS NOT NULL"
        rows = await self._store.execute(query)
        return [(_action(record), call, json.loads(more)) for record, call, more in rows]


def _action(record: str) -> Action:
    return decode(json.loads(record), Action, "a stored action")
