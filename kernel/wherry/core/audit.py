"""Who did what. Arguments and error texts are left out, since they can hold secrets."""

import sqlite3
from datetime import UTC, datetime

import attrs

from wherry.core.store import Store

MOST_ENTRIES = 100_000

SCHEMA = """
CREATE TABLE audit (
    number INTEGER PRIMARY KEY, time TEXT NOT NULL, caller TEXT NOT NULL,
    operation TEXT NOT NULL, target TEXT, outcome TEXT NOT NULL
)"""


@attrs.frozen
class Entry:
    time: str
    caller: str
    operation: str
    target: str | None
    outcome: str


class Audit:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def record(self, caller: str, operation: str, target: str | None, outcome: str) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        # A file name need not be valid UTF-8, which SQLite insists on.
        row = (now, caller, operation, target and target.encode(errors="replace").decode(), outcome)

        def append(db: sqlite3.Connection) -> None:
            number = db.execute("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
            db.execute("DELETE FROM audit WHERE number <= ? - ?", (number, MOST_ENTRIES))

        await self._store.transact(append)

    async def latest(self, count: int) -> list[Entry]:
        """Oldest first."""
        query = "SELECT * FROM audit ORDER BY number DESC LIMIT ?"
        rows = await self._store.execute(query, min(count, MOST_ENTRIES))
        return [Entry(*row[1:]) for row in reversed(rows)]
