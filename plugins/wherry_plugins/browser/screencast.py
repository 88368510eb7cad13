"""A page's pictures, which the browser makes only while someone waits for one."""

from collections.abc import Awaitable, Callable

import trio

from wherry_plugins.browser.devtools import Data
from wherry_plugins.browser.records import Frame

MOST_UNWANTED = 3
"""After this many that nobody was ready for, it pauses. Starting again gives a fresh one."""


class Screencast:
    def __init__(self, post: Callable[..., None]) -> None:
        self.watchers = 0
        self._post = post
        self._latest: Frame | None = None
        self._unwanted = 0
        self._is_on = self._has_ended = False
        self._waiting = trio.lowlevel.ParkingLot()

    async def watch(self, emit: Callable[[Frame], Awaitable[None]], rate: float) -> None:
        """Until the page closes. A slow watcher skips to the latest picture."""
        self.watchers += 1
        shown = None
        try:
            while not self._has_ended:
                self._switch(on=True)
                if self._latest is None or self._latest is shown:
                    await self._waiting.park()
                    continue
                shown, self._unwanted = self._latest, 0
                await emit(shown)
                await trio.sleep(1 / rate)
        finally:
            self.watchers -= 1
            if not self.watchers:
                self._switch(on=False)
                self._latest = None

    def take(self, data: Data) -> None:
        self._post("Page.screencastFrameAck", sessionId=data["sessionId"])
        if not self.watchers:
            return
        size = (round(data["metadata"][side]) for side in ("deviceWidth", "deviceHeight"))
        self._latest = Frame(data["data"], *size)
        self._unwanted += 1
        if not self._waiting.unpark_all() and self._unwanted >= MOST_UNWANTED:
            self._switch(on=False)

    def end(self) -> None:
        self._has_ended = True
        self._waiting.unpark_all()

    def _switch(self, *, on: bool) -> None:
        if on and not self._is_on:
            self._post("Page.startScreencast", format="jpeg", quality=75)
        elif self._is_on and not on:
            self._post("Page.stopScreencast")
        self._is_on = on
