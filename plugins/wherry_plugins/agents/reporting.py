"""The engine's end of an agent's hooks."""

import time
from typing import Any

import attrs

from wherry.api import UNGOVERNED, BadInput, Call, operation
from wherry_plugins.agents.adapter import Adapter
from wherry_plugins.agents.hook import WAIT_SECONDS
from wherry_plugins.agents.service import Agents
from wherry_plugins.panes.api import Pane, Panes


@attrs.frozen
class Report:
    event: dict[str, Any]
    time: float


@attrs.frozen
class Again:
    event: str | None
    """Its name, or None if it is a subagent's."""


@attrs.frozen
class Reply:
    again: Again | None = None
    """The agent must not go on yet. The hook asks again, so it never waits on a dead engine."""
    output: str | None = None


def _reporter(call: Call) -> tuple[Pane, Adapter]:
    pane = call.context.get(Panes).get(call.caller.id)
    adapter = pane and call.context.get(Agents).adapter_of(pane)
    if not (pane and adapter):
        raise BadInput("only an agent's own hooks report to wherry.")
    return pane, adapter


@operation("agent.report", access=UNGOVERNED, surfaces=(), rescue=True)
async def report(call: Call, request: Report) -> Reply:
    """Take in one of the calling agent's own hook events."""
    (pane, adapter), agents = _reporter(call), call.context.get(Agents)
    await agents.memory.catch_up(pane.id, adapter)
    news = agents.memory.hear(pane.id, adapter, request.event, min(request.time, time.time()))
    if news:
        agents.moments.hear(pane, news)
    call.context.get(Panes).refresh(pane)
    await agents.memory.save(pane.id)
    is_own = news and not request.event.get("agent_id")
    return await settle.handler(call, Again(news.event if news and is_own else None))


@operation("agent.settle", access=UNGOVERNED, surfaces=(), rescue=True)
async def settle(call: Call, request: Again) -> Reply:
    """Wait a little for the plugins that act on the calling agent's last hook event."""
    (pane, adapter), agents = _reporter(call), call.context.get(Agents)
    if not await agents.moments.settled(pane.id, WAIT_SECONDS / 3):
        return Reply(again=request)
    text = "\n".join(f"[wherry] {each}" for each in agents.remarks.get(pane.id, {}).values())
    if text and request.event and adapter.remark and (said := adapter.remark(request.event, text)):
        del agents.remarks[pane.id]
        return Reply(output=said)
    return Reply()
