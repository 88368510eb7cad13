"""Tells the engine that the person is here, and shows them what ran while they were not."""

from __future__ import annotations

import time
from contextlib import suppress
from typing import TYPE_CHECKING

from wherry.errors import WherryError

if TYPE_CHECKING:
    from wherry_plugins.tui.app import App

EVERY_SECONDS = 15


class Presence:
    def __init__(self, app: App) -> None:
        self._app, self._told_at = app, 0.0

    def note(self) -> None:
        """By the time of day, so that the first key after the machine has slept always counts."""
        app, now = self._app, time.time()
        if abs(now - self._told_at) > EVERY_SECONDS and app.is_launched and not app.link.trouble:
            self._told_at = now
            app.loop.spawn(self._tell)

    def _tell(self) -> None:
        with suppress(WherryError):  # that plugin may be off
            if news := self._app.link.call("automation.seen"):
                self._app.tell(
                    f"{news}\n/results has the inbox.", "While you were away", may_interrupt=False
                )
