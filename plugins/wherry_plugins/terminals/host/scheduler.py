"""Whose output is read next. Typing comes first, floods take turns, and trickles are batched."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wherry_plugins.terminals.host.loop import Loop, Timer

if TYPE_CHECKING:
    from wherry_plugins.terminals.host.terminal import Terminal

TURN_BYTES = 1 << 16
"""Read between two looks at the keyboard: about half a millisecond of work."""
TYPING_TURN_BYTES = 1
"""That is, one read."""
TYPING_SECONDS = 0.5
BATCH_SECONDS = 0.05
"""A hidden terminal that trickles, like a spinner, is read this often, and not at every write."""
TRICKLE_BYTES = 2048
"""In one batch. Well under what a PTY holds, so that batching never blocks the writer."""


class Pace:
    """What the scheduler remembers about one terminal."""

    def __init__(self) -> None:
        self.served = 0.0
        self.typed = 0.0
        self.prompt_until = 0.0
        """Until then its output is read at once: it was written to, or it was busy."""
        self.window_start = 0.0
        self.window_bytes = 0


class Scheduler:
    pace = Pace

    def __init__(self, loop: Loop) -> None:
        self.ready: list[Terminal] = []
        """Filled by each poll. Whoever is not served is simply reported by the next one."""
        self.input_at = 0.0
        """When the person last used any frontend, or 0 if they have not yet."""
        self.started_at = loop.now
        self._loop = loop
        self._typed = 0.0
        self._parked: set[Terminal] = set()
        self._batch = Timer(loop, self._read_parked)

    def typed_into(self, terminal: Terminal) -> None:
        self.input_at = self._typed = terminal.pace.typed = self._loop.now

    def someone_types(self) -> bool:
        return self._loop.now - self._typed < TYPING_SECONDS

    def expect_answer(self, terminal: Terminal) -> None:
        terminal.pace.prompt_until = self._loop.now + TYPING_SECONDS
        if terminal in self._parked:
            self._unpark(terminal)

    def serve(self) -> None:
        ready, self.ready = self.ready, []
        now, budget = self._loop.now, TURN_BYTES
        if len(ready) > 1:
            ready.sort(key=lambda terminal: terminal.pace.served)
        if now - self._typed < TYPING_SECONDS:
            budget = TYPING_TURN_BYTES
            for terminal in [each for each in ready if now - each.pace.typed < TYPING_SECONDS]:
                ready.remove(terminal)
                terminal.pump()
        for terminal in ready:
            size = terminal.pump()
            self._account(terminal, size, now)
            if (budget := budget - size) <= 0:
                break

    def _account(self, terminal: Terminal, size: int, now: float) -> None:
        pace = terminal.pace
        pace.served = now
        if now - pace.window_start > BATCH_SECONDS:
            pace.window_start, pace.window_bytes = now, size
            return
        pace.window_bytes += size
        if pace.window_bytes >= TRICKLE_BYTES:
            pace.prompt_until = now + TYPING_SECONDS
        elif size and now > pace.prompt_until and not terminal.viewers:
            terminal.port.listen(False)
            self._parked.add(terminal)
            self._batch.within(BATCH_SECONDS)

    def _read_parked(self) -> None:
        for terminal in list(self._parked):
            size = terminal.pump()
            if size >= TRICKLE_BYTES:
                self.expect_answer(terminal)
            elif not size:
                self._unpark(terminal)
        if self._parked:
            self._batch.within(BATCH_SECONDS)

    def _unpark(self, terminal: Terminal) -> None:
        self._parked.discard(terminal)
        terminal.port.listen(True)
