"""Saving a rule, a launch's grants, and judging calls to the person's MCP servers."""

import hashlib
import json
import shlex
from typing import Any

import attrs

from wherry.api import (
    PERSON,
    UNGOVERNED,
    Access,
    Call,
    Caller,
    Context,
    Nothing,
    Reach,
    Rules,
    Setting,
    Target,
    Verdict,
    operation,
)
from wherry_plugins.builtin.operations import own_pane
from wherry_plugins.builtin.seats import NAME, Mode, Seats
from wherry_plugins.panes.api import Panes, own_place


def _check_servers(commands: dict[str, str]) -> None:
    for name, command in commands.items():
        if not (name.isascii() and name.replace("-", "").isalnum() and shlex.split(command)):
            raise ValueError("expected a name of letters, digits and hyphens, and a command")


SERVERS = Setting[dict[str, str]](
    "builtin.mcp",
    dict[str, str],
    {},
    "Your own MCP servers, each by its command. Every built-in agent starts them in its folder.",
    _check_servers,
)


def capability_of(context: Context, tool: str) -> str:
    """`task_start` is `agent.spawn`, and `mcp__a__b` is `mcp:a.b`. Any other pattern is itself."""
    if tool.startswith("mcp__"):
        server, _, name = tool.removeprefix("mcp__").partition("__")
        return f"mcp:{server}.{name or '*'}"
    for each in context.operations():
        if tool in (each.name, each.name.replace(".", "_")):
            return each.capability
    return tool


async def grant(context: Context, caller: Caller) -> Rules:
    pane = context.get(Panes).get(caller.id)
    tools = pane.allowed_tools if pane and pane.agent == NAME else ()
    return {capability_of(context, each): Verdict.ALLOW for each in tools}


@attrs.frozen
class Rule:
    verdict: Verdict
    pattern: str


@operation("builtin.rule", access=UNGOVERNED, surfaces=())
async def save_rule(call: Call, request: Rule) -> None:
    """Save the rule that the person typed into the calling built-in agent's pane."""
    own_pane(call)
    key = f"autonomy.actions.{capability_of(call.context, request.pattern)}"
    assignment = {"key": key, "value": request.verdict.value}
    await call.context.serve(attrs.evolve(call, caller=PERSON), "config.set", assignment)


@operation("builtin.servers", access=UNGOVERNED, surfaces=(), reads=True)
async def servers(call: Call, request: Nothing) -> dict[str, str]:
    """List the MCP servers that the calling built-in agent is to start."""
    is_confined = own_pane(call).sandbox
    await own_place(call)  # they run in its folder, which must still be trusted
    return {} if is_confined else call.context.settings[SERVERS]


@attrs.frozen
class Use:
    tool: str
    """As in `server.tool`."""
    arguments: dict[str, Any]


async def _the_use(call: Call, request: Use) -> Target:
    exact = json.dumps(request.arguments, indent=2, ensure_ascii=False)
    is_free = call.context.get(Seats).mode_of(call.caller.id) is Mode.AUTONOMOUS
    return Target(
        f"{request.tool} {hashlib.sha256(exact.encode(errors='replace')).hexdigest()[:24]}",
        f"use the MCP tool {request.tool}",
        Reach.OWN if is_free else Reach.PEER,
        detail=exact,
        subjects=(request.tool,),
    )


@operation(
    "builtin.use",
    capability="mcp",
    access=Access(Verdict.ALLOW, Verdict.ASK, Verdict.ASK, Verdict.ASK),
    target=_the_use,
    surfaces=(),
)
async def use(call: Call, request: Use) -> None:
    """Let a built-in agent call a tool of one of your own MCP servers."""


OPERATIONS = (save_rule, servers, use)
