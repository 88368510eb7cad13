"""The open panes and their cards."""

import json
import logging
import sqlite3
import time
from collections.abc import Iterator

import attrs
import trio

from wherry.api import BadInput, Call, Context, decode, encode
from wherry_plugins.panes.cards import Branches, plain_card
from wherry_plugins.panes.hooks import wherry_pane_card
from wherry_plugins.panes.records import (
    Card,
    Closed,
    KeptWorktree,
    Pane,
    PaneChanged,
    PaneClosed,
    State,
)
from wherry_plugins.terminals.api import Terminals
from wherry_plugins.worktrees.api import Released, Worktrees

log = logging.getLogger(__name__)

_BUSY = (State.WORKING, State.NEEDS_YOU)
_DONE = (State.IDLE, State.FAILED, State.EXITED)

MIGRATIONS = (
    # AUTOINCREMENT, so that a script's old id never comes to mean another pane.
    "CREATE TABLE panes (number INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT NOT NULL)",
)


class Panes:
    def __init__(self, context: Context, stored: list[Pane]) -> None:
        self.opening: set[str] = set()
        self.allotting = trio.Lock()
        """Held from choosing a pane's name, port and checkout until the pane is added."""
        self.folder = context.folder()
        self._context = context
        self._panes = {pane.id: pane for pane in stored}
        self._cards: dict[str, Card] = {}
        self._branches = Branches()
        self._closing: set[str] = set()

    @classmethod
    async def load(cls, context: Context) -> "Panes":
        rows = await context.store.execute("SELECT record FROM panes ORDER BY number")
        return cls(context, [decode(json.loads(text), Pane, "a stored pane") for (text,) in rows])

    def __iter__(self) -> Iterator[Pane]:
        """Oldest first."""
        return iter(list(self._panes.values()))

    def get(self, name: str) -> Pane | None:
        """By id."""
        return self._panes.get(name)

    def judged(self, call: Call) -> Pane:
        """The pane that an operation with `target=the_pane(...)` acts on."""
        pane = self._panes.get(call.target.id) if call.target else None
        if pane is None:
            raise BadInput("that pane has just been closed.")
        return pane

    def refresh(self, pane: Pane) -> Card:
        """Work the card out again, and tell everyone if it has changed."""
        pane = self._panes.get(pane.id, pane)  # the caller's may be from before a rename
        terminal = self._context.get(Terminals).get(pane.id)
        card = plain_card(pane, terminal, opening=pane.id in self.opening)
        card = attrs.evolve(
            card,
            sandbox=pane.sandbox,
            branch=self._branches.of(pane.checkout) if pane.checkout else None,
        )
        for fill in self._context.extensions(wherry_pane_card):
            try:
                card = fill(card) or card
            except Exception:  # another plugin's fault must not take every pane's card away
                log.exception("%r failed to fill in a card", fill)
        before = self._cards.get(pane.id)
        same_state = before is not None and before.state is card.state
        since = before.since if before and same_state else time.time()
        if terminal and terminal.status and (before is None or before.state is State.UNKNOWN):
            since = max(record.since for record in terminal.status)  # the host outlives the engine
        was_unread = before is not None and (before.unread or before.state in _BUSY)
        is_unread = was_unread and bool(card.agent) and card.state in _DONE and not card.viewers
        card = attrs.evolve(card, since=since, unread=is_unread)
        if card != before and pane.id in self._panes:
            self._cards[pane.id] = card
            self._context.bus.publish(PaneChanged(card))
        return card

    async def add(self, unnumbered: Pane) -> Pane:
        def insert(db: sqlite3.Connection) -> Pane:
            number = db.execute("INSERT INTO panes VALUES (NULL, '')").lastrowid
            pane = attrs.evolve(unnumbered, id=f"p{number}")
            db.execute(_UPDATE, _row(pane))
            return pane

        pane = await self._context.store.transact(insert)
        self._panes[pane.id] = pane
        self.opening.add(pane.id)
        return pane

    async def save(self, pane: Pane) -> None:
        await self._context.store.execute(_UPDATE, *_row(pane))
        self._panes[pane.id] = pane

    def is_closing(self, pane: Pane) -> bool:
        return pane.id in self._closing

    def _sharing(self, pane: Pane) -> list[Pane]:
        others = (each for each in self if each.id != pane.id and each.id not in self._closing)
        return [each for each in others if each.checkout == pane.checkout]

    async def close(self, pane: Pane) -> Closed:
        """End its processes, then give back its worktree. After a crash it can be run again."""
        if pane.id in self._closing:
            raise BadInput(f"{pane.name} is already being closed.")
        context = self._context
        self._closing.add(pane.id)
        try:
            mark = context.callers.mark(pane.id)
            survivors = await context.get(Terminals).close(pane.id, mark) if mark else []
            worktrees = context.find(Worktrees)
            heir = next((each.id for each in self._sharing(pane) if each.agent), None)
            released = (
                await worktrees.release(pane.id, heir) if worktrees else _unchecked(context, pane)
            )
            await context.callers.retire(pane.id)
            await context.store.execute("DELETE FROM panes WHERE number = ?", int(pane.id[1:]))
        finally:
            self._closing.remove(pane.id)
        self._panes.pop(pane.id, None)
        self._cards.pop(pane.id, None)
        self._branches.forget(pane.checkout or pane.dir)
        context.bus.publish(PaneClosed(pane.id))
        if released is None or released.removed:
            return Closed(pane.id, pane.name, released is not None, None, tuple(survivors))
        kept = KeptWorktree(released.dir, released.branch, released.reason)
        return Closed(pane.id, pane.name, False, kept, tuple(survivors))


def _unchecked(context: Context, pane: Pane) -> Released | None:
    """What becomes of a worktree while the plugin that would check it is down."""
    if not (pane.checkout and pane.checkout.is_relative_to(context.folders.data)):
        return None
    branch = Branches().of(pane.checkout) or "none"
    return Released(False, pane.checkout, branch, "the worktrees plugin is not running")


_UPDATE = "UPDATE panes SET record = ? WHERE number = ?"


def _row(pane: Pane) -> tuple[str, int]:
    return json.dumps(encode(pane)), int(pane.id[1:])
