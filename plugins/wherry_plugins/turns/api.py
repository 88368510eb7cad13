"""Turns for other plugins: `context.get(Turns)`."""

from wherry_plugins.turns.records import Status, Turn, TurnChanged
from wherry_plugins.turns.service import Turns

__all__ = ["Status", "Turn", "TurnChanged", "Turns"]
