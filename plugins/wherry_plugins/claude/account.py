"""Which key or sign-in Claude Code will use, read from its own files. This blocks."""

import json
from pathlib import Path
from typing import Any

from wherry_plugins.agents.api import Launch, text_at

_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": "Amazon Bedrock",
    "CLAUDE_CODE_USE_VERTEX": "Google Vertex AI",
    "CLAUDE_CODE_USE_FOUNDRY": "Microsoft Foundry",
}
_REMEMBERED_CHARACTERS = 20
"""It remembers the person's answer about a key by this much of its end."""


def account(launch: Launch) -> str | None:
    """In Claude Code's own order of precedence."""
    home, chosen = Path(launch.env.get("HOME") or Path.home()), launch.env.get("CLAUDE_CONFIG_DIR")
    folder = launch.pane.dir / chosen if chosen else home / ".claude"
    state = _load((folder if chosen else home) / ".claude.json")
    project = launch.pane.dir / ".claude"
    sources = [folder / "settings.json", project / "settings.json", project / "settings.local.json"]
    settings = [_load(file) for file in sources]
    for given in launch.values("--settings")[-1:]:
        settings.append(_load(given if given.lstrip().startswith("{") else launch.pane.dir / given))

    def variable(name: str) -> str:
        found = (text_at(each, "env", name) for each in reversed(settings))
        return next(filter(None, found), launch.env.get(name, ""))

    for name, cloud in _CLOUDS.items():
        if variable(name).lower() in ("1", "true", "yes", "on"):
            return cloud
    if variable("ANTHROPIC_AUTH_TOKEN"):
        return "token in ANTHROPIC_AUTH_TOKEN"
    if key := variable("ANTHROPIC_API_KEY")[-_REMEMBERED_CHARACTERS:]:
        if _answered(state, "approved", key):
            return "API key in ANTHROPIC_API_KEY"
        if not _answered(state, "rejected", key):
            return "API key in ANTHROPIC_API_KEY, if you accept it"
    if any(text_at(each, "apiKeyHelper") for each in settings):
        return "API key from apiKeyHelper"
    if variable("CLAUDE_CODE_OAUTH_TOKEN"):
        return "subscription in CLAUDE_CODE_OAUTH_TOKEN"
    return text_at(state, "oauthAccount", "emailAddress")


def _load(source: Path | str) -> Any:
    """None for what cannot be read: Claude Code itself says what is wrong with it."""
    try:
        return json.loads(source if isinstance(source, str) else source.read_bytes())
    except (OSError, ValueError):
        return None


def _answered(state: Any, answer: str, key: str) -> bool:
    try:
        return key in state["customApiKeyResponses"][answer]
    except (LookupError, TypeError):
        return False
