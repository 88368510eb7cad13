"""Starting the engine again, from outside every pane and with the host's own environment."""

import logging
import os
import subprocess
from collections.abc import Callable

from wherry_plugins.terminals.host.loop import Loop, Timer

log = logging.getLogger(__name__)

RETRY_SECONDS = (0.0, 0.0, 0.0, 0.5, 2.0, 10.0)
HEALTHY_SECONDS = 5.0
"""An engine that ran this long earns back the retries."""
MOST_ENGINES = 3
"""Alive at once. The engine's lock lets only one stay, so more would be waste."""


class Reviver:
    def __init__(self, loop: Loop, address: str, given_up: Callable[[], None]) -> None:
        self.command: list[str] = []
        """The latest engine's, so that an upgrade holds."""
        self.engines: dict[int, subprocess.Popen[bytes]] = {}
        """Those started here that have not been waited for."""
        self._loop, self._address, self._given_up = loop, address, given_up
        self._failures = 0
        self._connected: float | None = None
        self._timer = Timer(loop, self.start)

    def start(self) -> None:
        self._timer.cancel()
        # Without the socket, the person has deleted wherry's folders: do not make them again.
        if not (self.command and os.path.exists(self._address)):
            self._given_up()
        elif len(self.engines) < MOST_ENGINES:
            try:
                engine = subprocess.Popen(self.command, start_new_session=True)
                self.engines[engine.pid] = engine
            except OSError as error:
                log.error("cannot start the engine: %s", error)
                self._given_up()

    def connected(self) -> None:
        self._timer.cancel()
        self._connected = self._loop.now

    def failed(self) -> None:
        if self._timer.due is not None:
            return
        if self._connected and self._loop.now - self._connected > HEALTHY_SECONDS:
            self._failures = 0
        self._connected = None
        if self._failures < len(RETRY_SECONDS):
            self._timer.within(RETRY_SECONDS[self._failures])
            self._failures += 1
        else:
            log.error("the engine keeps failing, so it is left for the next command to start")
            self._given_up()
