"""Notices when an agent's usage limit ends, and has it carry on once."""

import hashlib
import logging
import math
import time
from pathlib import Path
from typing import Self

import attrs
import trio

from wherry.api import Context, Setting, WherryError
from wherry_plugins.accounts.records import OWN, Usage
from wherry_plugins.accounts.resets import parse_reset
from wherry_plugins.accounts.service import Accounts
from wherry_plugins.agents.api import Agents
from wherry_plugins.panes.api import Card, Pane, Panes, State, check_count
from wherry_plugins.turns.api import Turns

log = logging.getLogger(__name__)

GRACE = Setting(
    "accounts.grace_seconds",
    int,
    30,
    "How long after a usage limit's reset its agents are told to carry on.",
    check_count,
)
CHECK_SECONDS = 30.0
"""Timers stand still while the machine sleeps, so a wait for a reset keeps checking the clock."""


@attrs.frozen
class Limit:
    resets_at: float | None = None
    """None unless the pane is limited now."""
    message: str | None = None
    """A digest of the words that go with it: "8pm" read again tomorrow would be another time."""
    woken_at: float = 0.0
    """Only a reset later than this earns another turn."""


class Limits:
    def __init__(self, context: Context, stored: dict[str, Limit]) -> None:
        self._context = context
        self._limits = stored
        self._usage: dict[str, Usage] = {}
        self._noticed: dict[tuple[str, float], float] = {}
        self._changed = trio.Event()
        self._changing = trio.Lock()

    @classmethod
    async def load(cls, context: Context) -> Self:
        rows = await context.store.execute("SELECT * FROM limits")
        return cls(context, {pane: Limit(*rest) for pane, *rest in rows})

    def fill(self, card: Card) -> Card:
        known = self._context.get(Agents).memory.known.get(card.id)
        if known and known.signed_in not in (None, OWN):
            card = attrs.evolve(card, account=known.signed_in)
        limit = self._limits.get(card.id)
        return attrs.evolve(card, resets_at=limit.resets_at) if limit else card

    async def look(self, name: str) -> None:
        """Take in what a pane's files and card now say."""
        panes = self._context.get(Panes)
        if (pane := panes.get(name)) is None:
            self._usage.pop(name, None)
            if self._limits.pop(name, None):
                await self._context.store.execute("DELETE FROM limits WHERE pane = ?", name)
            return
        if pane.agent not in self._context.get(Agents).adapters():
            return
        usage = await self._read(pane)
        async with self._changing:
            card, before = panes.refresh(pane), self._limits.get(name, Limit())
            if card.state is State.LIMITED:
                words = card.activity or ""
                message = hashlib.sha256(ascii(words).encode()).hexdigest()
                earlier = before.resets_at if before.message == message else None
                resets_at = usage.resets_at or earlier or parse_reset(words, time.time())
                await self._keep(pane, Limit(resets_at, message, before.woken_at))
            elif card.state not in (State.NEEDS_YOU, State.UNKNOWN):  # a menu may cover the limit
                await self._keep(pane, Limit(woken_at=before.woken_at))
        if name in self._limits:
            self._changed.set()

    async def _read(self, pane: Pane) -> Usage:
        accounts = self._context.get(Accounts)
        kind, known = (
            accounts.kinds().get(pane.agent or ""),
            await self._context.get(Agents).known(pane),
        )
        if not (kind and known.transcript):
            return Usage()
        usage = await trio.to_thread.run_sync(kind.read_usage, pane, Path(known.transcript))
        if usage.windows and usage != self._usage.get(pane.id):
            await accounts.note(kind.agent, known.signed_in or OWN, usage.windows)
        self._usage[pane.id] = usage
        return usage

    async def _keep(self, pane: Pane, limit: Limit) -> None:
        if limit != self._limits.get(pane.id, Limit()):
            sql = "INSERT OR REPLACE INTO limits VALUES (?, ?, ?, ?)"
            await self._context.store.execute(sql, pane.id, *attrs.astuple(limit))
            self._limits[pane.id] = limit
            self._context.get(Panes).refresh(pane)

    async def wake_when_due(self) -> None:
        """With no agent limited, this sleeps for good."""
        while True:
            self._changed = trio.Event()
            waits = [await self._wake_if_due(name) for name in list(self._limits)]
            with trio.move_on_after(min(waits, default=math.inf)):
                await self._changed.wait()

    async def _wake_if_due(self, name: str) -> float:
        """Returns how soon to ask again."""
        context, panes = self._context, self._context.get(Panes)
        async with self._changing:
            pane, limit = panes.get(name), self._limits.get(name, Limit())
            if not (pane and limit.resets_at and limit.resets_at > limit.woken_at):
                return math.inf
            if (left := limit.resets_at - time.time()) > 0:
                return min(left, CHECK_SECONDS)
            # Counted from now: after a sleep, the CLI's own timer has only just run out too.
            noticed = self._noticed.setdefault((name, limit.resets_at), trio.current_time())
            kind = context.get(Accounts).kinds().get(pane.agent or "")
            patience = context.settings[GRACE] + (kind.wakes_within if kind else 0)
            if (left := noticed + patience - trio.current_time()) > 0:
                return left
            if panes.refresh(pane).state is not State.LIMITED:
                return math.inf
            try:
                await context.get(Turns).carry_on(pane, f"reset:{name}:{limit.resets_at}")
            except WherryError as error:  # as when its queue is full
                log.warning("cannot have %s carry on yet: %s", pane.name, error)
                return CHECK_SECONDS
            await self._keep(pane, attrs.evolve(limit, woken_at=time.time()))
            self._noticed = {key: at for key, at in self._noticed.items() if key[0] != name}
            return math.inf
