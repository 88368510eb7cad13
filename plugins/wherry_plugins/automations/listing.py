"""What is set up, and when it will run."""

import shlex
from itertools import islice
from pathlib import Path
from typing import Annotated

import attrs

from wherry.api import Arg, BadInput, Call, Nothing, operation, table
from wherry_plugins.accounts.api import local_time
from wherry_plugins.automations import authority, drafting, parsing, rules, wording
from wherry_plugins.automations.authority import ALLOWED
from wherry_plugins.automations.clock import Clock
from wherry_plugins.automations.drafting import One, Timing
from wherry_plugins.automations.ledger import Ledger
from wherry_plugins.automations.records import Automation, Job, Run, Stage, Standing
from wherry_plugins.automations.schedule import When, following, upcoming

SHOWN = 3
MOST_TIMES = 1000


@attrs.frozen(kw_only=True)
class Listed:
    name: str
    revision: int
    project: Path
    state: Standing
    armed: bool
    note: str | None
    added_by: str
    armed_by_agent: bool
    when: When
    schedule: str
    """In words."""
    next: float | None
    upcoming: tuple[str, ...]
    job: Job
    does: str
    catch_up: bool
    last: Stage | None
    """Of its latest run."""
    pane: str | None
    """Of the run that is under way."""


def _iso(when: When, moment: float) -> str:
    return when.local(moment).isoformat(timespec="seconds")


def listed(ledger: Ledger, automation: Automation, now: float, last: Run | None = None) -> Listed:
    when, job, state = automation.when, automation.job, automation.state
    going = next(iter(ledger.unfinished(automation.number)), None)
    is_armed, note = state is Standing.ARMED, automation.note
    if is_armed and when.at is not None and not going and not following(when, automation.seen):
        state = Standing.DONE
    elif is_armed and automation.resting_until > now:
        note = f"a usage limit holds it until {local_time(automation.resting_until)}"
    times = list(islice(rules.next_runs(automation, now), SHOWN))
    return Listed(
        name=automation.name,
        revision=automation.revision,
        project=automation.project,
        state=state,
        armed=state is Standing.ARMED,
        note=note,
        added_by=automation.author.name if automation.author else "you",
        armed_by_agent=is_armed and not automation.by_person,
        when=when,
        schedule=wording.schedule(when),
        next=times[0] if times and is_armed else None,
        upcoming=tuple(_iso(when, each) for each in times),
        job=job,
        does=f"{job.agent}: {job.prompt}" if job.prompt else f"$ {job.command}",
        catch_up=automation.catch_up,
        last=run.state if (run := going or last) else None,
        pane=going.pane if going else None,
    )


def show_standing(one: Listed) -> str:
    zone = f" ({one.when.zone})" * bool(one.when.cron)
    if not one.armed:
        hint = f" `wherry automation arm {shlex.quote(one.name)}` arms it."
        return f"{one.name} is {one.state}.{hint * (one.state is not Standing.DONE)}"
    times = ", ".join(each[:16].replace("T", " ") for each in one.upcoming)
    text = f"{one.name} is armed. It runs {one.schedule}{zone}:\n  {one.does:.300}"
    return text + f"\nNext: {times}" * bool(one.when.cron)


def _show_list(found: list[Listed]) -> str:
    def row(one: Listed) -> tuple[object, ...]:
        state = "waits to be armed" if one.state is Standing.WAITING else one.state
        due = one.next and wording.moment(one.when, one.next)
        return (
            one.name,
            state,
            one.when.cron or one.schedule,
            due,
            one.last,
            one.added_by,
            one.does[:300],
        )

    if not found:
        return "There are none in this project. `wherry automation add --help` shows how."
    header = ("NAME", "STATE", "WHEN", "NEXT", "LAST", "FROM", "DOES")
    notes = [f"{one.name}: {one.note}." for one in found if one.note]
    return "\n".join([table(header, map(row, found), spare=("FROM", "WHEN")), *notes])


@operation("automation.list", access=ALLOWED, show=_show_list, reads=True)
async def list_all(call: Call, request: Nothing) -> list[Listed]:
    """List this project's automations. An agent sees those that agents added."""
    project, ledger = await authority.project_of(call), call.context.get(Ledger)
    latest, now = await ledger.latest(project), call.context.get(Clock).now()
    found = [e for e in authority.in_project(call, project) if call.caller.is_person or e.author]
    found.sort(key=lambda each: each.state is not Standing.WAITING)
    return [listed(ledger, each, now, latest.get(each.number)) for each in found]


@attrs.frozen
class Shown(Listed):
    text: str


@operation("automation.show", access=ALLOWED, show=lambda one: one.text, reads=True)
async def show(call: Call, request: One) -> Shown:
    """Show all of an automation."""
    automation, ledger = await authority.find(call, request.name), call.context.get(Ledger)
    last = next(iter(await ledger.history(automation, 1)), None)
    one = listed(ledger, automation, call.context.get(Clock).now(), last)
    lines = [
        f"T{wording.in_full(automation)[1:]}\n",
        f"It was added by {one.added_by}, and is {one.state}{f': {one.note}' * bool(one.note)}.",
        f"Next: {', '.join(one.upcoming)}" * bool(one.upcoming),
        f"Last: {last.id}, {wording.outcome(last)}" if last else "",
    ]
    if automation.author and automation.state is not Standing.ARMED:
        arm = f"wherry automation arm {shlex.quote(one.name)} --revision {one.revision}"
        lines.append(f"`{arm}` arms it, unless it has been changed by then.")
    return Shown(**attrs.asdict(one, recurse=False), text="\n".join(filter(None, lines)))


@attrs.frozen
class Next(One):
    from_: Annotated[str | None, Arg("after this time, and not now", "TIME")] = None
    count: Annotated[int, Arg("how many (default 5)", "N")] = 5


@operation("automation.next", access=ALLOWED, show="\n".join, reads=True)
async def next_times(call: Call, request: Next) -> list[str]:
    """List the times at which an automation will run, in its own zone."""
    if not 1 <= request.count <= MOST_TIMES:
        raise BadInput(f"--count can be from 1 to {MOST_TIMES}.")
    automation, now = await authority.find(call, request.name), call.context.get(Clock).now()
    when, times = automation.when, rules.next_runs(automation, now)
    if request.from_ is not None:
        start = parsing.parse_time(request.from_, when.zone, now, "--from", exact=False)
        times = upcoming(when, start)
    if when.away:
        call.notices.append(f"it has no set times: it runs {wording.schedule(when)}.")
    elif automation.state is not Standing.ARMED:
        call.notices.append("it will not run until it is armed.")
    return [_iso(when, each) for each in islice(times, request.count)]


@attrs.frozen
class Preview:
    schedule: str
    zone: str
    upcoming: tuple[str, ...]
    is_capped: bool
    """It has more times in a day than can run."""


@operation(
    "automation.preview",
    access=ALLOWED,
    show=lambda found: "\n".join([f"It would run {found.schedule}.", *found.upcoming]),
    reads=True,
)
async def preview(call: Call, request: Timing) -> Preview:
    """Say when a schedule would run, without adding anything."""
    when = await drafting.when_of(call, request, now := call.context.get(Clock).now())
    times = tuple(_iso(when, each) for each in islice(upcoming(when, now), 5))
    return Preview(wording.schedule(when), when.zone, times, rules.is_often(when, now))
