"""Terminals for other plugins: `context.get(Terminals)`."""

from wherry_plugins.terminals.protocol import MOST_CELLS
from wherry_plugins.terminals.records import (
    KEEP_RUNNING,
    Absence,
    Bell,
    CommandFinished,
    Inheritance,
    Look,
    Size,
    Status,
    Terminal,
    TerminalChanged,
)
from wherry_plugins.terminals.service import VIEWER, Terminals

__all__ = [
    "KEEP_RUNNING",
    "MOST_CELLS",
    "VIEWER",
    "Absence",
    "Bell",
    "CommandFinished",
    "Inheritance",
    "Look",
    "Size",
    "Status",
    "Terminal",
    "TerminalChanged",
    "Terminals",
]
