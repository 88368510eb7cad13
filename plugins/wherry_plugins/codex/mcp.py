"""Adding wherry's MCP server to one launch."""

import json

from wherry_plugins.agents.api import Launch

# A first turn would otherwise start without wherry's tools and briefing, if the engine is slow.
# Marking the server `required` would instead make its failure end Codex.
_GRACE = "mcp_optional_startup_grace_ms=10000"


def mcp_arguments(launch: Launch) -> list[str]:
    if (mcp := launch.mcp) is None:
        return []
    settings = {
        "command": mcp.command[0],
        "args": mcp.command[1:],
        "env_vars": mcp.variables,
        # Of a server whose tools are deferred, the model gets only 250 characters of instructions.
        "omit_tools_from": ["deferred"],
        **{f"tools.{tool}.approval_mode": "approve" for tool in mcp.harmless_tools},
    }
    lines = (
        f"mcp_servers.{mcp.name}.{key}={json.dumps(value, ensure_ascii=False)}"
        for key, value in settings.items()
    )
    return [word for line in (*lines, _GRACE) for word in ("-c", line)]
