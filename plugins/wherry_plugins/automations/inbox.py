"""The results that need the person, and landing or dismissing them."""

from typing import Annotated

import attrs

from wherry.api import (
    Arg,
    BadInput,
    Call,
    Context,
    WherryError,
    operation,
)
from wherry_plugins.automations import authority
from wherry_plugins.automations.ledger import Ledger
from wherry_plugins.automations.leftovers import put_away
from wherry_plugins.automations.records import Run
from wherry_plugins.automations.results import (
    OneRun,
    Result,
    described,
    find_run,
    show_runs,
    waiting_runs,
)
from wherry_plugins.landing.api import Land, Landing, land, show_landing
from wherry_plugins.worktrees.api import Progress, WorktreeChanged, Worktrees, surveyed


@attrs.frozen
class Inbox:
    diff: Annotated[bool, Arg("with each one's diff")] = False


@operation(
    "automation.inbox", show=lambda runs: show_runs(runs, "No result waits for you."), reads=True
)
async def inbox(call: Call, request: Inbox) -> list[Result]:
    """List this project's runs that have work to land, went wrong, or are stuck on a question."""
    project = await authority.project_of(call)
    runs = [each for each in waiting_runs(call.context.get(Ledger)) if each.project == project]
    return [await described(call, each, with_diff=request.diff) for each in runs]


@attrs.frozen
class LandRun(OneRun):
    squash: Annotated[bool, Arg("as one commit")] = False
    check: Annotated[str | None, Arg("must pass on the merged result", "COMMAND")] = None


@operation("automation.land", show=show_landing, passed=lambda landing: landing.passed)
async def land_run(call: Call, request: LandRun) -> Landing:
    """Land a run's work as `worktree land` does, and then clear it from the inbox."""
    run = await find_run(call, request.run, in_inbox=True)
    if run.worktree is None:
        raise BadInput(f"{run.id} changed nothing. `wherry automation dismiss {run.id}` clears it.")
    asked = Land(str(run.worktree), request.squash, request.check)
    landing = await call.context.dispatch(call, land, asked)
    if landing.passed:
        await call.context.get(Ledger).amend(run, in_inbox=False)
        try:
            await _remove_worktree(call, run)
        except WherryError as error:
            call.notices.append(f"its worktree stays: {error}")
    return landing


async def _remove_worktree(call: Call, run: Run) -> None:
    worktrees = call.context.get(Worktrees)
    if (worktree := worktrees.at(run.worktree)) and not worktree.holder:
        await put_away(worktrees, worktree)
        call.notices.append(f"`wherry worktree restore {worktree.name}` brings its worktree back.")


@operation("automation.dismiss", show=lambda run: f"Dismissed {run.id} of {run.name}.")
async def dismiss(call: Call, request: OneRun) -> Result:
    """Clear a run from the inbox. Its worktree is removed, and can be restored."""
    run = await find_run(call, request.run, in_inbox=True)
    await _remove_worktree(call, run)
    return await described(call, await call.context.get(Ledger).amend(run, in_inbox=False))


async def follow_worktrees(context: Context) -> None:
    """Work that the person lands or removes in any other way leaves the inbox too."""
    ledger, worktrees = context.get(Ledger), context.get(Worktrees)
    with context.bus.subscribe(WorktreeChanged) as changes:
        while True:
            for run in [each for each in ledger.runs.values() if each.in_inbox and each.worktree]:
                found = worktrees.at(run.worktree)
                if not found or (
                    found.landed and (await surveyed(context, found)).work is Progress.LANDED
                ):
                    await ledger.amend(run, in_inbox=False)
            await anext(changes)
