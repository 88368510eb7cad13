"""Counted limits. Checking and counting are one transaction, so racing callers cannot overshoot."""

import sqlite3
import time
from collections.abc import Sequence

from wherry.core.policy import Limit
from wherry.core.store import Store
from wherry.errors import Refused

SCHEMA = """
CREATE TABLE reservations (counter TEXT NOT NULL, holder TEXT NOT NULL, expires REAL);
CREATE INDEX reservations_by_counter ON reservations (counter)"""


class Limits:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def reserve(self, limits: Sequence[Limit], holder: str) -> None:
        """Count one use of every limit, or raise `Refused` and count none."""

        def reserve(db: sqlite3.Connection) -> None:
            now = time.time()
            db.execute("DELETE FROM reservations WHERE expires <= ?", (now,))
            if db.execute("SELECT 1 FROM reservations WHERE holder = ?", (holder,)).fetchone():
                return  # the same call, sent again
            for limit in limits:
                count = "SELECT count(*) FROM reservations WHERE counter = ?"
                if db.execute(count, (limit.counter,)).fetchone()[0] >= limit.most:
                    raise Refused(limit.refusal)
                expires = None if limit.seconds is None else now + limit.seconds
                row = (limit.counter, holder, expires)
                db.execute("INSERT INTO reservations VALUES (?, ?, ?)", row)

        await self._store.transact(reserve)

    async def release(self, holder: str) -> None:
        """Give back what the call with this id reserved."""
        await self._store.execute("DELETE FROM reservations WHERE holder = ?", holder)
