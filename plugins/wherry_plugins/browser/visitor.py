"""One agent's part of the browser: its own cookies, gate and pages."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

import trio

from wherry.api import Context
from wherry_plugins.browser.addresses import Site
from wherry_plugins.browser.devtools import Data, Declined, DevTools
from wherry_plugins.browser.gate import Gate
from wherry_plugins.browser.permits import Permits, Standing
from wherry_plugins.browser.records import Seat
from wherry_plugins.browser.secrecy import Secrets

if TYPE_CHECKING:
    from wherry_plugins.browser.page import Page

MOST_PAGES = 8


class Visitor:
    """It outlasts the browser's process, so that a sign-in does too."""

    def __init__(self, context: Context, permits: Permits, seat: Seat) -> None:
        self.context, self.permits, self.seat = context, permits, seat
        self.gate = Gate(context, permits, seat)
        self.secrets = Secrets()
        self.pages: list[Page] = []
        """The one that it used last is last."""
        self.loss = ""
        """Why it last lost a page that it had not closed."""
        self.partition: str | None = None
        """The id of its browser context."""
        self._serving = trio.CancelScope()
        self._cookies: list[Data] = []

    async def enter(self, devtools: DevTools, nursery: trio.Nursery) -> None:
        """Make its partition. The gate lasts as long as `nursery`, or until `leave`."""

        async def serve(task_status: trio.TaskStatus[str]) -> None:
            with trio.CancelScope() as self._serving:
                await self.gate.serve(task_status)

        self._serving.cancel()
        proxy = {"proxyServer": await nursery.start(serve), "proxyBypassList": "<-loopback>"}
        made = await devtools.send(None, "Target.createBrowserContext", **proxy)
        inside = {"browserContextId": made["browserContextId"]}
        await devtools.send(None, "Browser.setDownloadBehavior", behavior="deny", **inside)
        for cookie in self._cookies:  # one by one, since one that has expired would fail the lot
            lasting = {"expires": cookie["expires"]} if cookie["expires"] > 0 else {}
            kept = {name: value for name, value in cookie.items() if name != "expires"}
            with suppress(Declined):
                await devtools.send(None, "Storage.setCookies", cookies=[kept | lasting], **inside)
        self.partition = made["browserContextId"]

    def leave(self, devtools: DevTools) -> None:
        if self.partition:
            devtools.post(None, "Target.disposeBrowserContext", browserContextId=self.partition)
        self.partition = None
        self._serving.cancel()

    async def note_cookies(self, devtools: DevTools) -> None:
        """Call it before showing anything that a page wrote."""
        if self.partition is None:
            raise Declined("the browser has stopped. Open the page again.")
        found = await devtools.send(None, "Storage.getCookies", browserContextId=self.partition)
        self._cookies = found["cookies"]
        for cookie in self._cookies:
            self.secrets.note_cookie(cookie["name"], cookie["value"])

    async def is_dev_server(self, site: Site | None) -> bool:
        """One that has just crashed still counts, since its console is wanted most then."""
        if site is None:
            return False
        standing = (await self.permits.judge(self.seat, site)).standing
        if site in self.gate.elsewhere and not self.permits.is_listed(self.seat, site):
            return False  # a page may hold what someone else served there
        return standing in (Standing.DEV_SERVER, Standing.SILENT)
