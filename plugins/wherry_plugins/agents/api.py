"""The adapter API, which docs/adapters.md walks through, and agents for other plugins."""

from wherry_plugins.agents.adapter import (
    Adapter,
    Chat,
    Ending,
    Honours,
    Keys,
    Launch,
    McpServer,
    News,
    Setup,
    Step,
    Write,
    wherry_agent_adapter,
    wherry_agent_chat,
    wherry_agent_launch,
)
from wherry_plugins.agents.control import interrupt
from wherry_plugins.agents.events import (
    added_context,
    describe_tool,
    exact_request,
    read_event,
    text_at,
)
from wherry_plugins.agents.exchange import Exchange
from wherry_plugins.agents.finding import Finder
from wherry_plugins.agents.memory import AgentSpoke, Known, Request
from wherry_plugins.agents.moments import Listener, Moment, Phase, wherry_agent_listener
from wherry_plugins.agents.screens import Rule, Sight
from wherry_plugins.agents.service import Agents, Observation
from wherry_plugins.panes.api import Resume, State

__all__ = [
    "Adapter",
    "AgentSpoke",
    "Agents",
    "Chat",
    "Ending",
    "Exchange",
    "Finder",
    "Honours",
    "Keys",
    "Known",
    "Launch",
    "Listener",
    "McpServer",
    "Moment",
    "News",
    "Observation",
    "Phase",
    "Request",
    "Resume",
    "Rule",
    "Setup",
    "Sight",
    "State",
    "Step",
    "Write",
    "added_context",
    "describe_tool",
    "exact_request",
    "interrupt",
    "read_event",
    "text_at",
    "wherry_agent_adapter",
    "wherry_agent_chat",
    "wherry_agent_launch",
    "wherry_agent_listener",
]
