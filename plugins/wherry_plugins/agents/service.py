"""Keeps agents' cards true."""

import math
import shutil
import time
from contextlib import suppress
from pathlib import Path

import attrs
import trio

from wherry.api import BadInput, Context, Failed, make_private
from wherry_plugins.agents.adapter import (
    Adapter,
    News,
    Write,
    wherry_agent_adapter,
    wherry_agent_chat,
)
from wherry_plugins.agents.hook import AWAITED, LONGEST_HOLD_SECONDS
from wherry_plugins.agents.judge import Evidence, Judgement, judge
from wherry_plugins.agents.memory import Known, Memory, brief
from wherry_plugins.agents.moments import Moments
from wherry_plugins.agents.screens import (
    RULES,
    Rule,
    Seen,
    Sight,
    own_rules,
    sights,
    without_blanks,
)
from wherry_plugins.panes.api import Card, Pane, Panes, State
from wherry_plugins.terminals.api import Look, Terminals

INTERRUPTED_EMPTY = "interrupted with an empty box"


@attrs.frozen
class Observation:
    look: Look
    card: Card
    seen: dict[Sight, Seen]
    draft: str | None
    """What the input box holds, if it is on screen."""
    in_foreground: bool

    @property
    def is_asking(self) -> bool:
        return self.card.state is State.NEEDS_YOU or Sight.DIALOG in self.seen

    @property
    def draft_is_leftover(self) -> bool:
        """Nobody typed it: wherry pasted a turn that has ended, or the CLI put one back."""
        label = self.look.label or ""
        return (
            label == INTERRUPTED_EMPTY or label.endswith(" pasted")
        ) and not self.look.typed_since


class Agents:
    def __init__(self, context: Context, memory: Memory) -> None:
        self.memory = memory
        self.moments = Moments(context)
        self.remarks: dict[str, dict[str, str]] = {}
        """What each agent has yet to be told, by topic."""
        self.hook = context.folder() / "hook"
        """The program that every CLI runs for its hook events."""
        self.may_have_prompt: set[str] = set()
        """Panes that have just been started with an argument that could be a first prompt."""
        self._context = context
        self._screens: dict[str, tuple[str, float]] = {}
        self._judged: dict[str, Judgement] = {}
        self._due: dict[str, float] = {}
        self._due_changed = trio.Event()

    def folder(self, pane: Pane) -> Path:
        """What its adapter got as `Launch.folder`."""
        return self._context.folder() / pane.id

    def adapters(self) -> dict[str, Adapter]:
        given = self._context.extensions(wherry_agent_adapter)
        found = [one for each in given for one in (each if isinstance(each, list) else [each])]
        return {each.name: each for each in sorted(found, key=lambda each: each.name)}

    def for_chat(self, adapter: Adapter) -> Adapter | None:
        found = self._context.extensions(wherry_agent_chat) if adapter.chat else []
        return found[0](adapter) if found else None

    def adapter_of(self, pane: Pane) -> Adapter | None:
        adapter = self.adapters().get(pane.agent or "")
        is_chat = self.memory.known.get(pane.id, Known()).is_chat
        is_only = bool(adapter and adapter.chat and adapter.chat.is_only)
        return self.for_chat(adapter) if adapter and (is_chat or is_only) else adapter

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
            takes_pastes=terminal.takes_pastes,
            may_have_prompt=pane.id in self.may_have_prompt,
        )

    def fill(self, card: Card) -> Card:
        pane = self._context.get(Panes).get(card.id)
        if pane is None or pane.agent is None:
            return card
        known = self.memory.known.get(pane.id, Known())
        account = card.account or known.account  # a saved account's name says more
        card = attrs.evolve(
            card,
            model=known.model,
            account=account,
            conversation=known.conversation,
            chat=known.is_chat,
        )
        adapter = self.adapter_of(pane) if card.state is State.UNKNOWN else None
        if not (adapter and (evidence := self.evidence(pane, adapter))):
            return card
        if pane.headless and not known.is_chat:
            doing = evidence.told(State.WORKING)
            judgement = Judgement(State.WORKING, "it is headless, and has yet to exit", doing)
        else:
            judgement = judge(evidence, self.rules(adapter), time.time())
        self._judged[pane.id] = judgement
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

    def adapter(self, pane: Pane) -> Adapter:
        if (adapter := self.adapter_of(pane)) is None:
            raise BadInput(
                f"the adapter for {pane.agent} is not running."
                if pane.agent
                else f"{pane.name} is a {pane.kind}, not an agent."
            )
        return adapter

    async def known(self, pane: Pane) -> Known:
        """What its hooks have said, spooled events included."""
        await self.memory.catch_up(pane.id, self.adapter(pane))
        return self.memory.known.get(pane.id, Known())

    def await_answer(self, pane: Pane, awaited: bool) -> None:
        """Whether its hooks are to keep its answer while the engine is away."""
        marker = self.folder(pane) / AWAITED
        if awaited:
            make_private(marker.parent)
            marker.touch()
        else:
            marker.unlink(missing_ok=True)

    def tell(self, pane: Pane, topic: str, text: str | None) -> bool:
        """Have a hook pass `text` to its model after its next write, or with its next prompt.

        It replaces what is still unsaid on `topic`. Returns whether its CLI can be told so.
        """
        unsaid = self.remarks.setdefault(pane.id, {})
        unsaid.pop(topic, None)
        adapter, known = self.adapter_of(pane), self.memory.known.get(pane.id)
        if text and adapter and adapter.remark:
            unsaid[topic] = text
        return bool(adapter and adapter.remark and known and known.heard)

    async def report(self, name: str, write: Write) -> None:
        """Have the listeners hear of a write that wherry makes for the agent `name`."""
        if (pane := self._context.get(Panes).get(name)) and self.moments.is_in_turn(name):
            self.moments.hear(pane, News("wherry", write=write))
            await self.moments.settled(name, LONGEST_HOLD_SECONDS)

    def seen(self, pane: Pane) -> dict[Sight, Seen]:
        adapter = self.adapter(pane)
        evidence = self.evidence(pane, adapter)
        return sights(self.rules(adapter), evidence.screen, evidence.title) if evidence else {}

    async def observe(self, pane: Pane) -> Observation:
        """The very latest. Pass its `look` to `Terminals.offer` to act on it safely."""
        keys = self.adapter(pane).keys
        look = await self._context.get(Terminals).look(pane.id)
        card = self._context.get(Panes).refresh(pane)
        seen = self.seen(pane)
        draft = (
            keys.read_draft(without_blanks(look.solid)) if keys and Sight.READY in seen else None
        )
        terminal = self._context.get(Terminals).get(pane.id)
        return Observation(
            look, card, seen, draft, bool(terminal and terminal.foreground == terminal.pid)
        )

    def reports_work(self, pane: Pane) -> bool:
        """Whether its own status record says that a turn is under way."""
        terminal = self._context.get(Terminals).get(pane.id)
        return any(each.state == "working" for each in (terminal.status if terminal else ()))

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
        self.moments.forget(name)
        self.remarks.pop(name, None)
        self._screens.pop(name, None)
        self._judged.pop(name, None)
        self.may_have_prompt.discard(name)
        await trio.to_thread.run_sync(shutil.rmtree, self._context.folder() / name, True)
        await self.memory.forget(name)
