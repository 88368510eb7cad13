"""Turns for other plugins: `context.get(Turns)`, and parts to start teammates from."""

from wherry_plugins.turns.overseeing import Collector, wherry_task_collector
from wherry_plugins.turns.records import Status, Turn, TurnChanged, cleaned, defused
from wherry_plugins.turns.service import Turns
from wherry_plugins.turns.stopping import Stopper, wherry_fleet_stopper
from wherry_plugins.turns.teammates import (
    SPAWNING,
    Spawn,
    hear_from,
    start_teammate,
    teammate_target,
)
from wherry_plugins.turns.waiting import Deadline, Patience

__all__ = [
    "SPAWNING",
    "Collector",
    "Deadline",
    "Patience",
    "Spawn",
    "Status",
    "Stopper",
    "Turn",
    "TurnChanged",
    "Turns",
    "cleaned",
    "defused",
    "hear_from",
    "start_teammate",
    "teammate_target",
    "wherry_fleet_stopper",
    "wherry_task_collector",
]
