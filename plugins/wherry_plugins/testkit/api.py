"""The test kit's public names. Its fixtures are in `wherry_plugins.testkit.fixtures`."""

from wherry_plugins.testkit.engine import Engine
from wherry_plugins.testkit.processes import is_running
from wherry_plugins.testkit.programs import require
from wherry_plugins.testkit.repo import Repo
from wherry_plugins.testkit.sandbox import Sandbox
from wherry_plugins.testkit.screen import Cell
from wherry_plugins.testkit.terminal import UserTerminal
from wherry_plugins.testkit.waiting import eventually

__all__ = [
    "Cell",
    "Engine",
    "Repo",
    "Sandbox",
    "UserTerminal",
    "eventually",
    "is_running",
    "require",
]
