"""What each agent has told wherry about itself."""

import json
import logging
from collections.abc import Mapping
from typing import Any

import attrs
import trio

from wherry.api import Context, Event, decode, encode
from wherry_plugins.agents.adapter import Adapter, News
from wherry_plugins.agents.exchange import Exchange, advance
from wherry_plugins.agents.hook import SPOOL
from wherry_plugins.agents.judge import Heard

log = logging.getLogger(__name__)

MIGRATIONS = ("CREATE TABLE agents (pane TEXT PRIMARY KEY, record TEXT NOT NULL)",)
MOST_REQUESTS = 8
LONGEST_FIELD = 200


@attrs.frozen
class Request:
    """The latest tool call of an agent, or of one of its subagents."""

    subagent: str | None
    activity: str = attrs.field(eq=False)
    exact: str = attrs.field(eq=False)


@attrs.frozen
class Known:
    conversation: str | None = None
    model: str | None = None
    account: str | None = None
    heard: Heard | None = None
    time: float = 0.0
    """That of the latest event, since spooled ones can arrive after later ones."""
    transcript: str | None = None
    signed_in: str | None = None
    """The name of the saved account that it runs on."""
    exchange: Exchange | None = None
    requests: tuple[Request, ...] = ()
    """The latest tool calls."""
    is_chat: bool = False

    def storable(self) -> "Known":
        """Without what quotes commands, and so may hold a secret."""
        heard = self.heard and attrs.evolve(self.heard, activity=None)
        return attrs.evolve(self, heard=heard, requests=())


@attrs.frozen
class AgentSpoke(Event):
    """One of an agent's hooks reported something."""

    kind = "agent.spoke"
    pane: str


class Memory:
    def __init__(self, context: Context, known: dict[str, Known]) -> None:
        self.known = known
        self._context = context
        self._reading_spools = trio.Lock()

    @classmethod
    async def load(cls, context: Context) -> "Memory":
        rows = await context.store.execute("SELECT pane, record FROM agents")
        known = {pane: decode(json.loads(text), Known, "a stored agent") for pane, text in rows}
        return cls(context, known)

    def hear(
        self, pane: str, adapter: Adapter, event: Mapping[str, Any], time: float
    ) -> News | None:
        known = self.known.get(pane, Known())
        if (news := adapter.read_hook(event)) is None:
            return None
        told = Known(brief(news.conversation), brief(news.model), transcript=news.transcript)
        newer, older = (told, known) if time >= known.time else (known, told)
        heard = known.heard
        # Not `>=`: a hook that gave up waiting spools a barer copy of what was already heard.
        if news.state and (heard is None or time > heard.time):
            heard = Heard(news.event, news.state, time, brief(news.activity))
        asked = (
            [Request(news.subagent, brief(news.activity) or "", news.request)]
            if news.request
            else []
        )
        self.known[pane] = attrs.evolve(
            known,
            conversation=newer.conversation or older.conversation,
            model=newer.model or older.model,
            transcript=newer.transcript or older.transcript,
            heard=heard,
            time=max(time, known.time),
            exchange=advance(known.exchange, news, time),
            requests=(*(each for each in known.requests if each not in asked), *asked)[
                -MOST_REQUESTS:
            ],
        )
        self._context.bus.publish(AgentSpoke(pane))
        return news

    async def catch_up(self, pane: str, adapter: Adapter) -> bool:
        """Take in the events that were spooled while the engine was away, if there are any."""
        spool = self._context.folder() / pane / SPOOL
        taken = spool.with_suffix(".taken")
        found = False
        async with self._reading_spools:
            while taken.exists() or spool.exists():
                if not taken.exists():  # or else a crash interrupted the last reading
                    spool.rename(taken)
                self._hear_spooled(pane, adapter, taken.read_bytes())
                await self.save(pane)
                taken.unlink(missing_ok=True)
                found = True
        return found

    def _hear_spooled(self, pane: str, adapter: Adapter, lines: bytes) -> None:
        for line in lines.splitlines():
            try:
                entry = json.loads(line)
                self.hear(pane, adapter, dict(entry["event"]), float(entry["time"]))
            except (ValueError, TypeError, KeyError):
                log.warning("skipped a damaged hook event of %s", pane)

    async def save(self, pane: str) -> None:
        def write(db: Any) -> None:
            # Read inside the transaction, so that of two racing saves the last has the latest.
            if known := self.known.get(pane):
                row = (pane, json.dumps(encode(known.storable())))
                db.execute("INSERT OR REPLACE INTO agents VALUES (?, ?)", row)

        await self._context.store.transact(write)

    async def forget(self, pane: str) -> None:
        self.known.pop(pane, None)
        await self._context.store.execute("DELETE FROM agents WHERE pane = ?", pane)


def brief(text: object) -> str | None:
    """One line for a card."""
    line = " ".join(text.split()) if isinstance(text, str) else ""
    return f"{line[: LONGEST_FIELD - 1]}…" if len(line) > LONGEST_FIELD else line or None
