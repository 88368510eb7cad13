"""Sees one pane's turns through, one at a time, from its queue to the agent's answer."""

import time

from wherry.api import Context
from wherry_plugins.agents.api import Agents, Ending, Exchange, State
from wherry_plugins.panes.api import Card, Pane, Panes
from wherry_plugins.terminals.api import Terminals
from wherry_plugins.turns.queues import Queues
from wherry_plugins.turns.readiness import busy
from wherry_plugins.turns.records import Delivery, Status
from wherry_plugins.turns.typist import Abandoned, Pause, Typist

SILENT_SECONDS = 5.0
"""An agent that rests this long with no word has finished without one."""
CONFIRM_SECONDS = 20.0
ANSWER_LINES = 1000


class Courier:
    def __init__(self, context: Context, queues: Queues, pane: Pane) -> None:
        self._agents, self._panes = context.get(Agents), context.get(Panes)
        self._terminals = context.get(Terminals)
        self._queues, self._pane = queues, pane
        self._typist: Typist | None = None

    async def step(self) -> float | None:
        """Do what can be done now. Returns how soon to look again, if news may not come."""
        exchange = (await self._agents.known(self._pane)).exchange
        card = self._panes.refresh(self._pane)
        waiting = self._queues.unfinished(self._pane.id)
        if not waiting:
            return None
        delivery = min(
            waiting, key=lambda each: (not each.carries_on, not each.begun, not each.first)
        )
        if exchange and exchange.turn == delivery.turn.id:
            pause = await self._follow(delivery, exchange, card)
        elif card.state is State.EXITED:
            status = Status.UNCONFIRMED if delivery.begun else Status.CANCELLED
            pause = await self._finish(delivery, status, f"{card.name} has exited")
        elif delivery.begun:
            pause = await self._type(delivery, card)
        elif delivery.carries_on and card.state in (State.WORKING, State.IDLE, State.NEEDS_YOU):
            await self._queues.cancel(delivery.turn.id, "it has carried on by itself")
            pause = Pause(seconds=0)
        elif reason := busy(card.state, after_limit=delivery.carries_on):
            pause = Pause(reason)
        else:
            pause = await self._type(delivery, card)
        await self._queues.change(delivery.turn.id, note=pause.note)
        return pause.seconds

    async def _type(self, delivery: Delivery, card: Card) -> Pause:
        turn, keys = delivery.turn, self._agents.adapter(self._pane).keys
        if keys is None:
            return await self._finish(delivery, Status.CANCELLED, f"{card.agent} takes no turns")
        if self._typist is None or self._typist.turn != turn.id:
            parts = (self._agents, self._terminals, self._queues, self._pane)
            self._typist = Typist(*parts, keys, turn.id)
        if turn.status is not Status.QUEUED:  # so Enter has been pressed
            return await self._without_hooks(delivery, card, self._typist.seconds_idle())
        progress = await self._typist.advance(delivery)
        if isinstance(progress, Pause):
            return progress
        if isinstance(progress, Abandoned):
            return await self._finish(delivery, Status.UNCONFIRMED, progress.why)
        if not keys.confirms:
            await self._queues.change(turn.id, status=Status.UNCONFIRMED)
        elif card.state is State.WORKING and self._agents.reports_work(self._pane):
            await self._queues.change(turn.id, status=Status.SUBMITTED)
        elif progress.seconds_ago > CONFIRM_SECONDS:
            return await self._finish(delivery, Status.UNCONFIRMED, "it gave no sign of the turn")
        else:
            return Pause(seconds=CONFIRM_SECONDS - progress.seconds_ago + 0.01)
        return Pause(seconds=0)

    async def _follow(self, delivery: Delivery, exchange: Exchange, card: Card) -> Pause:
        await self._queues.change(delivery.turn.id, status=Status.SUBMITTED)
        at_rest = card.state not in (State.WORKING, State.NEEDS_YOU)
        if exchange.ending is Ending.INTERRUPTED:
            return await self._finish(delivery, Status.CANCELLED, "it was interrupted")
        if exchange.ending and (at_rest or exchange.closed):
            note = "it got another message during the turn" if exchange.joined else None
            return await self._finish(delivery, Status.ANSWERED, note, exchange.answer or "")
        if card.state is State.EXITED:
            return await self._finish(delivery, Status.CANCELLED, f"{card.name} has exited")
        if card.state not in (State.IDLE, State.FAILED):
            return Pause(busy(card.state, after_limit=False))
        if card.state is State.FAILED and card.since > exchange.began:
            return await self._finish(delivery, Status.CANCELLED, f"it failed: {card.activity}")
        if (wait := max(card.since, exchange.began) + SILENT_SECONDS - time.time()) > 0:
            return Pause(seconds=wait)
        return await self._finish(delivery, Status.CANCELLED, "it stopped without an answer")

    async def _without_hooks(self, delivery: Delivery, card: Card, since_enter: float) -> Pause:
        """With no hook to give the answer, it is what the pane shows after the header."""
        if reason := busy(card.state, after_limit=False):
            return Pause(reason)
        if (wait := SILENT_SECONDS - min(time.time() - card.since, since_enter)) > 0:
            return Pause(seconds=wait)
        shown = await self._terminals.read(self._pane.id, ANSWER_LINES)
        _, header, rest = shown.rpartition(f"[wherry turn {delivery.turn.id} ")
        # If the header has scrolled away, history may hold other turns' answers.
        answer = rest.partition("\n")[2] if header else await self._terminals.read(self._pane.id)
        status = delivery.turn.status
        status = Status.ANSWERED if status is Status.SUBMITTED else status
        return await self._finish(delivery, status, "the answer is read from its screen", answer)

    async def _finish(
        self, delivery: Delivery, status: Status, note: str | None, answer: str | None = None
    ) -> Pause:
        self._agents.await_answer(self._pane, False)
        waiting = self._queues.unfinished(self._pane.id)
        in_hand = [each for each in waiting if each.begun and delivery.carries_on]
        for each in (*in_hand, delivery):
            await self._queues.change(
                each.turn.id, finished=True, status=status, note=note, answer=answer
            )
        return Pause(seconds=0)
