"""Accounts for other plugins, and the hook through which an adapter gets them."""

from wherry_plugins.accounts.following import follow_agents
from wherry_plugins.accounts.records import OWN, Account, SignIns, Usage, Window, wherry_sign_ins
from wherry_plugins.accounts.resets import local_time
from wherry_plugins.accounts.service import Accounts
from wherry_plugins.accounts.transcripts import json_object, last_records, number_at, time_of

__all__ = [
    "OWN",
    "Account",
    "Accounts",
    "SignIns",
    "Usage",
    "Window",
    "follow_agents",
    "json_object",
    "last_records",
    "local_time",
    "number_at",
    "time_of",
    "wherry_sign_ins",
]
