"""What `wherry agent connect claude` writes."""

from pathlib import Path

from wherry.api import Context, hookimpl
from wherry_plugins.mcp.api import Connecting, Connector, Entry


@hookimpl
def wherry_agent_connector(context: Context) -> Connector:
    return Connector("claude", _plan)


def _plan(given: Connecting) -> list[Entry]:
    folder = given.env.get("CLAUDE_CONFIG_DIR") or given.env.get("HOME") or Path.home()
    program, *arguments = given.mcp.command
    server = {"type": "stdio", "command": program, "args": arguments}
    return [Entry(Path(folder, ".claude.json"), ("mcpServers", given.mcp.name), server)]
