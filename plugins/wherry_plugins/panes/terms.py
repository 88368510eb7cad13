"""Launch options: what one run of a frontend gives to the agents that are opened from it."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

import attrs
import trio

from wherry.api import BadInput, Call, Caller, Context, Refused, Rules, decode
from wherry_plugins.panes.records import Pane
from wherry_plugins.panes.request import Open
from wherry_plugins.panes.service import Panes
from wherry_plugins.projects.api import Place, Projects
from wherry_plugins.worktrees.api import Worktrees

VARIABLE = "WHERRY_LAUNCH"
_UNCONFINED = ("automation.", "browser.", "mcp", "pane.type", "worktree.create", "worktree.restore")


@attrs.frozen
class Run:
    """As JSON in `VARIABLE`. So it reaches every operation that starts an agent."""

    dir: str
    """Its project alone gets `allow_tool` and `add_dir`."""
    sandbox: bool = False
    api_key_env: str | None = None
    allow_tool: tuple[str, ...] = ()
    add_dir: tuple[str, ...] = ()


def like(pane: Pane, request: Open, *, by_person: bool) -> Open:
    """For a fork or a restored pane. What the person granted, only they can pass on."""
    if by_person:
        dirs = tuple(map(str, pane.added_dirs))
        request = attrs.evolve(request, allow_tool=pane.allowed_tools, add_dir=dirs)
    return attrs.evolve(request, sandbox=pane.sandbox)


async def with_terms(call: Call, request: Open, place: Place) -> Open:
    """`request`, and what it inherits. Its folders are then real paths."""
    if not call.caller.is_person:
        if request.allow_tool or request.add_dir:
            raise Refused("only the person allows an agent tools or more folders.")
        opener = call.context.get(Panes).get(call.caller.id)
        if (is_confined := request.sandbox or bool(opener and opener.sandbox)) and (
            request.command or not request.agent
        ):
            raise Refused("in a sandbox, you can open only agents, and give them no arguments.")
        if opener and opener.sandbox and request.worktree is not False:
            await _refuse_setup(call, place)
        return attrs.evolve(request, sandbox=is_confined)
    if request.agent and (run := _run_of(call.origin.env or {})):
        variable = request.api_key_env or (None if request.base_url else run.api_key_env)
        request = attrs.evolve(
            request, sandbox=request.sandbox or run.sandbox, api_key_env=variable
        )
        if await _is_at_home(call, run, place):
            tools, dirs = (*run.allow_tool, *request.allow_tool), (*run.add_dir, *request.add_dir)
            request = attrs.evolve(request, allow_tool=tools, add_dir=dirs)
    folders = [(await call.context.get(Projects).locate(call, e)).folder for e in request.add_dir]
    return attrs.evolve(
        request,
        allow_tool=tuple(dict.fromkeys(request.allow_tool)),
        add_dir=tuple(dict.fromkeys(map(str, folders))),
    )


async def _refuse_setup(call: Call, place: Place) -> None:
    """It runs unconfined, on a copy of whatever the agent has written."""
    worktrees = call.context.find(Worktrees) if place.project.git_dir else None
    if worktrees and (await worktrees.recipes.approved(place.project.root)).setup:
        raise Refused(
            "you are in a sandbox, which a new worktree's setup command would lead out of."
            " Do this work yourself."
        )


def _run_of(env: Mapping[str, str]) -> Run | None:
    try:
        return decode(json.loads(env[VARIABLE]), Run, VARIABLE) if VARIABLE in env else None
    except ValueError:
        raise BadInput(f"{VARIABLE} is not JSON. Unset it.") from None


async def _is_at_home(call: Call, run: Run, place: Place) -> bool:
    try:
        return (await call.context.get(Projects).locate(call, run.dir)).project == place.project
    except BadInput:  # it has gone
        return False


async def added_dir(call: Call, word: str) -> Path | None:
    """The folder outside its checkout that the calling agent was given, and that holds `word`."""
    panes = call.context.find(Panes)
    if not (panes and (pane := panes.get(call.caller.id)) and pane.added_dirs):
        return None
    try:
        real = Path(await trio.to_thread.run_sync(os.path.realpath, call.path(word)))
    except ValueError:
        return None
    if pane.checkout and real.is_relative_to(pane.checkout):
        return None
    return next((each for each in pane.added_dirs if real.is_relative_to(each)), None)


async def restrict(context: Context, caller: Caller, capability: str) -> Rules:
    pane = context.get(Panes).get(caller.id)
    if pane and pane.sandbox and capability.startswith(_UNCONFINED):
        raise Refused(f"you are in a sandbox, which {capability} would lead out of.")
    return {}
