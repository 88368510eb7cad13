"""Letting an agent edit or run without asking."""

from collections.abc import Callable

from wherry.api import Call, Caller, Context, Reach, hookspec

FreeHand = Callable[[Caller, str | None], bool]
"""Given an agent, and the path in its checkout that it would edit, or None for a command."""


@hookspec
def wherry_free_hand(context: Context) -> FreeHand:  # type: ignore[empty-body]
    """Return what says that the person has let an agent do this unasked. Rules still apply."""


def reach_for(call: Call, path: str | None) -> Reach:
    is_free = any(each(call.caller, path) for each in call.context.extensions(wherry_free_hand))
    return Reach.OWN if is_free else Reach.PEER
