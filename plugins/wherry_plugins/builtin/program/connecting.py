"""/model and /connect."""

import re

from wherry.api import BadInput, decode
from wherry_plugins.builtin.endpoints import (
    HOMES,
    HOW_TO_CONNECT,
    MODELS,
    Api,
    Endpoint,
    Link,
    ambient,
    located,
)
from wherry_plugins.builtin.program.agent import Agent
from wherry_plugins.chat.api import Kind
from wherry_plugins.secrets.api import redact

MOST_LISTED = 20


def _model_name(text: str) -> str:
    if redact(text) != text:
        raise BadInput("that looks like a key. /connect asks for the key, and hides it.")
    if not re.fullmatch(r"\S{1,300}", text):
        raise BadInput("a model's name is one word. /model lists them.")
    return text


async def _ask(agent: Agent, title: str, *choices: str, is_secret: bool = False) -> str:
    answer = await agent.talk.ask(Kind.QUESTION, title, choices=choices, is_secret=is_secret)
    if not answer.is_yes:
        raise BadInput("nothing more was changed.")
    return answer.text


async def _choose(agent: Agent, **choice: object) -> None:
    await agent.engine.call("builtin.choose", **choice)
    await agent.refresh()
    await agent.announce()


def _describe(agent: Agent, now: str = "") -> str:
    link = agent.standing.seat.link
    assert link
    return f"The model is{now} {link.model}, at {link.endpoint.url} ({link.endpoint.api} API)."


async def set_model(agent: Agent, argument: str) -> None:
    if agent.standing.seat.link is None:
        raise BadInput(HOW_TO_CONNECT)
    if argument:
        await _choose(agent, model=_model_name(argument))
        agent.talk.notice(_describe(agent, " now"))
    else:
        names = ", ".join((await (await agent.model()).names())[:100])
        agent.talk.notice(_describe(agent) + f" That has: {names}." * bool(names))


async def connect(agent: Agent, argument: str) -> None:
    question = "Which endpoint? Pick one, or type a URL such as http://localhost:11434/v1"
    words = (argument or await _ask(agent, question, *Api)).split()
    api = Api(words.pop(0).lower()) if words[0].lower() in list(Api) else None
    if api and not (words and "://" in words[0]):
        words.insert(0, HOMES[api])
    endpoint = located(words[0], api)
    model = _model_name(" ".join(words[1:])) if words[1:] else None
    found = await agent.engine.call("builtin.recall", url=endpoint.url)
    saved = decode(found, Link, "a saved endpoint") if found else None
    ways = {"No key": endpoint}
    if saved and saved.endpoint.secret:
        ways["The saved key"] = Endpoint(endpoint.api, endpoint.url, saved.endpoint.secret)
    if (usual := ambient(endpoint.api, agent.engine.env)) and usual.url == endpoint.url:
        ways[f"The key in {usual.variable}"] = usual
    said = await _ask(agent, f"Paste the key for {endpoint.url}, or pick", *ways, is_secret=True)
    first = model or (saved.model if saved else MODELS[endpoint.api])
    key = None if said in ways else said
    await _choose(agent, endpoint=ways.get(said, endpoint), key=key, model=first)
    names = [] if model else await (await agent.model()).names()
    if not model and first not in names and (names or not saved):
        listed = names[:MOST_LISTED]
        name = listed[0] if len(listed) == 1 else await _ask(agent, "Which model?", *listed)
        await _choose(agent, model=_model_name(name))
    agent.talk.notice(_describe(agent, " now"))
