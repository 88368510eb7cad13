"""Requests that wait for the person. They survive restarts, and each runs at most once."""

import enum
import json
import secrets
import sqlite3
import time
from contextlib import suppress
from typing import Any

import attrs
import trio

from wherry.codec import encode, lenient
from wherry.core.bus import Bus, Event
from wherry.core.callers import CallerRetired, Callers
from wherry.core.store import Store
from wherry.errors import BadInput, Refused

MOST_PENDING = 100
"""For one agent."""
MOST_SETTLED = 1000

SCHEMA = """
CREATE TABLE approvals (
    id TEXT PRIMARY KEY, caller TEXT NOT NULL, status TEXT NOT NULL, asked REAL NOT NULL,
    request TEXT NOT NULL, outcome TEXT NOT NULL DEFAULT 'null'
)"""


class Status(enum.StrEnum):
    PENDING = "pending"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    REJECTED = "rejected"
    EXPIRED = "expired"


@attrs.frozen
class Asked:
    """Exactly what was asked for. The caller's environment is not kept, and once it is settled
    neither are the arguments, the summary and the detail."""

    operation: str
    arguments: dict[str, Any]
    cwd: str | None
    target: str
    summary: str
    call: str
    """The id of the call that asked."""
    detail: str = ""


@attrs.frozen
class Approval:
    id: str
    caller: str
    status: Status
    asked: float
    request: Asked
    outcome: Any
    """The result once done, and otherwise the reason."""


@attrs.frozen
class ApprovalChanged(Event):
    """An approval was asked for, or has moved on."""

    kind = "approval.changed"
    id: str
    status: Status


class Approvals:
    def __init__(self, store: Store, bus: Bus) -> None:
        self._store = store
        self._bus = bus

    async def ask(self, caller: str, request: Asked) -> str:
        """Store a request. Asking again for the same thing gives the same id."""
        text = json.dumps(encode(request), sort_keys=True)

        def store(db: sqlite3.Connection) -> tuple[str, bool]:
            pending = []
            for row in db.execute("SELECT * FROM approvals WHERE caller = ?", (caller,)).fetchall():
                earlier = _approval(*row)
                asked, waits = earlier.request, earlier.status is Status.PENDING
                same = (asked.target, asked.summary) == (request.target, request.summary)
                if asked.call == request.call or (waits and same):
                    return earlier.id, False
                pending += [earlier] * waits
            if len(pending) >= MOST_PENDING:
                raise Refused(f"{MOST_PENDING} of your requests already wait for the person.")
            row = (secrets.token_hex(4), caller, time.time(), text)
            db.execute("INSERT INTO approvals VALUES (?, ?, 'pending', ?, ?, 'null')", row)
            db.execute(
                "DELETE FROM approvals WHERE id IN (SELECT id FROM approvals WHERE status NOT IN"
                " ('pending', 'running') ORDER BY asked DESC LIMIT -1 OFFSET ?)",
                (MOST_SETTLED,),
            )
            return row[0], True

        name, is_new = await self._store.transact(store)
        if is_new:
            self._bus.publish(ApprovalChanged(name, Status.PENDING))
        return name

    async def having(self, status: Status) -> list[Approval]:
        """Oldest first."""
        query = "SELECT * FROM approvals WHERE status = ? ORDER BY asked"
        return [_approval(*row) for row in await self._store.execute(query, status)]

    async def get(self, name: str) -> Approval:
        for row in await self._store.execute("SELECT * FROM approvals WHERE id = ?", name):
            return _approval(*row)
        raise BadInput(f"there is no approval {name}. `wherry approval list` shows them.")

    async def move(self, name: str, old: Status, new: Status, outcome: object = None) -> Approval:
        """Change the status if it is still `old`. Of two callers that race, one wins."""
        before = await self.get(name)
        kept = before.request
        if new is not Status.RUNNING:
            kept = attrs.evolve(kept, arguments={}, summary=kept.operation, detail="")
        update = (
            "UPDATE approvals SET status = ?, outcome = ?, request = ? WHERE id = ? AND status = ?"
        )
        row = (new, json.dumps(outcome), json.dumps(encode(kept)), name, old)
        if not await self._store.transact(lambda db: db.execute(update, row).rowcount):
            now = (await self.get(name)).status
            raise BadInput(f"approval {name} is no longer {old}: it is {now}.")
        self._store.scrub_soon()
        self._bus.publish(ApprovalChanged(name, new))
        return attrs.evolve(before, status=new, outcome=outcome)

    async def expire_with(self, callers: Callers, task_status: trio.TaskStatus[None]) -> None:
        """Settle what a crash cut off, and from then on what a departed agent asked for."""
        for each in await self.having(Status.RUNNING):
            reason = "the engine stopped while it ran. It was not run again, so check the result."
            await self.move(each.id, Status.RUNNING, Status.FAILED, reason)
        with self._bus.subscribe(CallerRetired) as retirements:
            task_status.started()
            while True:
                for each in await self.having(Status.PENDING):
                    if callers.agent(each.caller) is None:
                        with suppress(BadInput):  # the person answered just now
                            reason = "the agent that asked is gone."
                            await self.move(each.id, Status.PENDING, Status.EXPIRED, reason)
                await anext(retirements)


def _approval(
    name: str, caller: str, status: str, asked: float, request: str, outcome: str
) -> Approval:
    stored = lenient.structure(json.loads(request), Asked)
    return Approval(name, caller, Status(status), asked, stored, json.loads(outcome))
