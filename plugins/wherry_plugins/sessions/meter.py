"""Each agent's tokens and cost: on its card, and in a ledger of what the fleet spends each day."""

import os
import sqlite3
from datetime import date, timedelta
from pathlib import Path

import attrs
import trio

from wherry.api import Call, Context
from wherry_plugins.agents.api import Adapter, Agents, Launch
from wherry_plugins.panes.api import Card, Pane, Panes, State
from wherry_plugins.sessions.catalogue import Catalogue
from wherry_plugins.sessions.charges import Charges, Spent
from wherry_plugins.sessions.records import Summary

KEPT = timedelta(days=90)


@attrs.frozen
class Today:
    cost: float
    """In US dollars, of the agents whose cost is known."""
    unknown: tuple[str, ...]
    """The other agents' panes."""


class Meter:
    def __init__(self, context: Context, charges: Charges) -> None:
        self._context, self._charges = context, charges
        self._watched: dict[str, tuple[Pane, str, Path]] = {}
        self._spent: dict[str, tuple[str, Spent]] = {}
        self._looking = trio.Lock()

    def fill(self, card: Card) -> Card:
        conversation, (tokens, cost) = self._spent.get(card.id, (None, (0, 0.0)))
        parts = self._charges.parts(card.id, conversation)
        if conversation is None and not parts:
            return card
        for more, dollars in parts:
            tokens += more
            cost = None if cost is None or dollars is None else round(cost + dollars, 6)
        return attrs.evolve(card, tokens=tokens, cost=cost)

    async def charge(self, child: str, parent: Pane) -> None:
        """Show what the pane `child` spends on its parent's card too, even after it closes."""
        known = await self._context.get(Agents).known(parent) if parent.agent else None
        async with self._looking:
            await self._charges.open(child, parent.id, known.conversation if known else None)
            await self._pass_on(child)

    async def look(self, name: str) -> None:
        panes, agents = self._context.get(Panes), self._context.get(Agents)
        async with self._looking:
            pane, before = panes.get(name), self._watched.get(name)
            if pane and pane.agent in self._context.get(Catalogue).sources():
                known = await agents.known(pane)
                if known.conversation and known.transcript:
                    self._watched[name] = (pane, known.conversation, Path(known.transcript))
            if before and before != self._watched[name]:  # the last of a conversation that it left
                await self._read(*before)
            if name in self._watched:
                await self._read(*self._watched[name])
            if pane is None:
                self._watched.pop(name, None)
                self._spent.pop(name, None)

    async def before_launch(self, call: Call, adapter: Adapter, launch: Launch) -> Launch:
        """The launch step: reads a resumed conversation before it can have spent any more."""
        if (resume := launch.resume) and resume.transcript and not resume.fork:
            async with self._looking:
                await self._read(launch.pane, resume.conversation, Path(resume.transcript))
        return launch

    async def today(self) -> Today:
        panes, sources = self._context.get(Panes), self._context.get(Catalogue).sources()
        for name in {*self._watched, *(pane.id for pane in panes if pane.agent)}:
            await self.look(name)
        query = "SELECT name, tokens_before, cost_before, tokens, cost FROM spending WHERE day = ?"
        rows = await self._context.store.execute(query, date.today().isoformat())
        costs = [(name, increase((a, b), (c, d))) for name, a, b, c, d in rows]
        running = (pane for pane in panes if panes.refresh(pane).state is not State.EXITED)
        metered = {agent for agent, source in sources.items() if source.named_by_hooks}
        unknown = {pane.name for pane in running if pane.agent and pane.agent not in metered}
        unknown |= {name for name, cost in costs if cost is None}
        return Today(round(sum(cost or 0 for _, cost in costs), 6), tuple(sorted(unknown)))

    async def _read(self, pane: Pane, conversation: str, transcript: Path) -> None:
        catalogue = self._context.get(Catalogue)
        if (source := catalogue.sources().get(pane.agent or "")) is None:
            return
        if (summary := await catalogue.summary(source, transcript, conversation)) is None:
            if self._spent.get(pane.id, [None])[0] == conversation:
                return  # as when a database is busy
            summary = Summary()
        if (
            told := await trio.to_thread.run_sync(source.live_cost, pane, conversation)
        ) is not None:
            await catalogue.hear(conversation, summary, told)
        spent = catalogue.spent(conversation, summary)
        if self._spent.get(pane.id) == (conversation, spent):
            return
        # What a resumed conversation had already cost is not this pane's spending.
        opening = spent if 0 < summary.began < pane.opened_at else (0, 0.0)
        await self._context.store.transact(
            lambda db: _enter(db, pane, conversation, opening, spent)
        )
        self._spent[pane.id] = (conversation, spent)
        await self._pass_on(pane.id)

    async def _pass_on(self, name: str) -> None:
        panes = self._context.get(Panes)
        if name in self._spent:
            await self._charges.note(name, self._spent[name][1])
        for pane in filter(None, map(panes.get, [name, *self._charges.ancestors(name)])):
            panes.refresh(pane)


def _enter(
    db: sqlite3.Connection, pane: Pane, conversation: str, opening: Spent, now: Spent
) -> None:
    key, today = (pane.id, conversation), date.today()
    query = (
        "SELECT tokens, cost FROM spending WHERE pane = ? AND conversation = ? ORDER BY day DESC"
    )
    before = db.execute(query, key).fetchone() or opening
    db.execute(
        "INSERT INTO spending VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET tokens = excluded.tokens, cost = excluded.cost",
        (today.isoformat(), *key, pane.name, *before, *now),
    )
    db.execute("DELETE FROM spending WHERE day < ?", [(today - KEPT).isoformat()])
    if pane.sandbox:
        db.execute("INSERT OR IGNORE INTO sandboxed VALUES (?)", (conversation,))
    # Its conversations stay the project's after its worktree has gone.
    folders = map(os.fsencode, (pane.dir, pane.project))
    db.execute("INSERT OR REPLACE INTO folders VALUES (?, ?)", tuple(folders))


def increase(before: Spent, after: Spent) -> float | None:
    """The dollars between two readings. If only the later has a cost, it is shared by tokens."""
    (old_tokens, old_cost), (tokens, cost) = before, after
    if tokens <= old_tokens:
        return 0.0
    if cost is None:
        return None
    return max(0, cost - (cost * old_tokens / tokens if old_cost is None else old_cost))
