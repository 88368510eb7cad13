"""`pane open`. If any step fails, nothing is left behind."""

import os
import re
import shlex
import shutil
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import attrs
import trio

from wherry.api import Access, Arg, BadInput, Call, Failed, Target, Verdict, operation
from wherry_plugins.panes import environment, naming
from wherry_plugins.panes.hooks import AgentOptions, Command, Starter, wherry_pane_launcher
from wherry_plugins.panes.records import Card, Kind, Pane, State
from wherry_plugins.panes.service import Panes
from wherry_plugins.panes.targets import project_reach
from wherry_plugins.projects.api import Place, Projects
from wherry_plugins.terminals.api import MOST_CELLS, Size, Terminals
from wherry_plugins.worktrees.api import Worktrees


@attrs.frozen
class Open:
    agent: Annotated[str | None, Arg("claude or codex", "NAME", complete="agent.list")] = None
    dir: Annotated[str, Arg("where it starts (default: here)")] = "."
    worktree: Annotated[
        bool | None, Arg("a checkout of its own (default: if another agent works here)")
    ] = None
    name: Annotated[str | None, Arg("what to call the pane")] = None
    model: Annotated[str | None, Arg("the agent's model", "M")] = None
    size: Annotated[str, Arg("until someone attaches (default 120x40)", "COLSxROWS")] = "120x40"
    greeting: Annotated[str, Arg("a note to show above the pane's own output", "TEXT")] = ""
    command: Annotated[
        tuple[str, ...], Arg("what to run; with --agent, arguments for it", "COMMAND", rest=True)
    ] = ()


def parse_size(text: str) -> Size:
    match = re.fullmatch(r"(\d{1,9})[xX×](\d{1,9})", text.strip())
    if not match or not all(2 <= int(cells) <= MOST_CELLS for cells in match.groups()):
        raise BadInput(f"bad size {text!r}: give COLSxROWS, each from 2 to {MOST_CELLS}.")
    return Size(int(match[1]), int(match[2]))


async def _the_folder(call: Call, request: Open) -> Target:
    place = await call.context.get(Projects).locate(call, request.dir)
    model = ("--model", request.model) if request.model else ()
    words = (*filter(None, [request.agent]), *model, *request.command)
    summary = f"open a pane in {place.folder} that runs {shlex.join(words) or 'a shell'}"
    return Target(str(place.folder), summary, project_reach(call.caller, place.project.root))


def _show(card: Card) -> str:
    where = f"{card.dir}, on branch {card.branch}" if card.branch else card.dir
    return (
        f"Opened {card.name} ({card.id}) in {where}.\n"
        f"`wherry pane attach {shlex.quote(card.name)}` shows it."
    )


@operation("pane.open", access=Access.always(Verdict.ASK), target=_the_folder, show=_show)
async def open_pane(call: Call, request: Open) -> Card:
    """Start an agent, a command or your shell in a new pane.

    The first agent in a checkout works in it. Each later one gets a worktree of its own, which
    starts as an exact copy, uncommitted work included.
    """
    context = call.context
    panes, size = context.get(Panes), parse_size(request.size)
    if request.model and request.agent is None:
        raise BadInput("--model is for an agent. Add --agent NAME.")
    place = await context.get(Projects).enter(call, request.dir)
    launchers = context.extensions(wherry_pane_launcher)
    env = environment.inherited(
        await environment.login_environment() if call.origin.env is None else call.origin.env,
        [pattern for launcher in launchers for pattern in launcher.identity_variables()],
    )
    if request.agent is None:
        starter = _plain_starter(request.command or (environment.user_shell(env),))
    elif launchers:
        options = AgentOptions(request.agent, request.model, request.command)
        starter = await launchers[0].plan(call, options, env)
    else:
        raise Failed("cannot start an agent: no plugin launches them. See `wherry plugin list`.")

    async with panes.allotting:
        isolate = _needs_worktree(call, request, place)
        pane = await panes.add(_allot(call, request, place, isolate))
    try:
        if isolate:
            pane = await _move_to_worktree(call, pane, place)
        await _start(call, pane, starter, env, size, request.greeting)
    except Exception:
        with trio.CancelScope(shield=True):
            await panes.close(pane)
        raise
    finally:
        panes.opening.discard(pane.id)
    return panes.refresh(pane)


def _needs_worktree(call: Call, request: Open, place: Place) -> bool:
    if request.worktree or not request.agent:
        return bool(request.worktree)
    panes = call.context.get(Panes)
    others = ", ".join(
        pane.name
        for pane in panes
        if pane.agent
        and pane.checkout == place.checkout
        and panes.refresh(pane).state is not State.EXITED
    )
    if others and (request.worktree is False or place.project.git_dir is None):
        why = "" if place.project.git_dir else " Without git there can be no worktree."
        call.notices.append(f"this agent shares {place.checkout} with {others}.{why}")
        return False
    return bool(others)


def _allot(call: Call, request: Open, place: Place, isolate: bool) -> Pane:
    panes = list(call.context.get(Panes))
    taken = {pane.name for pane in panes if pane.project == place.project.root}
    kind = Kind.AGENT if request.agent else Kind.COMMAND if request.command else Kind.SHELL
    stem = request.agent or (Path(request.command[0]).name if request.command else "shell")
    named = request.name
    return Pane(
        id="",
        name=naming.free_name(stem, taken) if named is None else naming.check_name(named, taken),
        kind=kind,
        agent=request.agent,
        project=place.project.root,
        checkout=None if isolate else place.checkout,
        dir=place.folder,
        port=naming.free_port({pane.port for pane in panes}),
        opened_by=None if call.caller.is_person else call.caller.id,
        opened_at=time.time(),
    )


async def _move_to_worktree(call: Call, pane: Pane, place: Place) -> Pane:
    if (worktrees := call.context.find(Worktrees)) is None:
        raise Failed(
            "cannot make a worktree: that plugin is not running."
            " See `wherry plugin list`, or pass --no-worktree."
        )
    made = await worktrees.create_fleet(
        place, label=pane.name, holder=pane.id, notices=call.notices
    )
    folder = made.dir / place.folder.relative_to(place.checkout)
    await trio.Path(folder).mkdir(parents=True, exist_ok=True)  # it may be empty, or ignored
    pane = attrs.evolve(pane, checkout=made.dir, dir=folder)
    await call.context.get(Panes).save(pane)
    return pane


async def _start(
    call: Call, pane: Pane, starter: Starter, env: dict[str, str], size: Size, greeting: str
) -> None:
    context = call.context
    credentials = await context.callers.enrol(
        pane.id,
        # Whatever an agent starts has an agent's rights, even a shell.
        is_agent=pane.kind is Kind.AGENT or not call.caller.is_person,
        parent=pane.opened_by,
        scope=str(pane.project),
    )
    own = {
        "PWD": str(pane.dir),
        "WHERRY_PANE": pane.id,
        "WHERRY_TOKEN": credentials.token,
        "WHERRY_PORT": str(pane.port),
    }
    command = await starter(pane, environment.with_wherry(env, context.folder()) | own)
    await context.get(Terminals).spawn(
        pane.id,
        command.argv,
        cwd=pane.dir,
        env=command.env,
        size=size,
        mark=credentials.mark,
        greeting=greeting,
        watched=pane.kind is Kind.AGENT,
    )


def _plain_starter(argv: tuple[str, ...]) -> Starter:
    async def start(pane: Pane, env: Mapping[str, str]) -> Command:
        folders = [str(pane.dir / each) for each in os.get_exec_path(env)]
        wanted = str(pane.dir / argv[0]) if os.sep in argv[0] else argv[0]
        if program := shutil.which(wanted, path=os.pathsep.join(folders)):
            return Command([program, *argv[1:]], env)
        if os.sep not in wanted:
            hint = " To run a shell line, use `-- sh -c '...'`." if " " in wanted else ""
            raise BadInput(f"cannot run {wanted!r}: there is no such program on your PATH.{hint}")
        exists = await trio.Path(wanted).exists()
        cause = "it is not an executable file" if exists else "there is no such file"
        raise BadInput(f"cannot run {wanted}: {cause}.")

    return start
