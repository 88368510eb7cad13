"""A year of the real scheduler and its SQLite file. Only the clock and the panes are made up."""

import math
import os
import random
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import attrs
import pytest
import trio
from trio.testing import MockClock

from wherry.api import Refused, Store
from wherry_plugins.automations.ledger import MOST_KEPT, SCHEMA, Ledger
from wherry_plugins.automations.records import Automation, Cause, Job, Run, Stage, Standing
from wherry_plugins.automations.schedule import When
from wherry_plugins.automations.scheduler import Scheduler
from wherry_plugins.terminals.api import Absence

HOUR, DAY = 3600, 86400
START = datetime(2026, 1, 1, 0, 0, 1, tzinfo=UTC).timestamp()
DAILY = {
    "york-repeated": ("America/New_York", 1, 30),
    "york-skipped": ("America/New_York", 2, 30),
    "vienna": ("Europe/Vienna", 2, 30),
    "howe-repeated": ("Australia/Lord_Howe", 1, 45),
    "howe-skipped": ("Australia/Lord_Howe", 2, 15),
}
WHENS = {
    **{name: When(zone, f"{m} {h} * * *") for name, (zone, h, m) in DAILY.items()},
    "dense": When("Asia/Kathmandu", "*/20 * 9 */2 *"),
    "flaky": When("Europe/Vienna", "0 12 * * mon,thu"),
    "once": When("America/New_York", at=START + 200 * DAY),
    "away": When("UTC", away=6 * HOUR),
}


class World:
    """The clock, the panes and the person. It outlives each engine, as the terminal host does."""

    def __init__(self, chance):
        self.chance, self.skew, self.jumped = chance, START, trio.Event()
        self.input_at = 0
        self.launches, self.panes, self.records, self.claimed = [], {}, {}, {}
        self.crashes, self.crash_in, self.engine = Counter(), math.inf, None
        self.streaks, self.absences = Counter(), Counter()

    def now(self):
        return trio.current_time() + self.skew

    def awake(self):
        return trio.current_time()

    async def sleep_until(self, moment):
        with trio.move_on_after(max(moment - self.now(), 0.001)):
            await self.jumped.wait()

    def jump(self, seconds):
        self.skew += seconds
        self.jumped, jumped = trio.Event(), self.jumped
        jumped.set()

    async def may_crash(self, place):
        self.crash_in -= 1
        if self.crash_in == 0:
            self.crashes[place] += 1
            self.engine.cancel()
        await trio.lowlevel.checkpoint()

    async def absence(self):
        return Absence(self.input_at, self.awake() - self.input_at)

    async def launch(self, run):
        await self.may_crash("before a launch")
        assert self.streaks[run.name] < 3, "it ran after its third failure"
        if self.chance.random() < 0.01:
            raise Refused("not now")
        self.launches.append(run)
        self.panes[run.id] = self.awake() + self.chance.choice([5, 60, 400, 1700])
        assert len(self.panes) <= 2
        await self.may_crash("after a launch")
        return attrs.evolve(run, pane=run.id)

    async def find(self, run):
        return attrs.evolve(run, pane=run.id) if run.id in self.panes else None

    async def follow(self, run):
        await trio.sleep_until(self.panes[run.id])
        await self.may_crash("during a run")
        luck = self.chance.random()
        if run.name == "flaky" and luck > 0.5:
            return attrs.evolve(run, state=Stage.FAILED)
        if luck < 0.01:
            return attrs.evolve(run, state=Stage.LIMITED, resets_at=self.now() + 30 * HOUR)
        return attrs.evolve(run, state=Stage.DONE)

    async def clear_away(self, run):
        self.panes.pop(run.id, None)
        await self.may_crash("after clearing away")
        return run

    def note(self, record):
        if isinstance(record, Run):
            before, self.records[record.id] = self.records.get(record.id), record
            self.claimed.setdefault(record.id, self.now())
            if before is None and record.cause is Cause.AWAY:
                assert self.awake() - self.input_at > 6 * HOUR - 1
                self.absences[self.input_at] += 1
            if record.finished and not (before and before.finished):
                self.streaks[record.name] += record.state is Stage.FAILED
                self.streaks[record.name] *= record.state is not Stage.DONE


async def live(path, world, days, upset):
    """Runs one engine after another, while `upset` does its worst."""

    async def engines():
        while True:
            store = await Store.open(path, [SCHEMA], durable=False)
            try:
                world.ledger = ledger = await Ledger.load(store, world.note)
                for name, when in WHENS.items() if not ledger.automations else ():
                    job = Job(command="true", folder=Path("/"))
                    new = Automation(name=name, project=Path("/"), when=when, job=job, seen=START)
                    await ledger.save(new)
                world.scheduler = Scheduler(ledger, world, world, lambda: 0)
                with trio.CancelScope() as world.engine:
                    await world.scheduler.run()
            finally:
                store.close()
            await trio.sleep(world.chance.choice([1, 1, 1, 600, 5 * HOUR]))

    async with trio.open_nursery() as nursery:
        nursery.start_soon(engines)
        while world.now() < START + days * DAY:
            await trio.sleep(world.chance.uniform(1, 30) * HOUR)
            await upset(world)
        nursery.cancel_scope.cancel()


@pytest.fixture
def simulate(monkeypatch, tmp_path):
    def simulate(seed, days, upset):
        async def main():
            world = World(random.Random(seed))

            async def in_line(work, *arguments):  # a virtual clock would run past a real thread
                await world.may_crash("before a transaction")
                return work(*arguments)

            monkeypatch.setattr(trio.to_thread, "run_sync", in_line)
            await live(tmp_path / "automations.db", world, days, upset)
            return world

        # trio shuffles tasks that are ready together.
        monkeypatch.setattr(trio._core._run, "_ALLOW_DETERMINISTIC_SCHEDULING", True)
        monkeypatch.setattr(trio._core._run, "_r", random.Random(seed))
        return trio.run(main, clock=MockClock(autojump_threshold=0))

    return simulate


def local_day(name, moment):
    return datetime.fromtimestamp(moment, ZoneInfo(WHENS[name].zone)).date()


@pytest.mark.parametrize("seed", range(1, 1 + int(os.environ.get("WHERRY_TEST_YEARS", "1"))))
def test_a_year_of_sleeps_and_crashes_breaks_no_cap_and_doubles_no_run(simulate, tmp_path, seed):
    pauses = []

    async def upset(world):
        chance, ledger = world.chance, world.ledger
        world.input_at = world.awake()
        world.crash_in = chance.randrange(1, 150)
        match chance.randrange(12):
            case 0 | 1:
                world.jump(chance.uniform(1, 12) * HOUR)
            case 2:
                world.jump(chance.uniform(1, 4) * DAY)
            case 3:
                world.jump(-chance.uniform(0.1, 30) * HOUR)
            case 4 if chance.random() < 0.2:
                world.jump(-4 * DAY)
        if world.engine.cancel_called:
            return
        for each in list(ledger.automations.values()):
            if each.state is Standing.PAUSED:
                pauses.append((each.name, each.failures, world.streaks.pop(each.name)))
                world.crash_in = math.inf
                async with ledger.changing:
                    armed = {"state": Standing.ARMED, "failures": 0, "seen": world.now()}
                    await ledger.save(attrs.evolve(ledger.automations[each.number], **armed))
                world.scheduler.wake()

    world = simulate(seed, 365, upset)
    launches = world.launches
    assert len(world.crashes) == 5
    assert world.crashes.total() > 50
    assert len(launches) > 1500

    timed = [run for run in launches if run.cause is not Cause.AWAY]
    assert max(Counter((run.name, run.due) for run in timed).values()) == 1
    per_day = Counter((run.name, local_day(run.name, run.started)) for run in launches)
    assert max(per_day.values()) == 24
    assert len(world.absences) > 200
    assert max(world.absences.values()) == 1
    assert sum(run.name == "once" for run in world.records.values()) == 1
    assert set(pauses) == {("flaky", 3, 3)}

    # Each day of a daily job is accounted for, as a run or a miss, and one catch-up follows a miss.
    own = defaultdict(list)
    for run in world.records.values():
        own[run.name].append(run)
    for name in DAILY:
        days = set()
        for run in own[name]:
            days |= {local_day(name, run.due) + timedelta(days=n) for n in range(run.times)}
        assert len(days) == (max(days) - min(days)).days + 1 >= 360
        assert (
            max(Counter(local_day(name, run.due) for run in timed if run.name == name).values())
            == 1
        )
        late = [run for run in own[name] if run.cause is Cause.CATCH_UP]
        assert len(late) > 10
        assert all(world.claimed[run.id] - run.due < DAY + HOUR for run in late), "not the last"
        assert sum(run.state is Stage.MISSED for run in own[name]) > 10
    with closing(sqlite3.connect(tmp_path / "automations.db")) as db:
        kept = db.execute("SELECT count(*) FROM runs GROUP BY automation").fetchall()
    assert max(kept)[0] in (MOST_KEPT, MOST_KEPT + 1)
