"""wherry's part of OPENCODE_CONFIG_CONTENT, which OpenCode lays over its own files."""

import json
from pathlib import Path
from typing import Any

from wherry.api import BadInput
from wherry_plugins.agents.api import Launch

VARIABLE = "OPENCODE_CONFIG_CONTENT"
_REPORTER = Path(__file__).with_name("reporter.js").as_uri()


def content(launch: Launch) -> str:
    """The variable's new value. It may have come from another pane, so nothing is added twice."""
    try:
        return json.dumps(_with_wherry({**json.loads(launch.env.get(VARIABLE) or "{}")}, launch))
    except (ValueError, TypeError) as error:
        raise BadInput(
            f"cannot add to {VARIABLE}, which must hold OpenCode's settings as plain JSON: {error}"
        ) from error


def _with_wherry(config: dict[str, Any], launch: Launch) -> dict[str, Any]:
    config["plugin"] = [
        *(each for each in config.get("plugin", ()) if each != _REPORTER),
        _REPORTER,
    ]
    if mcp := launch.mcp:
        server = {"type": "local", "command": mcp.command}
        config["mcp"] = {**config.get("mcp", {}), mcp.name: server}
        # OpenCode runs a tool unasked unless a rule names it, and the last rule to match wins.
        own = config.get("permission", {})
        own = {"*": own} if isinstance(own, str) else {**own}
        rules = {f"{mcp.name}_*": "ask"}
        rules |= {f"{mcp.name}_{tool}": "allow" for tool in mcp.harmless_tools}
        named = {key: own.pop(key) for key in list(own) if key.startswith(f"{mcp.name}_")}
        config["permission"] = own | rules | named
    return config
