"""How a plugin adds its checks to `wherry doctor`."""

import enum
from collections.abc import Awaitable, Callable, Sequence

import attrs

from wherry.api import Call, Context, hookspec


class Health(enum.StrEnum):
    OK = "ok"
    WARNING = "warning"
    """wherry works without it."""
    PROBLEM = "problem"


@attrs.frozen
class Finding:
    name: str
    health: Health
    detail: str
    """What was found. If it is not well, what that costs and how to mend it."""


Check = Callable[[Call], Awaitable[Sequence[Finding]]]
"""Gets the doctor's call, for the folder and environment of whoever asks."""


@hookspec
def wherry_doctor_check(context: Context) -> Check:  # type: ignore[empty-body]
    """Return this plugin's check."""
