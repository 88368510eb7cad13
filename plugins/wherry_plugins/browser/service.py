"""The browser as a whole: started on demand, and stopped when unused."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

import trio

from wherry.api import PERSON, Context, Refused
from wherry_plugins.browser.addresses import Site
from wherry_plugins.browser.permits import EVERYONE, Permits
from wherry_plugins.browser.records import IDLE_SECONDS, BrowserChanged, Seat
from wherry_plugins.panes.api import PaneClosed

if TYPE_CHECKING:
    from wherry_plugins.browser.chromium import Chromium
    from wherry_plugins.browser.page import Page
    from wherry_plugins.browser.visitor import Visitor

EMPTY_SECONDS = 30.0
"""How long it runs on with no pages."""


class Browser:
    def __init__(self, context: Context, permits: Permits) -> None:
        self.permits = permits
        self.visitors: dict[Seat, Visitor] = {}
        self._context = context
        self._chromium: Chromium | None = None
        self._numbers = itertools.count(1)
        self._opening = trio.Lock()
        self._used = time.monotonic()

    def pages(self) -> Iterator[Page]:
        return (page for visitor in list(self.visitors.values()) for page in list(visitor.pages))

    def touch(self) -> None:
        self._used = time.monotonic()

    async def new_page(self, seat: Seat) -> Page:
        from wherry_plugins.browser.chromium import Chromium
        from wherry_plugins.browser.visitor import MOST_PAGES, Visitor

        async with self._opening:
            self.touch()
            if seat not in self.visitors:
                self.visitors[seat] = Visitor(self._context, self.permits, seat)
            visitor = self.visitors[seat]
            if len(visitor.pages) >= MOST_PAGES:
                raise Refused(f"you have {MOST_PAGES} pages open, which is the limit. Close one.")
            if self._chromium is None or self._chromium.has_ended:
                self._chromium = Chromium(self._context, self.visitors, self._numbers)
                await self._chromium.start()
                self._context.nursery.start_soon(self._stop_when_unused, self._chromium)
            return await self._chromium.new_page(visitor)

    async def _stop_when_unused(self, chromium: Chromium) -> None:
        with self._context.bus.subscribe(BrowserChanged) as changes:
            while not chromium.has_ended:
                pages, longest = list(self.pages()), self._context.settings[IDLE_SECONDS]
                is_busy = any(each.screencast.watchers or each.acting.locked() for each in pages)
                if is_busy or self._opening.locked():
                    self.touch()
                longest = longest if pages else min(longest, EMPTY_SECONDS)
                if (left := self._used + longest - time.monotonic()) <= 0:
                    chromium.stop("The browser stopped, since nobody was using it.")
                    return
                with trio.move_on_after(left):
                    await anext(changes)

    async def revoke(self, seat: Seat, site: Site) -> None:
        """At once: connections to it are cut, and pages of it are closed."""
        await self.permits.take(seat, site)
        for visitor in list(self.visitors.values()):
            if visitor.seat.project != seat.project:
                continue
            if not (await self.permits.judge(visitor.seat, site)).may_load:
                visitor.gate.cut(site)
                for page in [each for each in visitor.pages if each.site == site]:
                    page.forget(f"The person revoked {site}, which closed page {page.id}.")
                    page.close()

    async def follow_panes(self) -> None:
        """An agent's pages, cookies and approvals end with its pane."""

        def is_gone(seat: Seat) -> bool:
            is_agents = seat.owner not in (EVERYONE, PERSON.id)
            return is_agents and self._context.callers.agent(seat.owner) is None

        with self._context.bus.subscribe(PaneClosed) as closings:
            while True:
                async with self._opening:
                    for visitor in map(self.visitors.pop, list(filter(is_gone, self.visitors))):
                        for page in list(visitor.pages):
                            page.close()
                        if self._chromium:
                            visitor.leave(self._chromium.devtools)
                for seat, site in list(self.permits.given):
                    if is_gone(seat):
                        await self.permits.take(seat, site)
                await anext(closings)
