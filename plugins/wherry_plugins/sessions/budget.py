"""The daily spending cap.

It is a plugin of its own that requires nothing, since agents can do nothing at all while a plugin
that restricts them is down.
"""

import attrs

from wherry.api import (
    Access,
    Call,
    Caller,
    Context,
    Nothing,
    Plugin,
    Refused,
    Rules,
    Setting,
    Verdict,
    hookimpl,
    operation,
)
from wherry_plugins.sessions.meter import Meter

SPENDING = frozenset({"pane.open", "pane.fork", "pane.send", "agent.spawn"})


def _check(dollars: float) -> None:
    if dollars < 0:
        raise ValueError(f"expected dollars, or 0 for no cap, not {dollars:g}")


BUDGET = Setting(
    "autonomy.daily_budget",
    float,
    0.0,
    "Dollars that the fleet may spend in a day before agents stop giving out work. 0 is no cap.",
    _check,
)


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(
        summary="Caps what the fleet spends in a day.",
        operations=[show_budget],
        settings=[BUDGET],
        restrict=_restrict,
    )


@attrs.frozen
class Standing:
    spent: float
    budget: float | None
    unknown: tuple[str, ...]
    """Panes whose cost is not known, and so not counted."""


def _in_words(today: Standing) -> str:
    cap = f", of a budget of {dollars(today.budget)} ({BUDGET.key})" if today.budget else ""
    unknown = f" The cost of {', '.join(today.unknown)} is unknown, and is not counted."
    return f"agents have spent {dollars(today.spent)} today{cap}.{unknown * bool(today.unknown)}"


def dollars(amount: float) -> str:
    return f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"


async def _standing(context: Context) -> Standing:
    today = await context.get(Meter).today()
    return Standing(today.cost, context.settings[BUDGET] or None, today.unknown)


@operation(
    "budget.show",
    access=Access.always(Verdict.ALLOW),
    show=lambda today: f"Your {_in_words(today)}",
    reads=True,
)
async def show_budget(call: Call, request: Nothing) -> Standing:
    """Say what the fleet has spent today, and whose cost is unknown."""
    return await _standing(call.context)


async def _restrict(context: Context, caller: Caller, capability: str) -> Rules:
    if capability in SPENDING and (budget := context.settings[BUDGET]):
        today = await _standing(context)
        if today.spent >= budget:
            raise Refused(f"{_in_words(today)} Ask the person to raise it.")
    return {}
