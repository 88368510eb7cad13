"""What `wherry agent connect codex` writes."""

from pathlib import Path

from wherry.api import Context, hookimpl
from wherry_plugins.mcp.api import Connecting, Connector, Entry


@hookimpl
def wherry_agent_connector(context: Context) -> Connector:
    return Connector("codex", _plan)


def _plan(given: Connecting) -> list[Entry]:
    folder = given.env.get("CODEX_HOME") or Path(given.env.get("HOME") or Path.home(), ".codex")
    program, *arguments = given.mcp.command
    server = {"command": program, "args": arguments, "env_vars": given.mcp.variables}
    return [Entry(Path(folder, "config.toml"), ("mcp_servers", given.mcp.name), server)]
