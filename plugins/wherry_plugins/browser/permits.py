"""Where each agent may go: dev servers as they are now, and what the person has allowed."""

import enum
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

import trio

from wherry.api import PERSON, Call, Context, Origin, WherryError
from wherry_plugins.browser.addresses import Site
from wherry_plugins.browser.listeners import Listener, Listeners
from wherry_plugins.browser.records import BrowserChanged, Seat
from wherry_plugins.panes.api import Panes
from wherry_plugins.projects.api import Projects

SCHEMA = """
CREATE TABLE permits (
    project BLOB, owner TEXT, host TEXT, port INTEGER, since REAL NOT NULL,
    PRIMARY KEY (project, owner, host, port)
)"""
EVERYONE = ""
"""The owner of what the person has listed for a whole project."""


class Standing(enum.Enum):
    DEV_SERVER = enum.auto()
    APPROVED = enum.auto()
    """For loading. Script and requests still ask."""
    UNAPPROVED = enum.auto()
    SILENT = enum.auto()
    """A loopback port on which nothing listens."""
    WHERRY = enum.auto()


class Ruling(NamedTuple):
    standing: Standing
    addresses: tuple[str, ...] = ()
    """Of a loopback port: where to connect, to reach the very process that was judged."""

    @property
    def may_load(self) -> bool:
        return self.standing in (Standing.DEV_SERVER, Standing.APPROVED)


class Permits:
    def __init__(self, context: Context, given: dict[tuple[Seat, Site], float]) -> None:
        self.given = given
        """With the time of each."""
        self._context = context
        self._listeners = Listeners()
        self._looking = trio.CapacityLimiter(1)

    @classmethod
    async def load(cls, context: Context) -> Self:
        rows = await context.store.execute("SELECT * FROM permits ORDER BY since")
        given = {
            (Seat(Path(os.fsdecode(project)), owner), Site(host, port)): since
            for project, owner, host, port, since in rows
        }
        return cls(context, given)

    async def give(self, seat: Seat, site: Site) -> None:
        row = (os.fsencode(seat.project), seat.owner, *site, now := time.time())
        await self._context.store.execute("REPLACE INTO permits VALUES (?, ?, ?, ?, ?)", *row)
        self.given[seat, site] = now
        self._context.bus.publish(BrowserChanged())

    async def take(self, seat: Seat, site: Site) -> None:
        self.given.pop((seat, site), None)
        await self._context.store.execute(
            "DELETE FROM permits WHERE (project, owner, host, port) = (?, ?, ?, ?)",
            *(os.fsencode(seat.project), seat.owner, *site),
        )
        self._context.bus.publish(BrowserChanged())

    def is_listed(self, seat: Seat, site: Site) -> bool:
        return (Seat(seat.project, EVERYONE), site) in self.given

    async def judge(self, seat: Seat, site: Site) -> Ruling:
        is_listed, is_approved = self.is_listed(seat, site), (seat, site) in self.given
        if not site.is_loopback:
            return Ruling(Standing.APPROVED if is_listed or is_approved else Standing.UNAPPROVED)
        found = await self.listeners(site.port)
        addresses = tuple(each.address for each in found)
        if any(each.is_wherry for each in found):
            return Ruling(Standing.WHERRY)
        if is_listed:  # a container's port can answer with no process to show for it
            return Ruling(Standing.DEV_SERVER, addresses or ("127.0.0.1", "::1"))
        if not found:
            return Ruling(Standing.SILENT)
        if all([await self._is_of(seat.project, each) for each in found]):
            return Ruling(Standing.DEV_SERVER, addresses)
        return Ruling(Standing.APPROVED if is_approved else Standing.UNAPPROVED, addresses)

    async def listeners(self, port: int) -> list[Listener]:
        look, keeper = self._listeners.on, self._context.callers.keeper
        return await trio.to_thread.run_sync(look, port, keeper, limiter=self._looking)

    async def _is_of(self, project: Path, listener: Listener) -> bool:
        context = self._context
        panes = (pane for pane in context.get(Panes) if pane.project == project)
        if listener.mark and any(context.callers.mark(pane.id) == listener.mark for pane in panes):
            return True
        if listener.folder:
            with suppress(WherryError):  # it is gone, or is wherry's own
                call = Call(context, PERSON, Origin(listener.folder))
                return (await context.get(Projects).locate(call)).project.root == project
        return False
