"""Who is calling: the person, an agent, or a stranger."""

import enum
import hashlib
import os
import secrets
from typing import Self

import attrs

from wherry.core.bus import Bus, Event
from wherry.core.store import Store
from wherry.lineage import Lineage, Mark, new_mark

SCHEMA = """
CREATE TABLE members (
    id TEXT PRIMARY KEY, parent TEXT, scope BLOB,
    mark INTEGER NOT NULL, is_agent INTEGER NOT NULL, token_hash TEXT NOT NULL
)"""


class Role(enum.StrEnum):
    PERSON = "person"
    AGENT = "agent"
    STRANGER = "stranger"


@attrs.frozen
class Caller:
    role: Role
    id: str
    parent: str | None = None
    """The agent that started this one."""
    scope: str | None = None
    """Where an agent works. Plugins give it its meaning."""

    @property
    def is_person(self) -> bool:
        return self.role is Role.PERSON


PERSON = Caller(Role.PERSON, "person")
STRANGER = Caller(Role.STRANGER, "stranger")


@attrs.frozen
class Credentials:
    """What a new process tree is started with. Only a hash of the token is kept."""

    token: str = attrs.field(repr=False)
    mark: Mark


@attrs.frozen
class CallerRetired(Event):
    """An agent is gone, and so are its token and its pending approvals."""

    kind = "caller.retired"
    id: str


@attrs.frozen
class _Member:
    caller: Caller
    mark: Mark
    token_hash: str


class Callers:
    """The process trees that wherry started. The kernel stores them itself, so that an agent is
    still known as one while the plugin that started it is down."""

    def __init__(self, store: Store, bus: Bus, key: str) -> None:
        self.keeper: int | None = None
        """The pid of the keeper (see `wherry.lineage`), set by the plugin that runs it."""
        self._store = store
        self._bus = bus
        self._key_hash = _hash(key)
        self._members: dict[str, _Member] = {}

    @classmethod
    async def load(cls, store: Store, bus: Bus, key: str) -> Self:
        callers = cls(store, bus, key)
        for row in await store.execute("SELECT * FROM members"):
            callers._remember(*row)
        return callers

    async def enrol(
        self, name: str, *, is_agent: bool, parent: str | None, scope: str | None
    ) -> Credentials:
        """Record a process tree before it starts. One that is no agent's stays the person's."""
        credentials = Credentials(secrets.token_urlsafe(24), new_mark(sealed=is_agent))
        where = None if scope is None else os.fsencode(scope)  # a path need not be valid UTF-8
        row = (name, parent, where, credentials.mark.number, is_agent, _hash(credentials.token))
        await self._store.execute("INSERT INTO members VALUES (?, ?, ?, ?, ?, ?)", *row)
        self._remember(*row)
        return credentials

    async def retire(self, name: str) -> None:
        await self._store.execute("DELETE FROM members WHERE id = ?", name)
        if self._members.pop(name, None):
            self._bus.publish(CallerRetired(name))

    def mark(self, name: str) -> Mark | None:
        member = self._members.get(name)
        return member.mark if member else None

    def agent(self, name: str) -> Caller | None:
        member = self._members.get(name)
        return member.caller if member and member.mark.sealed else None

    def identify(self, lineage: Lineage, key: str | None, token: str | None) -> Caller:
        """Descent beats a token, and a token beats the key."""
        members = self._members.values()
        tree = next((member for member in members if member.mark == lineage.mark), None)
        if tree and tree.mark.sealed:
            return tree.caller
        token_hash = token and _hash(token)
        for member in members:
            if member.mark.sealed and member.token_hash == token_hash:
                return member.caller
        unaccounted_for = lineage.kept and tree is None
        return PERSON if key and _hash(key) == self._key_hash and not unaccounted_for else STRANGER

    def _remember(
        self, name: str, parent: str | None, scope: bytes | None, mark: int, agent: bool, token: str
    ) -> None:
        caller = Caller(Role.AGENT, name, parent, None if scope is None else os.fsdecode(scope))
        self._members[name] = _Member(caller, Mark(mark, bool(agent)), token)


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
