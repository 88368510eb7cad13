"""The server as an agent CLI is told of it."""

import os
import shlex
import sys
from pathlib import Path

from wherry.api import Access, Context, write_private
from wherry_plugins.agents.api import McpServer
from wherry_plugins.mcp.tools import tools

NAME = "wherry"
"""The same for a launch and for `agent connect`, so that the one replaces the other."""

# These say where wherry's folders are. Some CLIs withhold them, and an account may change them.
_PLACES = ("HOME", "WHERRY_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")


def _needs_no_prompt(access: Access | None) -> bool:
    """Under every preset it is harmless, as notes are, or wherry asks, as for an edit."""
    return access is not None and access.autonomous is access.guarded is access.manual


def _script(context: Context) -> Path:
    return context.folder() / "relay"


def write_script(context: Context) -> None:
    """A script, so that saved settings follow an upgrade and always reach this wherry."""
    places = [
        f"export {name}={shlex.quote(os.environ[name])}" if name in os.environ else f"unset {name}"
        for name in _PLACES
    ]
    python = shlex.join([sys.executable, "-E", "-P", "-m", "wherry_plugins.mcp.relay"])
    text = os.fsencode("\n".join(["#!/bin/sh", *places, f"exec {python} 2>/dev/null\n"]))
    script = _script(context)
    if not script.exists() or script.read_bytes() != text:
        write_private(script, text)
    script.chmod(0o700)


def server(context: Context) -> McpServer:
    return McpServer(
        NAME,
        (str(_script(context)),),
        # An engine that the relay starts needs the session bus, for the keyring.
        variables=("WHERRY_TOKEN", "DBUS_SESSION_BUS_ADDRESS"),
        harmless_tools=tuple(
            name
            for name, each in tools(context).items()
            if each.reads or _needs_no_prompt(each.access)
        ),
    )
