"""Everything that a plugin may import from the kernel while it runs in the engine."""

from wherry.codec import decode, encode
from wherry.core.approvals import Approval, ApprovalChanged
from wherry.core.approvals import Status as ApprovalStatus
from wherry.core.bus import Bus, Event, Resync
from wherry.core.callers import PERSON, Caller, CallerRetired, Callers, Credentials, Role
from wherry.core.folders import Folders
from wherry.core.key import Vault
from wherry.core.lines import JsonLines
from wherry.core.operation import (
    Arg,
    Call,
    Nothing,
    Offer,
    Operation,
    Origin,
    Shape,
    Stream,
    Surface,
    operation,
)
from wherry.core.plugin import (
    Context,
    Plugin,
    PluginChanged,
    PluginState,
    PluginStatus,
    hookimpl,
    hookspec,
)
from wherry.core.policy import (
    LOOSER,
    LOOSER_ACCESS,
    UNGOVERNED,
    Access,
    Limit,
    Preset,
    Reach,
    Rules,
    Target,
    Verdict,
    decide,
)
from wherry.core.settings import Setting, Settings, SettingsChanged, read_toml
from wherry.core.store import Store
from wherry.engine.builtin import OPERATIONS as KERNEL_OPERATIONS
from wherry.engine.catalogue import describe
from wherry.errors import BadInput, Failed, Refused, Waiting, WherryError
from wherry.runtime import make_private, write_private
from wherry.text import table

__all__ = [
    "KERNEL_OPERATIONS",
    "LOOSER",
    "LOOSER_ACCESS",
    "PERSON",
    "UNGOVERNED",
    "Access",
    "Approval",
    "ApprovalChanged",
    "ApprovalStatus",
    "Arg",
    "BadInput",
    "Bus",
    "Call",
    "Caller",
    "CallerRetired",
    "Callers",
    "Context",
    "Credentials",
    "Event",
    "Failed",
    "Folders",
    "JsonLines",
    "Limit",
    "Nothing",
    "Offer",
    "Operation",
    "Origin",
    "Plugin",
    "PluginChanged",
    "PluginState",
    "PluginStatus",
    "Preset",
    "Reach",
    "Refused",
    "Resync",
    "Role",
    "Rules",
    "Setting",
    "Settings",
    "SettingsChanged",
    "Shape",
    "Store",
    "Stream",
    "Surface",
    "Target",
    "Vault",
    "Verdict",
    "Waiting",
    "WherryError",
    "decide",
    "decode",
    "describe",
    "encode",
    "hookimpl",
    "hookspec",
    "make_private",
    "operation",
    "read_toml",
    "table",
    "write_private",
]
