"""Panes for other plugins: `context.get(Panes)`, hooks, and parts to build operations from."""

from wherry_plugins.panes.autonomy import check_count, check_room, depth_of_child, has_prompts
from wherry_plugins.panes.destructive import refuse_destructive
from wherry_plugins.panes.environment import login_environment
from wherry_plugins.panes.hooks import (
    AgentOptions,
    Command,
    Launcher,
    Prompter,
    Resume,
    ShellAdjuster,
    Starter,
    wherry_pane_card,
    wherry_pane_launcher,
    wherry_pane_prompter,
    wherry_pane_shell,
)
from wherry_plugins.panes.named import worktree_order
from wherry_plugins.panes.naming import PORTS_EACH
from wherry_plugins.panes.opening import (
    OPENING,
    opening_target,
    pane_environment,
    show_opened,
    start_pane,
)
from wherry_plugins.panes.operations import DISTURBING
from wherry_plugins.panes.records import (
    Card,
    Closed,
    Kind,
    Pane,
    PaneChanged,
    PaneClosed,
    Profile,
    State,
)
from wherry_plugins.panes.request import Open
from wherry_plugins.panes.service import Panes
from wherry_plugins.panes.targets import (
    OnePane,
    PaneWord,
    callers_name,
    own_place,
    project_reach,
    the_callers_project,
    the_pane,
    visible,
)
from wherry_plugins.panes.terms import added_dir, like

__all__ = [
    "DISTURBING",
    "OPENING",
    "PORTS_EACH",
    "AgentOptions",
    "Card",
    "Closed",
    "Command",
    "Kind",
    "Launcher",
    "OnePane",
    "Open",
    "Pane",
    "PaneChanged",
    "PaneClosed",
    "PaneWord",
    "Panes",
    "Profile",
    "Prompter",
    "Resume",
    "ShellAdjuster",
    "Starter",
    "State",
    "added_dir",
    "callers_name",
    "check_count",
    "check_room",
    "depth_of_child",
    "has_prompts",
    "like",
    "login_environment",
    "opening_target",
    "own_place",
    "pane_environment",
    "project_reach",
    "refuse_destructive",
    "show_opened",
    "start_pane",
    "the_callers_project",
    "the_pane",
    "visible",
    "wherry_pane_card",
    "wherry_pane_launcher",
    "wherry_pane_prompter",
    "wherry_pane_shell",
    "worktree_order",
]
