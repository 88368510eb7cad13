"""Writing a driver: what runs inside a chat pane, and speaks to one kind of agent."""

from wherry_plugins.chat.acp.declaring import acp
from wherry_plugins.chat.model import Answer, Facts, Item, Kind, Status
from wherry_plugins.chat.program.child import Child
from wherry_plugins.chat.program.driver import Driver, Spec
from wherry_plugins.chat.program.talk import Talk

__all__ = ["Answer", "Child", "Driver", "Facts", "Item", "Kind", "Spec", "Status", "Talk", "acp"]
