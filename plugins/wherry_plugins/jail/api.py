"""Running a command in the jail: `context.find(Jail)`."""

from wherry_plugins.jail.cell import Cell, environment
from wherry_plugins.jail.service import Jail, Unavailable

__all__ = ["Cell", "Jail", "Unavailable", "environment"]
