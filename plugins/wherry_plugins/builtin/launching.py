"""Decides a new agent's mode and terms, and keeps its key from what it starts."""

import uuid
from collections.abc import Mapping
from contextlib import suppress

import attrs
import psutil

from wherry.api import BadInput, Call, Context, Refused
from wherry_plugins.agents.api import Adapter, Launch, Setup
from wherry_plugins.builtin import linking
from wherry_plugins.builtin.endpoints import HOW_TO_CONNECT, Api
from wherry_plugins.builtin.project import role_named
from wherry_plugins.builtin.seats import NAME, Mode, Seat, Seats
from wherry_plugins.jail.api import Jail, Unavailable
from wherry_plugins.panes.api import Panes
from wherry_plugins.projects.api import Projects
from wherry_plugins.terminals.api import Terminals

WITHHELD = "WHERRY_WITHHELD"
"""Names the variables that hold keys. Only agents inherit those."""


def without_keys(env: Mapping[str, str]) -> Mapping[str, str]:
    names = {WITHHELD, *env.get(WITHHELD, "").split()}
    return {name: value for name, value in env.items() if name not in names}


def _keys_of(context: Context, pane: str | None) -> dict[str, str]:
    terminal = context.get(Terminals).get(pane or "")
    if terminal and terminal.exit_code is None and pane in context.get(Seats).by_pane:
        with suppress(psutil.Error):
            env = psutil.Process(terminal.pid).environ()
            return {name: env[name] for name in env.get(WITHHELD, "").split() if name in env}
    return {}


async def seat(context: Context, call: Call, adapter: Adapter, launch: Launch) -> Launch:
    """The launch step."""
    seats, opener, resume = context.get(Seats), call.caller.id, launch.resume
    openers_keys = _keys_of(context, opener)
    launch = attrs.evolve(launch, env={**launch.env, **openers_keys})
    if adapter.name != NAME:
        if launch.base_url is not None:
            raise BadInput(f"--base-url is for --agent {NAME}.")
        if launch.pane.sandbox and seats.mode_of(opener):  # it could write hooks for that CLI
            raise Refused(f"in a sandbox, you can open only the agent {NAME}.")
        return await linking.for_another_cli(seats, launch)
    if launch.arguments:
        raise BadInput("the built-in agent takes no arguments. Give a first turn with --prompt.")
    await seats.forget_closed()
    await _check_terms(call, launch)
    named = launch.role or (await seats.role_in(resume.conversation) if resume else None)
    role = await role_named(call, launch.pane.project, named) if named else None
    if role and not resume:
        launch = attrs.evolve(launch, model=launch.model or role.model)
    mode, source = Mode.AUTONOMOUS if launch.autonomous else Mode.ASK, opener
    for name, each in seats.by_pane.items():
        if resume and each.conversation == resume.conversation:
            source = name
            if (pane := context.get(Panes).get(name)) and pane.profile is launch.pane.profile:
                mode = each.mode
    if own := seats.mode_of(opener):
        mode = min(mode, own, key=list(Mode).index)
    elif mode is Mode.EDITS and not call.caller.is_person:  # another CLI has forked it
        mode = Mode.ASK
    link, keys = await linking.current(seats, launch, source), _keys_of(context, source)
    if link and (variable := link.endpoint.variable) in keys:
        launch = attrs.evolve(launch, env={**launch.env, variable: keys[variable]})
    elif link:
        link = await linking.with_these_variables(seats, link, launch.env)
    link = await linking.as_asked(seats, launch, link)
    if link is None and launch.task is not None:
        raise BadInput(f"in the built-in agent, {HOW_TO_CONNECT}")
    conversation = resume.conversation if resume and not resume.fork else str(uuid.uuid4())
    await seats.save(launch.pane.id, Seat(mode, conversation, link, role))
    withheld = {*(api.key_variable for api in Api), *openers_keys}
    withheld.update(filter(None, [launch.api_key_env, link.endpoint.variable if link else None]))
    return attrs.evolve(launch, env={**launch.env, WITHHELD: " ".join(sorted(withheld))})


async def _check_terms(call: Call, launch: Launch) -> None:
    projects = call.context.get(Projects)
    for each in launch.pane.added_dirs:  # wherry's own tools work only in trusted folders
        await projects.enter(call, str(each))
    if launch.pane.sandbox:
        try:
            place = await projects.enter(call, str(launch.pane.dir))
            await call.context.get(Jail).sandbox(place, launch.pane.added_dirs)
        except Unavailable as problem:
            raise Refused(f"there can be no sandbox: {problem}. It was not started.") from None


async def setup(context: Context, launch: Launch) -> Setup:
    own = context.get(Seats).by_pane[launch.pane.id]
    return Setup([], conversation=own.conversation, model=own.link.model if own.link else None)
