"""Waiting for a condition, with a deadline."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Generous, since only a failing test waits this long and a loaded machine is slow.
PATIENCE = 30.0


def eventually(
    predicate: Callable[[], T | None],
    what: str,
    timeout: float = PATIENCE,
    *,
    show: Callable[[], str] = str,
) -> T:
    """The first true result of `predicate`. Past the deadline, fail with `what` and `show()`."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (result := predicate()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout:g} seconds for {what}\n{show()}".rstrip())
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return result
