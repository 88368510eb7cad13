"""Claims what is due, and sees each run through. It knows nothing of panes or the real time.

Each step is stored before it is taken, so after a crash a run goes on from where it was, and none
is started twice.
"""

import math
from collections.abc import Callable
from typing import Protocol

import attrs
import trio

from wherry.api import Refused, WherryError
from wherry_plugins.automations import rules
from wherry_plugins.automations.clock import Clock
from wherry_plugins.automations.ledger import Ledger
from wherry_plugins.automations.records import UNDER_WAY, Automation, Cause, Run, Stage, Standing
from wherry_plugins.secrets.api import redact
from wherry_plugins.terminals.api import Absence

STILL_GOING = "its last run had not finished"
LONGEST_NOTE = 2000


class Runner(Protocol):
    """Each method returns the run with what it has learnt."""

    async def absence(self) -> Absence | None: ...

    async def launch(self, run: Run) -> Run:
        """Raises `WherryError` if it has started nothing."""

    async def find(self, run: Run) -> Run | None:
        """After a crash during `launch`."""

    async def follow(self, run: Run) -> Run:
        """Until it has ended."""

    async def clear_away(self, run: Run) -> Run:
        """It can be repeated."""


class Scheduler:
    def __init__(
        self, ledger: Ledger, runner: Runner, clock: Clock, budget: Callable[[], float]
    ) -> None:
        self._ledger, self._runner, self._clock, self._budget = ledger, runner, clock, budget
        self._news = trio.CancelScope()

    def wake(self) -> None:
        self._news.cancel()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            for run in self._ledger.unfinished():
                if run.state is not Stage.QUEUED:
                    nursery.start_soon(self._see_through, run, False)
            while True:
                self._news = trio.CancelScope()
                moment = await self.claim_due()
                while started := await self._start_next():
                    nursery.start_soon(self._see_through, started, True)
                with self._news:
                    await self._clock.sleep_until(moment)

    async def claim_due(self) -> float:
        """Returns when something may next be due."""
        ledger = self._ledger
        armed = (each for each in ledger.automations.values() if each.state is Standing.ARMED)
        absence = await self._runner.absence() if any(e.when.away for e in armed) else None
        async with ledger.changing:
            now = self._clock.now()
            for automation in list(ledger.automations.values()):
                if rules.due_at(automation, now, absence) <= now:
                    automation, runs = rules.claim(automation, now, absence)
                    if runs and runs[-1].finished is None and ledger.unfinished(automation.number):
                        runs[-1] = rules.ended(runs[-1], Stage.SKIPPED, STILL_GOING, now)
                    await ledger.save(automation, *runs)
            dues = (rules.due_at(each, now, absence) for each in ledger.automations.values())
            return min(dues, default=math.inf)

    async def request(self, automation: Automation, cause: Cause) -> Run:
        """A run outside its schedule, and inside its caps. Hold the ledger's lock."""
        run = rules.new_run(automation, cause, self._clock.now())
        if going := self._ledger.unfinished(automation.number):
            raise Refused(f"{automation.name} already has a run under way: {going[0].id}.")
        if why := await self._obstacle(run):
            raise Refused(f"cannot run {automation.name}: {why}.")
        return (await self._ledger.save(None, run))[0]

    async def _obstacle(self, run: Run) -> str | None:
        automation, usage = self._ledger.automations.get(run.automation), rules.Usage(0, 0, 0)
        usage = await self._ledger.usage(automation, self._clock.now()) if automation else usage
        return rules.obstacle(automation, run, usage, self._budget())

    async def _start_next(self) -> Run | None:
        ledger, clock = self._ledger, self._clock
        async with ledger.changing:
            queued = [each for each in ledger.unfinished() if each.state is Stage.QUEUED]
            has_room = len(ledger.unfinished()) - len(queued) < rules.AT_ONCE
            for run in queued if has_room else ():
                now = clock.now()
                if why := await self._obstacle(run):
                    await ledger.save(None, rules.ended(run, Stage.SKIPPED, why, now))
                    continue
                deadline = clock.awake() + ledger.automations[run.automation].job.seconds
                run = attrs.evolve(run, state=Stage.STARTING, started=now, deadline=deadline)
                return (await ledger.save(None, run))[0]
        return None

    async def _see_through(self, run: Run, is_new: bool) -> None:
        ledger, runner = self._ledger, self._runner
        if run.state is Stage.STARTING:
            [run] = await ledger.save(None, await self._launch(run, is_new))
        if run.state in UNDER_WAY:
            [run] = await ledger.save(None, await runner.follow(run))
        run = await runner.clear_away(run)
        async with ledger.changing:
            now, automation = self._clock.now(), ledger.automations.get(run.automation)
            run = attrs.evolve(run, finished=now, in_inbox=rules.needs_person(run))
            older = [each for each in ledger.runs.values() if rules.repeats(run, each)]
            cleared = (attrs.evolve(each, in_inbox=False) for each in older)
            await ledger.save(automation and rules.after_run(automation, run, now), run, *cleared)
        self.wake()

    async def _launch(self, run: Run, is_new: bool) -> Run:
        try:
            found = await (self._runner.launch if is_new else self._runner.find)(run)
        except WherryError as error:
            state = Stage.REFUSED if isinstance(error, Refused) else Stage.FAILED
            return attrs.evolve(run, state=state, note=redact(str(error))[:LONGEST_NOTE])
        if found is None:
            why = "the engine stopped as it was starting, so it was not started again"
            return attrs.evolve(run, state=Stage.STOPPED, note=why)
        return attrs.evolve(found, state=Stage.RUNNING)
