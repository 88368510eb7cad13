"""Holds each built-in agent to its mode. It has no prompts of its own, so policy does it all."""

from fnmatch import fnmatchcase
from pathlib import PurePath
from typing import Any

from wherry.api import LOOSER, Access, Caller, Context, Operation, Refused, Rules, Surface, Verdict
from wherry_plugins.builtin.rules import grant
from wherry_plugins.builtin.seats import Mode, Seats

_HANDS = ("edit", "run", "mcp")
_STOPPING = ("run.stop", "turn.cancel")


def _is_harmless(operation: Operation[Any, Any]) -> bool:
    """What another CLI may do under Standard without a prompt, but for edits and commands."""
    is_free_tool = Surface.MCP in operation.surfaces and operation.access == Access.always(
        Verdict.ALLOW
    )
    return operation.reads or is_free_tool or operation.name in _STOPPING


async def restrict(context: Context, caller: Caller, capability: str) -> Rules:
    mode = context.get(Seats).mode_of(caller.id)
    if mode in (None, Mode.AUTONOMOUS):
        return {}
    operations = [each for each in context.operations() if each.capability == capability]
    if operations and all(map(_is_harmless, operations)):
        return {}
    if mode is Mode.PLAN:
        raise Refused(
            f"you are in plan mode, which changes nothing, so {capability} is refused."
            " Give the person your plan. They can change the mode with /mode."
        )
    if capability in _HANDS:  # these ask by themselves, unless the jail or the mode says not to
        return {}
    saved = {
        **context.settings[context.settings.find("autonomy.actions")[0]],
        **await grant(context, caller),
    }
    return {
        each: Verdict.ASK
        for each in (capability, LOOSER)
        if not any(fnmatchcase(each, pattern) for pattern in saved)
    }


def has_free_hand(seats: Seats, caller: Caller, path: str | None) -> bool:
    """Hidden files hold permission rules, hooks and what else gets commands run."""
    is_plain = path is not None and not any(part[0] == "." for part in PurePath(path).parts)
    mode = seats.mode_of(caller.id)
    return mode is Mode.AUTONOMOUS or (mode is Mode.EDITS and is_plain)
