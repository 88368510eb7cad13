"""Starts Cursor's CLI. This is written from its documentation, and has never been run against it.

It has no screen rules, since none could be checked. So a pane is never `idle` and takes no turns.
"""

import json
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import trio

from wherry.api import Context, Plugin, hookimpl
from wherry_plugins.agents.api import (
    Adapter,
    Honours,
    Launch,
    News,
    Setup,
    State,
    read_event,
    text_at,
)

# Not the events before a tool call: those hooks decide on permission, which is the person's.
_STATES = {
    "sessionStart": None,
    "beforeSubmitPrompt": State.WORKING,
    "postToolUse": State.WORKING,
    "stop": State.IDLE,
}

UNTESTED = (
    "wherry's adapter for Cursor is untested. It cannot tell when Cursor is idle or needs you, and"
    " sends it no turns."
)


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(summary="Runs Cursor's CLI (untested).")


@hookimpl
def wherry_agent_adapter(context: Context) -> Adapter:
    return ADAPTER


async def _setup(launch: Launch) -> Setup:
    launch.notices.append(UNTESTED)
    arguments = ["--plugin-dir", str(await trio.to_thread.run_sync(_write_plugin, launch))]
    own_model = next(iter(launch.values("--model")), None)
    if launch.model and not own_model:
        arguments += ["--model", launch.model]
    return Setup([*arguments, *["--force"] * launch.autonomous, *launch.arguments], model=own_model)


def _write_plugin(launch: Launch) -> Path:
    handlers = [{"command": shlex.quote(str(launch.hook))}]
    files: dict[str, object] = {
        ".cursor-plugin/plugin.json": {"name": "wherry"},
        "hooks/hooks.json": {"version": 1, "hooks": dict.fromkeys(_STATES, handlers)},
    }
    if mcp := launch.mcp:
        variables = {name: f"${{env:{name}}}" for name in mcp.variables}
        server = {"command": mcp.command[0], "args": mcp.command[1:], "env": variables}
        files["mcp.json"] = {"mcpServers": {mcp.name: server}}
    plugin = launch.folder / "plugin"
    for name, content in files.items():
        (plugin / name).parent.mkdir(parents=True, exist_ok=True)
        (plugin / name).write_text(json.dumps(content))
    return plugin


def _read_hook(event: Mapping[str, Any]) -> News:
    news = read_event(event)
    failed = news.event == "stop" and text_at(event, "status") == "error"
    return attrs.evolve(
        news,
        state=State.FAILED if failed else _STATES.get(news.event),
        conversation=text_at(event, "conversation_id") or news.conversation,
        request=None,
    )


ADAPTER = Adapter(
    name="cursor",
    title="Cursor CLI",
    program="cursor-agent",  # its other name, `agent`, could be anyone's
    install="curl https://cursor.com/install -fsS | bash",
    places=("~/.local/bin/cursor-agent",),
    identity_variables=("CURSOR_AGENT",),
    setup=_setup,
    read_hook=_read_hook,
    honours=Honours(key_variable="CURSOR_API_KEY"),
)
