"""Decides a new agent's model and endpoint, so that a key goes only where it was given for."""

import hashlib
import os
import re
from collections.abc import Mapping

import attrs

from wherry.api import BadInput
from wherry_plugins.agents.api import Launch
from wherry_plugins.builtin.endpoints import HOMES, MODELS, Api, Endpoint, Link, ambient, located
from wherry_plugins.builtin.seats import LAST_CHOICE, NAME, Seats

_APIS = {api.key_variable: api for api in Api}
_PREFIXES = {Api.ANTHROPIC: ("sk-ant-",), Api.OPENAI: ("sk-proj-", "sk-svcacct-")}


def _mark(key: str) -> str:
    """The name under which a key's endpoint is remembered. A variable can come to hold another."""
    return f"key {hashlib.sha256(os.fsencode(key.strip())).hexdigest()[:16]}"


async def current(seats: Seats, launch: Launch, source: str) -> Link | None:
    if launch.resume and (link := await seats.recall(launch.resume.conversation)):
        return link
    own = seats.by_pane.get(source)
    return (own and own.link) or await seats.recall(LAST_CHOICE)


async def with_these_variables(seats: Seats, link: Link, env: Mapping[str, str]) -> Link | None:
    """A vendor's own variable may now hold a key for another endpoint."""
    endpoint = link.endpoint
    if endpoint.is_ambient:
        now = ambient(endpoint.api, env)
        return Link(now, link.model) if now else None
    if endpoint.variable in _APIS and (key := env.get(endpoint.variable)):
        meant = await seats.recall(_mark(key))
        return link if meant and meant.endpoint.url == endpoint.url else None
    return link


async def as_asked(seats: Seats, launch: Launch, link: Link | None) -> Link | None:
    """`link`, or what the variables give, as the launch's options change it."""
    env, variable = launch.env, launch.api_key_env
    if launch.resume and link:  # a run's key does not move a conversation to another server
        variable = None
    if variable is not None and not env.get(variable):
        is_name = re.fullmatch(r"[A-Z_][A-Z0-9_]*", variable)  # or else it may be the key itself
        what = f"{variable} is not set" if is_name else "no such variable is set"
        raise BadInput(f"--api-key-env takes the name of an exported variable, and {what}.")
    if not link and (usual := next(filter(None, (ambient(api, env) for api in Api)), None)):
        link = Link(usual, MODELS[usual.api])
    if launch.base_url is not None:
        endpoint, known = await _at(seats, launch.base_url, env)
        if variable and variable != endpoint.variable:
            endpoint = Endpoint(endpoint.api, endpoint.url, variable=variable)
    elif variable:
        endpoint, known = await _for_key(seats, variable, env)
    elif link:
        endpoint, known = link.endpoint, None
    else:
        return None
    models = (each.model for each in (known, link) if each and each.endpoint.url == endpoint.url)
    link = Link(endpoint, launch.model or next(models, MODELS[endpoint.api]))
    if variable and launch.base_url is not None:
        await seats.remember(_mark(env[variable]), link)
    return link


async def _at(seats: Seats, url: str, env: Mapping[str, str]) -> tuple[Endpoint, Link | None]:
    """With the key that it has had, and how it was last used."""
    endpoint = located(url)
    usual, saved = ambient(endpoint.api, env), await seats.recall(endpoint.url)
    if usual and usual.url == endpoint.url and not (saved and saved.endpoint.secret):
        return usual, None
    if saved:
        return attrs.evolve(saved.endpoint, variable=None, is_ambient=False), saved
    return endpoint, None


async def _for_key(
    seats: Seats, variable: str, env: Mapping[str, str]
) -> tuple[Endpoint, Link | None]:
    key = env[variable].strip()
    if meant := await seats.recall(_mark(key)):
        endpoint = Endpoint(meant.endpoint.api, meant.endpoint.url, variable=variable)
        return endpoint, await seats.recall(endpoint.url) or meant
    api = _APIS.get(variable) or next((e for e in Api if key.startswith(_PREFIXES[e])), None)
    if api is None or (usual := ambient(api, {**env, api.key_variable: key})) is None:
        raise BadInput(
            f"say once which endpoint the key in {variable} is for:"
            f" wherry pane open --agent {NAME} --api-key-env {variable} --base-url URL"
        )
    endpoint = usual if variable in _APIS else Endpoint(usual.api, usual.url, variable=variable)
    return endpoint, await seats.recall(endpoint.url)


async def for_another_cli(seats: Seats, launch: Launch) -> Launch:
    """Without a key that was given for a server which that CLI would not use."""
    key = launch.env.get(launch.api_key_env or "")
    if not (key and (meant := await seats.recall(_mark(key)))):
        return launch
    api, url = meant.endpoint.api, meant.endpoint.url
    if url in (HOMES[api], launch.env.get(f"{api.upper()}_BASE_URL", "").rstrip("/")):
        return launch
    launch.notices.append(f"{launch.api_key_env} is a key for {url}, so it is not passed on.")
    return attrs.evolve(launch, api_key_env=None)
