"""The scheduler's decisions. They are pure: each is told the time."""

import math
from collections.abc import Iterator
from itertools import chain, islice

import attrs

from wherry_plugins.automations.records import Automation, Cause, Run, Stage, Standing
from wherry_plugins.automations.schedule import MOST_COUNTED, When, following, passed, upcoming
from wherry_plugins.terminals.api import Absence

AT_ONCE = 2
DAILY_RUNS = 24
MOST_FAILURES = 3
MOST_UNREVIEWED = 50
"""Of one automation's worktrees, each of which is a whole checkout."""
WITHDRAWN = "it is not armed, or was changed or removed before the run could start"
LATE_SECONDS = 120
SET_BACK_SECONDS = 2 * 86400
"""A clock that is set back by more was wrong before, so waiting for it would be wrong too."""


def new_run(automation: Automation, cause: Cause, due: float) -> Run:
    return Run(
        automation=automation.number,
        revision=automation.revision,
        name=automation.name,
        project=automation.project,
        is_agents=automation.author is not None,
        cause=cause,
        due=due,
    )


def next_runs(automation: Automation, now: float) -> Iterator[float]:
    """The occurrences that fall inside a usage limit make one run, at its end."""
    when, after, rest = automation.when, max(now, automation.seen), automation.resting_until
    if rest > after and automation.catch_up and passed(when, automation.seen, rest):
        return chain([rest], upcoming(when, rest))
    return upcoming(when, max(after, rest))


def due_at(automation: Automation, now: float, absence: Absence | None) -> float:
    """When `claim` may next have something to say."""
    when = automation.when
    if automation.state is not Standing.ARMED:
        return math.inf
    if when.away is None:
        if when.cron and automation.seen > now + SET_BACK_SECONDS:
            return now
        return max(following(when, automation.seen) or math.inf, automation.resting_until)
    # Input cannot end in a long enough absence any sooner than this.
    left = when.away - absence.seconds if absence and _is_new(automation, absence) else when.away
    return max(now + left, automation.resting_until)


def _is_new(automation: Automation, absence: Absence) -> bool:
    return automation.absence is None or absence.stamp not in (0, automation.absence)


def claim(
    automation: Automation, now: float, absence: Absence | None
) -> tuple[Automation, list[Run]]:
    """For one that is due. Of all the occurrences that have passed, only the last can run."""
    if automation.when.away is not None:
        assert absence
        return attrs.evolve(automation, absence=absence.stamp), [
            new_run(automation, Cause.AWAY, now)
        ]
    if not (times := passed(automation.when, automation.seen, now)):
        return attrs.evolve(automation, seen=now), []
    last, is_late = times[-1], now - times[-1] > LATE_SECONDS
    runs = []
    if automation.catch_up or not is_late:
        runs = [new_run(automation, Cause.CATCH_UP if is_late else Cause.SCHEDULE, times.pop())]
    if times:
        is_limit = times[0] <= automation.resting_until
        why = "its usage limit lasted" if is_limit else "the machine or the engine was off"
        why += ", and there may have been more" * (len(times) >= MOST_COUNTED)
        missed = new_run(automation, Cause.SCHEDULE, times[0])
        runs.insert(0, attrs.evolve(ended(missed, Stage.MISSED, why, now), times=len(times)))
    return attrs.evolve(automation, seen=last), runs


def ended(run: Run, state: Stage, note: str, now: float) -> Run:
    """For one that never starts."""
    return attrs.evolve(run, state=state, note=note, finished=now)


@attrs.frozen
class Usage:
    """What counts against an automation's caps."""

    runs: int
    """Today, as is the `cost`."""
    cost: float
    unreviewed: int


def is_withdrawn(automation: Automation, run: Run) -> bool:
    """Whether it no longer wants this run. The person can run one that is not armed."""
    is_wanted = automation.state is Standing.ARMED or run.cause is Cause.PERSON
    return automation.revision != run.revision or not is_wanted


def obstacle(automation: Automation | None, run: Run, usage: Usage, budget: float) -> str | None:
    """Why a queued run cannot start."""
    if automation is None or is_withdrawn(automation, run):
        return WITHDRAWN
    if run.cause is Cause.AGENT and run.due < automation.resting_until:
        return "its usage limit has not ended"
    if usage.runs >= DAILY_RUNS:
        return f"it has had its {DAILY_RUNS} runs for the day"
    if usage.unreviewed >= MOST_UNREVIEWED:
        return f"{MOST_UNREVIEWED} of its worktrees wait in the inbox"
    if usage.cost >= allowance(automation, run, budget):
        return "it has spent its budget for the day (automations.daily_budget)"
    return None


def is_approved(automation: Automation, run: Run) -> bool:
    """Whether the person has said yes to this very revision."""
    is_armed = automation.state is Standing.ARMED and automation.by_person
    return automation.revision == run.revision and (is_armed or run.cause is Cause.PERSON)


def allowance(automation: Automation, run: Run, budget: float) -> float:
    return budget if budget and run.is_agents and not is_approved(automation, run) else math.inf


def after_run(automation: Automation, run: Run, now: float) -> Automation:
    """Only success and failure say anything about the automation itself."""
    if run.state is Stage.LIMITED:
        return attrs.evolve(automation, resting_until=run.resets_at or 0)
    if run.state not in (Stage.DONE, Stage.FAILED):
        return automation
    failures = automation.failures + 1 if run.state is Stage.FAILED else 0
    automation = attrs.evolve(automation, failures=failures, resting_until=0)
    if failures >= MOST_FAILURES and automation.state is Standing.ARMED:
        why = f"it failed {failures} times in a row"
        return attrs.evolve(automation, state=Standing.PAUSED, since=now, by_person=False, note=why)
    return automation


def needs_person(run: Run) -> bool:
    return run.worktree is not None or run.state is not Stage.DONE


def repeats(run: Run, older: Run) -> bool:
    """Whether the inbox has no need of `older` beside `run`, as with the same failure each hour."""
    is_same = (older.automation, older.state, older.note) == (run.automation, run.state, run.note)
    return is_same and older.in_inbox and older.worktree is None


def is_often(when: When, now: float) -> bool:
    """Whether it asks for more than the daily cap."""
    times = list(islice(upcoming(when, now), 2 * DAILY_RUNS + 1))
    return any(last - first < 86400 for first, last in zip(times, times[DAILY_RUNS:], strict=False))
