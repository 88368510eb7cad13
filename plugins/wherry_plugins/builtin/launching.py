"""Decides a new agent's mode, model and endpoint, and keeps its key from what it starts."""

import re
import uuid
from collections.abc import Mapping
from contextlib import suppress

import attrs
import psutil

from wherry.api import BadInput, Call, Context, Refused
from wherry_plugins.agents.api import Adapter, Launch, Setup
from wherry_plugins.builtin.endpoints import (
    HOW_TO_CONNECT,
    MODELS,
    Api,
    Endpoint,
    Link,
    ambient,
    located,
)
from wherry_plugins.builtin.project import role_named
from wherry_plugins.builtin.seats import LAST_CHOICE, NAME, Mode, Seat, Seats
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
    launch = attrs.evolve(launch, env={**launch.env, **_keys_of(context, opener)})
    if adapter.name != NAME:
        if launch.base_url is not None:
            raise BadInput(f"--base-url is for --agent {NAME}.")
        return launch
    if launch.arguments:
        raise BadInput("the built-in agent takes no arguments. Give a first turn with --prompt.")
    await seats.forget_closed()
    await _check_terms(call, launch)
    named = launch.role or (await seats.role_in(resume.conversation) if resume else None)
    role = await role_named(call, launch.pane.project, named) if named else None
    launch = attrs.evolve(launch, model=launch.model or (role.model if role else None))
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
    link, keys = await _current(seats, launch, source), _keys_of(context, source)
    if link and (variable := link.endpoint.variable) in keys:
        launch = attrs.evolve(launch, env={**launch.env, variable: keys[variable]})
    elif link and link.endpoint.is_ambient:  # these variables may name another endpoint
        now = ambient(link.endpoint.api, launch.env)
        link = Link(now, link.model) if now else None
    link = await _as_asked(seats, launch, link or _from_variables(launch.env))
    if link is None and launch.task is not None:
        raise BadInput(f"in the built-in agent, {HOW_TO_CONNECT}")
    conversation = resume.conversation if resume and not resume.fork else str(uuid.uuid4())
    await seats.save(launch.pane.id, Seat(mode, conversation, link, role))
    withheld = {*(api.key_variable for api in Api), *_keys_of(context, opener)}
    withheld |= {link.endpoint.variable} if link and link.endpoint.variable else set()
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


async def _current(seats: Seats, launch: Launch, source: str) -> Link | None:
    if launch.resume and (link := await seats.recall(launch.resume.conversation)):
        return link
    own = seats.by_pane.get(source)
    return (own and own.link) or await seats.recall(LAST_CHOICE)


def _from_variables(env: Mapping[str, str]) -> Link | None:
    found = next(filter(None, (ambient(api, env) for api in Api)), None)
    return Link(found, MODELS[found.api]) if found else None


async def _as_asked(seats: Seats, launch: Launch, current: Link | None) -> Link | None:
    env, variable = launch.env, launch.api_key_env
    if variable is not None and not env.get(variable):
        is_name = re.fullmatch(r"[A-Z_][A-Z0-9_]*", variable)  # or else it may be the key itself
        what = f"{variable} is not set" if is_name else "no such variable is set"
        raise BadInput(f"--api-key-env takes the name of an exported variable, and {what}.")
    endpoint: Endpoint | None = current.endpoint if current else None
    if launch.base_url is not None:
        endpoint = located(launch.base_url)
        usual, saved = ambient(endpoint.api, env), await seats.recall(endpoint.url)
        if saved and (saved.endpoint.secret or not usual or usual.url != endpoint.url):
            current, endpoint = saved, attrs.evolve(saved.endpoint, variable=None, is_ambient=False)
        elif usual and usual.url == endpoint.url:
            endpoint = usual
    elif api := next((each for each in Api if each.key_variable == variable), None):
        endpoint = ambient(api, env)
    if endpoint is None:
        if variable:
            raise BadInput(f"say which endpoint {variable} is for, with --base-url.")
        return None
    if variable and variable != endpoint.variable:
        endpoint = Endpoint(endpoint.api, endpoint.url, variable=variable)
    usual_model = current.model if current and current.endpoint.url == endpoint.url else None
    return Link(endpoint, launch.model or usual_model or MODELS[endpoint.api])


async def setup(context: Context, launch: Launch) -> Setup:
    own = context.get(Seats).by_pane[launch.pane.id]
    return Setup([], conversation=own.conversation, model=own.link.model if own.link else None)
