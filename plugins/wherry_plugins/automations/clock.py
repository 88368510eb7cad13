"""The time of day, which can jump, and the time awake, which cannot."""

import math
import time

import trio

LOOK_SECONDS = 30.0
"""Timers stand still while the machine sleeps, so a long wait keeps looking at the clock."""


class Clock:
    def now(self) -> float:
        return time.time()

    def awake(self) -> float:
        """The same for every process, until a reboot."""
        return time.monotonic()

    async def sleep_until(self, moment: float) -> None:
        """It also returns when the clock has been set back."""
        if moment == math.inf:
            await trio.sleep_forever()
        last = -math.inf
        while last < (last := self.now()) < moment:  # noqa: ASYNC110 - no event tells of a jump
            await trio.sleep(min(moment - last, LOOK_SECONDS))
