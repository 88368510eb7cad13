"""Running by hand, the history, and what came of a run."""

from typing import Annotated

import attrs
import trio

from wherry.api import (
    Arg,
    BadInput,
    Call,
    Failed,
    Refused,
    Target,
    Waiting,
    WherryError,
    operation,
    table,
)
from wherry_plugins.accounts.api import local_time
from wherry_plugins.automations import authority, editing, wording
from wherry_plugins.automations.authority import ALLOWED, ARMING
from wherry_plugins.automations.drafting import Name, Revision
from wherry_plugins.automations.ledger import MOST_KEPT, Ledger
from wherry_plugins.automations.records import AutomationChanged, Cause, Run, Stage
from wherry_plugins.automations.scheduler import Scheduler
from wherry_plugins.turns.api import Patience


@attrs.frozen(kw_only=True)
class Result(Run):
    outcome: str
    changes: str | None
    diff: str | None = None
    """Of its worktree as it is now, where that was asked for."""


async def described(call: Call, run: Run, *, with_diff: bool = False) -> Result:
    diff = None
    if with_diff and run.in_inbox and run.worktree:
        try:
            diff = (
                await call.context.serve(call, "changes.diff", {"pane": str(run.worktree)})
            ).diff
        except WherryError as error:
            call.notices.append(f"cannot show the diff of {run.id}: {error}")
    fields = attrs.asdict(run, recurse=False)
    return Result(**fields, outcome=wording.outcome(run), changes=wording.changes(run), diff=diff)


def _show_result(run: Result) -> str:
    took = (
        f" after {wording.length(run.finished - run.started)}"
        if run.finished and run.started
        else ""
    )
    head = f"{run.id} of {run.name}, due {local_time(run.due)}, is {run.outcome}".removesuffix(".")
    parts = [f"{head}{took * (not run.note)}.", run.output, run.diff]
    if run.finished is None:
        parts.append(f"`wherry pane attach {run.pane}` shows it." if run.pane else None)
    elif run.in_inbox and run.worktree:
        parts.append(f"{run.changes or 'It has work'}. `wherry automation land {run.id}` lands it.")
    return "\n\n".join(each.strip("\n") for each in parts if each)


def show_runs(runs: list[Result], none: str) -> str:
    rows = [(e.id, e.name, local_time(e.due), e.cause, e.changes, e.outcome) for e in runs]
    header = ("RUN", "AUTOMATION", "DUE", "CAUSE", "CHANGES", "OUTCOME")
    diffs = [f"\n{each.id} of {each.name}:\n{each.diff}" for each in runs if each.diff]
    return "\n".join([table(header, rows, spare=("CAUSE",)), *diffs]) if rows else none


@attrs.frozen(kw_only=True)
class Start(Patience):
    name: Name
    revision: Revision = None


async def _the_one_to_run(call: Call, request: Start) -> Target:
    automation = await authority.find(call, request.name, request.revision)
    if not call.caller.is_person and editing.is_persons_to_arm(automation):
        raise Refused(f"the person has paused or declined {automation.name}. Leave it to them.")
    return attrs.evolve(editing.propose(call, automation, "run, now,"), holds_back=False)


@operation(
    "automation.run",
    access=ARMING,
    target=_the_one_to_run,
    show=_show_result,
    passed=lambda run: run.finished is None or run.state is Stage.DONE,
)
async def run_now(call: Call, request: Start) -> Result:
    """Run an automation now, just as its schedule would. You can try one that is not armed."""
    context, ledger = call.context, call.context.get(Ledger)
    cause = Cause.PERSON if call.caller.is_person else Cause.AGENT
    with context.bus.subscribe(AutomationChanged) as changes:
        async with ledger.changing:
            automation = authority.still(call, editing.proposed(call))
            run = await context.get(Scheduler).request(automation, cause)
        if not request.wait or call.approved:
            return await described(call, run)
        with trio.move_on_after(request.timeout):
            while (now := await ledger.get(run.id)) and now.finished is None:
                await anext(changes)
            if now is None:
                raise Failed(f"{automation.name} was removed before {run.id} was over.")
            return await described(call, now)
    raise Waiting(f"{run.id} has not finished. `wherry automation result {run.id}` shows it.")


@attrs.frozen
class History:
    name: Annotated[
        str | None, Arg("only this one's", "NAME", positional=True, complete="automation.list")
    ] = None
    count: Annotated[int, Arg("how many (default 30)", "N")] = attrs.field(
        default=30, validator=[attrs.validators.ge(1), attrs.validators.le(MOST_KEPT)]
    )


@operation(
    "automation.history",
    access=ALLOWED,
    show=lambda runs: show_runs(runs, "Nothing has run yet."),
    reads=True,
)
async def history(call: Call, request: History) -> list[Result]:
    """List what ran, was missed or was skipped, newest first."""
    project = await authority.project_of(call)
    of = authority.named(call, project, request.name) if request.name else project
    runs = await call.context.get(Ledger).history(of, request.count)
    return [await described(call, each) for each in runs if call.caller.is_person or each.is_agents]


def waiting_runs(ledger: Ledger) -> list[Run]:
    return [each for each in ledger.runs.values() if each.in_inbox or each.state is Stage.ASKING]


@attrs.frozen
class OneRun:
    run: Annotated[str, Arg("its id, or its automation's name for the latest", "RUN")]


async def find_run(call: Call, word: str, *, in_inbox: bool = False) -> Run:
    project, ledger = await authority.project_of(call), call.context.get(Ledger)
    runs = [await ledger.get(word), *(waiting_runs(ledger)[::-1] if in_inbox else ())]
    for automation in authority.in_project(call, project):
        runs += await ledger.history(automation, 1) if automation.name == word else ()
    for run in filter(None, runs):
        if run.project == project and word in (run.id, run.name):
            if not (call.caller.is_person or run.is_agents):
                raise Refused(f"{run.name} is the person's, so only they can see its runs.")
            if in_inbox and not run.in_inbox:
                cause = "it has not finished" if run.finished is None else "it is not in the inbox"
                raise BadInput(f"nothing can be done with {run.id}: {cause}.")
            return run
    raise BadInput(f"{project} has no run {word}. `wherry automation history` shows them.")


@operation("automation.result", access=ALLOWED, show=_show_result, reads=True)
async def result(call: Call, request: OneRun) -> Result:
    """Show a run's answer or output, and its diff."""
    return await described(call, await find_run(call, request.run), with_diff=call.caller.is_person)
