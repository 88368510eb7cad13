"""What the engine holds for each built-in agent: its mode, its model and its conversation."""

import enum
import json
from typing import Self

import attrs

from wherry.api import Context, decode, encode
from wherry_plugins.builtin.endpoints import Link
from wherry_plugins.panes.api import Panes, Profile

NAME = "wherry"
LAST_CHOICE = ""
SCHEMA = """
CREATE TABLE seats (pane TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE roles (conversation TEXT PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE links (name TEXT PRIMARY KEY, record TEXT NOT NULL)"""


class Mode(enum.StrEnum):
    """From the tightest to the loosest."""

    PLAN = "plan"
    ASK = "ask"
    EDITS = "edits"
    AUTONOMOUS = "autonomous"


@attrs.frozen
class Role:
    """A named agent."""

    name: str
    prompt: str
    description: str = ""
    model: str | None = None
    tools: tuple[str, ...] | None = None
    """Patterns for the only ones that it has."""


@attrs.frozen
class Seat:
    mode: Mode
    conversation: str
    link: Link | None
    role: Role | None = None


class Seats:
    def __init__(self, context: Context, by_pane: dict[str, Seat], has_had_a_model: bool) -> None:
        self.by_pane, self.has_had_a_model = by_pane, has_had_a_model
        self._context = context

    @classmethod
    async def load(cls, context: Context) -> Self:
        rows = await context.store.execute("SELECT pane, record FROM seats")
        by_pane = {pane: decode(json.loads(text), Seat, "a seat") for pane, text in rows}
        return cls(
            context, by_pane, bool(await context.store.execute("SELECT 1 FROM links LIMIT 1"))
        )

    def mode_of(self, name: str | None) -> Mode | None:
        """None for any other kind of caller."""
        pane = self._context.get(Panes).get(name or "")
        if pane is None or pane.agent != NAME:
            return None
        return self.by_pane[pane.id].mode if pane.id in self.by_pane else Mode.PLAN

    async def save(self, name: str, seat: Seat) -> None:
        """The pane's profile follows its mode, since policy judges other agents' turns by that."""
        panes, row = self._context.get(Panes), (name, json.dumps(encode(seat)))
        profile = Profile.AUTONOMOUS if seat.mode is Mode.AUTONOMOUS else Profile.STANDARD
        if (pane := panes.get(name)) and pane.profile is not profile:
            await panes.save(attrs.evolve(pane, profile=profile))
            panes.refresh(pane)
        await self._context.store.execute("INSERT OR REPLACE INTO seats VALUES (?, ?)", *row)
        self.by_pane[name] = seat
        if seat.role:
            query = "INSERT OR REPLACE INTO roles VALUES (?, ?)"
            await self._context.store.execute(query, seat.conversation, seat.role.name)
        if seat.link:
            await self.remember(seat.conversation, seat.link)

    async def role_in(self, conversation: str) -> str | None:
        query = "SELECT name FROM roles WHERE conversation = ?"
        return next(
            (row[0] for row in await self._context.store.execute(query, conversation)), None
        )

    async def forget_closed(self) -> None:
        for name in [each for each in self.by_pane if not self._context.get(Panes).get(each)]:
            self.by_pane.pop(name, None)
            await self._context.store.execute("DELETE FROM seats WHERE pane = ?", name)

    async def remember(self, name: str, link: Link) -> None:
        """`name` is a conversation, an endpoint's address, a key's mark, or `LAST_CHOICE`."""
        row = (name, json.dumps(encode(link)))
        await self._context.store.execute("INSERT OR REPLACE INTO links VALUES (?, ?)", *row)
        self.has_had_a_model = True

    async def recall(self, name: str) -> Link | None:
        rows = await self._context.store.execute("SELECT record FROM links WHERE name = ?", name)
        return decode(json.loads(rows[0][0]), Link, "a saved endpoint") if rows else None
