"""Reading hook events in the format that Claude Code began and Codex shares."""

from collections.abc import Mapping
from typing import Any

from wherry_plugins.agents.adapter import News
from wherry_plugins.panes.api import State

_STATES = {
    "UserPromptSubmit": State.WORKING,
    "PreToolUse": State.WORKING,
    "PermissionRequest": State.NEEDS_YOU,
    "Stop": State.IDLE,
}
_SUBJECTS = ("command", "file_path", "notebook_path", "pattern", "url", "query", "description")


def text_at(value: Any, *path: str | int) -> str | None:
    """The text at `path` in parsed JSON or TOML, or None if there is anything else."""
    try:
        for step in path:
            value = None if isinstance(value, str) else value[step]
    except (LookupError, TypeError):
        return None
    return value or None if isinstance(value, str) else None


def describe_tool(event: Mapping[str, Any], tool: str, subject: str | None) -> str:
    """As in `Edit: src/a.py`, without the agent's own folder in front of a path."""
    if subject and (folder := text_at(event, "cwd")):
        subject = subject.removeprefix(f"{folder}/")
    return f"{tool}: {subject}" if subject else tool


def read_event(event: Mapping[str, Any]) -> News:
    """What the fields that both CLIs have say."""
    name = text_at(event, "hook_event_name") or "an event without a name"
    activity = None
    if tool := text_at(event, "tool_name"):
        subjects = (text_at(event, "tool_input", key) for key in _SUBJECTS)
        activity = describe_tool(event, tool, next(filter(None, subjects), None))
    if event.get("agent_id"):  # a subagent, whose model, conversation and end are not the pane's
        return News(name, _STATES.get(name) if tool else None, activity)
    conversation, model = text_at(event, "session_id"), text_at(event, "model")
    return News(name, _STATES.get(name), activity, conversation, model)
