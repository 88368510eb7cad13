"""`wherry run`."""

import hashlib
import shlex
from contextlib import suppress
from typing import Annotated

import attrs
import trio

from wherry.api import (
    Access,
    Arg,
    BadInput,
    Call,
    Failed,
    PluginState,
    Reach,
    Refused,
    Surface,
    Target,
    Verdict,
    Waiting,
    WherryError,
    operation,
)
from wherry_plugins.hands.api import reach_for
from wherry_plugins.hands.history import Action, History, Kind, new_action
from wherry_plugins.hands.reviewing import Named, show_action, the_action
from wherry_plugins.hands.runner import Run, Runner
from wherry_plugins.hands.subjects import subjects
from wherry_plugins.jail.api import Cell, Jail, Unavailable
from wherry_plugins.panes.api import Panes, own_place, pane_environment, refuse_destructive
from wherry_plugins.projects.api import Place

LONGEST_COMMAND = 100_000
MOST_SECONDS = 3600
MOST_AT_ONCE = 8
JAILED = "jailed"
HANG_UP_SECONDS = 1
"""A caller that is gone for this long has hung up, and it is not that the engine is stopping."""

Timeout = Annotated[float, Arg("how long to wait for it, while it goes on", "SECONDS")]


@attrs.frozen
class Command:
    command: Annotated[
        tuple[str, ...], Arg("one shell line, or a program and its arguments", "COMMAND", rest=True)
    ]
    dir: Annotated[str, Arg("a folder in your checkout (default: here)")] = "."
    limit: Annotated[float, Arg("it is ended after this long (default 300)", "SECONDS")] = 300
    real: Annotated[bool, Arg("outside the project's jail, so that its changes last")] = False
    timeout: Timeout = attrs.field(default=2 * MOST_SECONDS, validator=attrs.validators.ge(0))

    @property
    def line(self) -> str:
        return self.command[0] if len(self.command) == 1 else shlex.join(self.command)


async def _place(call: Call, request: Command) -> Place:
    """A submodule is a project of its own, but `--dir` does not lead out of the jail."""
    place, jail = await own_place(call, request.dir), call.context.find(Jail)
    if jail and request.dir != "." and place.project.root not in jail.roots:
        with suppress(WherryError):  # the caller is in no trusted project
            here = await own_place(call)
            if here.project.root in jail.roots and place.folder.is_relative_to(here.checkout):
                return attrs.evolve(here, folder=place.folder)
    return place


async def _sandbox(call: Call, place: Place) -> Cell | None:
    """For an agent that was started with `--sandbox`, which nothing lets it out of."""
    if not ((pane := call.context.get(Panes).get(call.caller.id)) and pane.sandbox):
        return None
    if place.checkout in pane.added_dirs:  # it gets no sight of a repository around that folder
        place = await own_place(call, str(pane.dir))
    try:
        return await call.context.get(Jail).sandbox(place, pane.added_dirs)
    except Unavailable as problem:
        raise Refused(f"there can be no sandbox: {problem}. Nothing was run.") from None


async def _the_command(call: Call, request: Command) -> Target:
    if not (line := request.line).strip() or "\0" in line:
        raise BadInput("give a command after `--`, with no NUL character in it.")
    if len(data := line.encode(errors="replace")) > LONGEST_COMMAND:
        raise BadInput(f"the command is over the limit of {LONGEST_COMMAND:,} bytes. Use a script.")
    if not 0 < request.limit <= MOST_SECONDS:
        raise BadInput(f"the limit must be over 0 and at most {MOST_SECONDS} seconds.")
    place, jail = await _place(call, request), call.context.find(Jail)
    name = f"{place.folder} {hashlib.sha256(data).hexdigest()[:24]}"
    reach, where, pane = reach_for(call, None), "", call.context.get(Panes).get(call.caller.id)
    plugins = {each.name: each.state for each in call.context.plugins()}
    if not jail and plugins.get("jail", PluginState.DISABLED) is not PluginState.DISABLED:
        raise Failed("the jail's plugin is not running, so nothing was run. Try again.")
    if jail and place.project.root in jail.roots:
        reach, where = Reach.FOREIGN, " outside the jail"  # so that no rule allows it unasked
        try:
            if not request.real:
                await jail.cell(place)
                name, reach, where = f"{JAILED} {name}", Reach.OWN, " in the jail"
        except Unavailable as problem:
            if call.caller.is_person:
                raise Refused(f"there is no jail: {problem}. --real runs it without.") from None
            where = f" with no jail, as {problem}"
    elif jail and pane and pane.added_dirs and pane.project in jail.roots:
        reach, where = Reach.FOREIGN, " outside the jail"  # it could reach the checkout from there
    if not name.startswith(JAILED) and await _sandbox(call, place):
        where = " in its sandbox"
    first, *rest = line.strip().splitlines()
    summary = f"run{where}: {first[:300]}{'…' * bool(rest or first[300:])}"
    detail = f"{line}\n\nIn {place.folder}, for at most {request.limit:g} seconds."
    return Target(name, summary, reach, subjects=subjects(line), detail=detail)


def _passed(action: Action) -> bool:
    return action.exit_code == 0


@operation(
    "run",
    access=Access(Verdict.ALLOW, Verdict.ASK, Verdict.ASK, Verdict.ASK),
    target=_the_command,
    show=show_action,
    passed=_passed,
    surfaces=tuple(Surface),
    repeatable=True,
)
async def run(call: Call, request: Command) -> Action:
    """Run a command once the person approves it, or at once in the project's jail if that is on.

    It gets no input, and what it leaves running is ended.
    """
    runner = call.context.get(Runner)
    name = await call.context.get(History).made_by(call.id) or await _start(call, request)
    if call.approved and name in runner.runs:
        return runner.runs[name].action
    try:
        return await _outcome(call, name, request.timeout)
    except trio.Cancelled:
        if not call.context.nursery.cancel_scope.cancel_called and name in runner.runs:
            call.context.nursery.start_soon(_abandon, runner.runs[name])
        raise


async def _start(call: Call, request: Command) -> str:
    assert call.target
    context, place = call.context, await _place(call, request)
    if not call.target.id.rpartition(" ")[0].endswith(str(place.folder)):
        raise Refused(f"{request.dir} has just been moved, so nothing was run.")
    try:
        cell = await context.get(Jail).cell(place) if call.target.id.startswith(JAILED) else None
    except Unavailable as problem:
        raise Refused(f"there is no jail: {problem}. Nothing was run.") from None
    sandbox = None if cell else await _sandbox(call, place)
    env, runner = await pane_environment(call), context.get(Runner)
    if pane := context.get(Panes).get(call.caller.id):
        env["WHERRY_PORT"] = str(pane.port)
        if not (cell or call.approved):
            refuse_destructive(request.line, pane.profile)
    if sum(each.action.by == call.caller.id for each in runner.under_way()) >= MOST_AT_ONCE:
        raise Refused(f"{MOST_AT_ONCE} of your commands are running. Wait for one, or stop it.")
    action = new_action(call, Kind.RUN, place.project.root, place.folder, request.line)
    action = attrs.evolve(action, jailed=cell is not None)
    runner.start(action, call.id, request.line, env, request.limit, cell or sandbox)
    return action.id


async def _abandon(run: Run) -> None:
    await trio.sleep(HANG_UP_SECONDS)
    run.stop("was stopped, as its caller gave up")


async def _outcome(call: Call, name: str, seconds: float) -> Action:
    if (run := call.context.get(Runner).runs.get(name)) is None:
        return await call.context.get(History).get(name)
    with trio.move_on_after(seconds):
        await run.done.wait()
    if not run.done.is_set():
        raise Waiting(f"it is still running. `wherry run wait {name}` gives the result.", run=name)
    return run.action


@attrs.frozen
class Wait(Named):
    timeout: Timeout = attrs.field(default=2 * MOST_SECONDS, validator=attrs.validators.ge(0))


@operation(
    "run.wait",
    access=Access.always(Verdict.ALLOW),
    target=the_action("wait for"),
    show=show_action,
    passed=_passed,
    surfaces=tuple(Surface),
    reads=True,
)
async def wait(call: Call, request: Wait) -> Action:
    """Wait on for a command of yours, and get its output."""
    return await _outcome(call, request.id, request.timeout)


@operation(
    "run.stop", access=Access.always(Verdict.ALLOW), target=the_action("stop"), show=show_action
)
async def stop(call: Call, request: Named) -> Action:
    """End a command that is running, with all that it started."""
    if run := call.context.get(Runner).runs.get(request.id):
        run.stop("was stopped" + " by the person" * call.caller.is_person)
    return await _outcome(call, request.id, 30)
