"""The adapter API. docs/adapters.md walks through it."""

from wherry_plugins.agents.adapter import Adapter, Launch, News, Setup, wherry_agent_adapter
from wherry_plugins.agents.events import describe_tool, read_event, text_at
from wherry_plugins.agents.screens import Rule, Sight
from wherry_plugins.panes.api import State

__all__ = [
    "Adapter",
    "Launch",
    "News",
    "Rule",
    "Setup",
    "Sight",
    "State",
    "describe_tool",
    "read_event",
    "text_at",
    "wherry_agent_adapter",
]
