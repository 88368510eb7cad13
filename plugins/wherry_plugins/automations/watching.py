"""Follows a run's pane to its end, and keeps what it leaves."""

import logging
import math
from contextlib import suppress

import attrs
import trio

from wherry.api import Context, Failed, Setting, WherryError
from wherry_plugins.accounts.api import local_time
from wherry_plugins.automations import rules
from wherry_plugins.automations.clock import Clock
from wherry_plugins.automations.launching import Launcher
from wherry_plugins.automations.ledger import Ledger
from wherry_plugins.automations.leftovers import with_work
from wherry_plugins.automations.records import Run, Stage
from wherry_plugins.panes.api import Card, Pane, PaneChanged, PaneClosed, Panes, State
from wherry_plugins.secrets.api import redact
from wherry_plugins.sessions.api import Meter
from wherry_plugins.terminals.api import Absence, Terminals
from wherry_plugins.turns.api import Status, TurnChanged, Turns

log = logging.getLogger(__name__)


def _check(dollars: float) -> None:
    if dollars < 0:
        raise ValueError(f"expected dollars, or 0 for no cap, not {dollars:g}")


BUDGET = Setting(
    "automations.daily_budget",
    float,
    0.0,
    "Dollars that each automation which an agent armed may spend in a day. 0 is no cap.",
    _check,
)
LAST_LINES = 200
READ_LINES = 1000
"""More than are kept, so that a private key is still seen whole when it is taken out."""
LONGEST_OUTPUT = 16_000
RESET_SECONDS = 3
"""For the time at which a usage limit ends, which is learnt a moment after the limit."""
COST_SECONDS = 5
TAKEN_OVER_SECONDS = 300

Ending = tuple[Stage, str | None]


class PaneRunner(Launcher):
    """The scheduler's `Runner`."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._panes, self._terminals = context.get(Panes), context.get(Terminals)

    async def absence(self) -> Absence | None:
        with suppress(Failed):
            return await self._terminals.absence()
        return None

    async def follow(self, run: Run) -> Run:
        context, ledger = self._context, self._context.get(Ledger)
        clock, allowance = context.get(Clock), await self._allowance(run)
        deadline, limited_until = run.deadline or 0, math.inf
        with context.bus.subscribe(PaneChanged, PaneClosed, TurnChanged) as changes:
            while (ending := await self._ending(run, card := self._card(run))) is None:
                assert card
                is_asking, now = card.state is State.NEEDS_YOU, clock.awake()
                question = redact(card.activity or "see its pane")[:300] if is_asking else None
                is_limited = card.state is State.LIMITED
                limited_until = min(limited_until, now + RESET_SECONDS) if is_limited else math.inf
                if is_limited and (card.resets_at or now >= min(limited_until, deadline)):
                    until = f", until {local_time(card.resets_at)}" if card.resets_at else ""
                    ending = Stage.LIMITED, f"it hit a usage limit{until}"
                elif (card.cost or 0) >= allowance:
                    ending = Stage.LIMITED, f"it has spent its budget for the day ({BUDGET.key})"
                elif now >= deadline:
                    stuck = f", stuck on a question: {question}" * is_asking
                    ending = Stage.FAILED, f"its time ran out{stuck}"
                if ending:
                    break
                state = Stage.ASKING if is_asking else Stage.RUNNING
                run = await ledger.amend(run, state=state, note=question, cost=card.cost)
                with trio.move_on_after(min(deadline, limited_until) - now):
                    await anext(changes)
        return await self._concluded(run, *ending)

    def _card(self, run: Run) -> Card | None:
        pane = self._panes.get(run.pane or "")
        return self._panes.refresh(pane) if pane else None

    async def _allowance(self, run: Run) -> float:
        """What is left of its budget."""
        context, ledger = self._context, self._context.get(Ledger)
        if (automation := ledger.automations.get(run.automation)) is None:
            return math.inf
        spent = (await ledger.usage(automation, run.started or 0)).cost - (run.cost or 0)
        return rules.allowance(automation, run, context.settings[BUDGET]) - spent

    async def _ending(self, run: Run, card: Card | None) -> Ending | None:
        turns, turn = self._context.get(Turns), None
        if run.turn and not turns.is_open(run.turn):
            with suppress(WherryError):  # forgotten, if the engine was off for a day
                turn = await turns.get(run.turn)
            if turn and turn.status is not Status.CANCELLED and turn.answer is not None:
                return Stage.DONE, None
        if run.pane is None:
            return Stage.FAILED, "its time ran out before it had started"
        pane = self._panes.get(run.pane)
        if pane is None or card is None or self._panes.is_closing(pane):
            return Stage.STOPPED, "its pane was closed"
        if card.state is State.EXITED and card.exit_code is None:
            return Stage.STOPPED, "its terminal is gone, as after a reboot"
        if card.state is State.EXITED:
            is_done = card.exit_code == 0 and not run.turn
            return (Stage.DONE, None) if is_done else (Stage.FAILED, _exit(card))
        if run.turn and not turns.is_open(run.turn):
            why = redact(turn.note or "") if turn else "its answer has been forgotten"
            is_persons = "interrupted" in why or "the person" in why
            return Stage.STOPPED if is_persons or not turn else Stage.FAILED, why
        if card.state is State.FAILED:
            return Stage.FAILED, redact(card.activity or "its agent failed")
        return None

    async def _concluded(self, run: Run, state: Stage, note: str | None) -> Run:
        text = ""
        with suppress(WherryError):
            if run.turn and state is Stage.DONE:
                text = (await self._context.get(Turns).get(run.turn)).answer or ""
            elif run.pane:
                text = await self._terminals.read(run.pane, READ_LINES)
        text = (await trio.to_thread.run_sync(redact, text)).strip("\n")
        if not (run.turn and state is Stage.DONE):
            text = "\n".join(text.split("\n")[-LAST_LINES:])
        if run.pane and run.turn and (meter := self._context.find(Meter)):
            await self._let_cost_arrive(meter, run, state)
        if card := self._card(run):
            run = attrs.evolve(run, cost=card.cost or run.cost, resets_at=card.resets_at)
        output = "…" * (len(text) > LONGEST_OUTPUT) + text[-LONGEST_OUTPUT:]
        return attrs.evolve(run, state=state, note=note, output=output or None)

    async def _let_cost_arrive(self, meter: Meter, run: Run, state: Stage) -> None:
        """A CLI can write its transcript, and its own figure, a moment after it has answered."""
        deadline = trio.current_time() + COST_SECONDS * (state is Stage.DONE)
        while True:
            await meter.look(run.pane or "")
            card = self._card(run)
            is_due = card and card.tokens is not None and not card.cost
            if not is_due or trio.current_time() >= deadline:
                return
            await trio.sleep(0.2)

    async def clear_away(self, run: Run) -> Run:
        try:
            with self._context.bus.subscribe(PaneClosed) as closings, trio.move_on_after(60):
                while (pane := self._panes.get(run.pane or "")) and self._panes.is_closing(pane):
                    await anext(closings)
            if pane and not await self._is_taken_over(run, pane):
                await self._panes.close(pane)
            return await with_work(self._context, run)
        except WherryError as error:  # so its worktree stays, and the inbox names it
            log.warning("cannot clear away run %s: %s", run.id, error)
            return run

    async def _is_taken_over(self, run: Run, pane: Pane) -> bool:
        """It has another turn to do, or the person has just typed in it and may have more."""
        if pane.agent and run.state in (Stage.DONE, Stage.STOPPED):
            with suppress(Failed):
                quiet = (await self._terminals.look(pane.id)).untouched_for
                card = self._panes.refresh(pane)
                has_more = card.queued or self._context.get(Turns).in_hand(pane)
                return card.state is not State.EXITED and bool(
                    quiet < TAKEN_OVER_SECONDS or has_more
                )
        return False


def _exit(card: Card) -> str:
    code = card.exit_code or 0
    return f"it exited with {code}" if code >= 0 else f"it was ended by signal {-code}"
