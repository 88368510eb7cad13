"""Keeps agents' cards true."""

import math
import shutil
import time
from contextlib import suppress

import attrs
import trio

from wherry.api import Context, Failed
from wherry_plugins.agents.adapter import Adapter, wherry_agent_adapter
from wherry_plugins.agents.judge import Evidence, Judgement, judge
from wherry_plugins.agents.memory import Known, Memory, brief
from wherry_plugins.agents.screens import RULES, Rule, own_rules, without_blanks
from wherry_plugins.panes.api import Card, Pane, Panes, State
from wherry_plugins.terminals.api import Terminals


class Agents:
    def __init__(self, context: Context, memory: Memory) -> None:
        self.memory = memory
        self.may_have_prompt: set[str] = set()
        """Panes that have just been started with an argument that could be a first prompt."""
        self._context = context
        self._screens: dict[str, tuple[str, float]] = {}
        self._judged: dict[str, Judgement] = {}
        self._due: dict[str, float] = {}
        self._due_changed = trio.Event()

    def adapters(self) -> dict[str, Adapter]:
        found = self._context.extensions(wherry_agent_adapter)
        return {each.name: each for each in sorted(found, key=lambda each: each.name)}

    def rules(self, adapter: Adapter) -> list[Rule]:
        """The person's own come first."""
        return [*own_rules(self._context.settings[RULES], adapter.name), *adapter.rules]

    def evidence(self, pane: Pane, adapter: Adapter) -> Evidence | None:
        """None unless the agent's process is running."""
        terminal = self._context.get(Terminals).get(pane.id)
        if terminal is None or terminal.exit_code is not None:
            return None
        screen = terminal.screen or ""
        if pane.id not in self._screens or self._screens[pane.id][0] != screen:
            self._screens[pane.id] = (screen, time.time())
        return Evidence(
            screen=screen,
            title=terminal.title,
            status=terminal.status,
            heard=self.memory.known.get(pane.id, Known()).heard,
            opened_at=pane.opened_at,
            screen_changed_at=self._screens[pane.id][1],
            expects_status=adapter.reports_status,
            previous=self._judged.get(pane.id),
            may_have_prompt=pane.id in self.may_have_prompt,
        )

    def fill(self, card: Card) -> Card:
        pane = self._context.get(Panes).get(card.id)
        if pane is None or pane.agent is None:
            return card
        known = self.memory.known.get(pane.id, Known())
        card = attrs.evolve(
            card, model=known.model, account=known.account, conversation=known.conversation
        )
        adapter = self.adapters().get(pane.agent) if card.state is State.UNKNOWN else None
        if not (adapter and (evidence := self.evidence(pane, adapter))):
            return card
        judgement = self._judged[pane.id] = judge(evidence, self.rules(adapter), time.time())
        if judgement.until and judgement.until < self._due.get(pane.id, math.inf):
            self._due[pane.id] = judgement.until
            self._due_changed.set()
        if judgement.state in (State.WORKING, State.IDLE):
            self.may_have_prompt.discard(pane.id)
        if judgement.suspended:
            self._context.nursery.start_soon(self._resume, pane)
        return attrs.evolve(
            card,
            state=judgement.state,
            activity=brief(judgement.activity),
            model=known.model or adapter.read_model(without_blanks(evidence.screen)),
        )

    def judgement(self, pane: Pane) -> Judgement | None:
        """The one behind the pane's card as last refreshed."""
        return self._judged.get(pane.id)

    async def _resume(self, pane: Pane) -> None:
        with suppress(Failed):  # it has just ended
            await self._context.get(Terminals).signal(pane.id, "CONT")

    async def rejudge_when_due(self) -> None:
        """Some judgements change with time alone. With none of those, this sleeps for good."""
        panes = self._context.get(Panes)
        while True:
            with trio.move_on_after(
                max(0, min(self._due.values(), default=math.inf) - time.time())
            ):
                await self._due_changed.wait()
            self._due_changed = trio.Event()
            for name in [name for name, due in self._due.items() if due <= time.time()]:
                del self._due[name]
                if pane := panes.get(name):
                    panes.refresh(pane)

    async def forget(self, name: str) -> None:
        self._screens.pop(name, None)
        self._judged.pop(name, None)
        self.may_have_prompt.discard(name)
        await trio.to_thread.run_sync(shutil.rmtree, self._context.folder() / name, True)
        await self.memory.forget(name)
