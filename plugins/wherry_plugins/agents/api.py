"""The adapter API, which docs/adapters.md walks through, and agents for other plugins."""

from wherry_plugins.agents.adapter import (
    Adapter,
    Ending,
    Keys,
    Launch,
    McpServer,
    News,
    Setup,
    Step,
    wherry_agent_adapter,
    wherry_agent_launch,
)
from wherry_plugins.agents.control import interrupt
from wherry_plugins.agents.events import describe_tool, exact_request, read_event, text_at
from wherry_plugins.agents.exchange import Exchange
from wherry_plugins.agents.finding import Finder
from wherry_plugins.agents.memory import AgentSpoke, Known, Request
from wherry_plugins.agents.screens import Rule, Sight
from wherry_plugins.agents.service import Agents, Observation
from wherry_plugins.panes.api import Resume, State

__all__ = [
    "Adapter",
    "AgentSpoke",
    "Agents",
    "Ending",
    "Exchange",
    "Finder",
    "Keys",
    "Known",
    "Launch",
    "McpServer",
    "News",
    "Observation",
    "Request",
    "Resume",
    "Rule",
    "Setup",
    "Sight",
    "State",
    "Step",
    "describe_tool",
    "exact_request",
    "interrupt",
    "read_event",
    "text_at",
    "wherry_agent_adapter",
    "wherry_agent_launch",
]
