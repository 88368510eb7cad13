"""The adapter API. docs/adapters.md walks through it."""

from wherry_plugins.agents.adapter import (
    Adapter,
    Launch,
    News,
    Rule,
    Setup,
    Sight,
    wherry_agent_adapter,
)
from wherry_plugins.panes.api import State

__all__ = ["Adapter", "Launch", "News", "Rule", "Setup", "Sight", "State", "wherry_agent_adapter"]
