"""Panes for other plugins: `context.get(Panes)`, two hooks, and targets for operations."""

from wherry_plugins.panes.environment import login_environment
from wherry_plugins.panes.hooks import (
    AgentOptions,
    Command,
    Launcher,
    Starter,
    wherry_pane_card,
    wherry_pane_launcher,
)
from wherry_plugins.panes.records import Card, Closed, Kind, Pane, PaneChanged, PaneClosed, State
from wherry_plugins.panes.service import Panes
from wherry_plugins.panes.targets import OnePane, the_pane

__all__ = [
    "AgentOptions",
    "Card",
    "Closed",
    "Command",
    "Kind",
    "Launcher",
    "OnePane",
    "Pane",
    "PaneChanged",
    "PaneClosed",
    "Panes",
    "Starter",
    "State",
    "login_environment",
    "the_pane",
    "wherry_pane_card",
    "wherry_pane_launcher",
]
