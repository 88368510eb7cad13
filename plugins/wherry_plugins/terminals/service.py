"""Terminals, as other plugins use them."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from wherry.api import BadInput, Context, Failed, Stream, decode
from wherry.lineage import Mark
from wherry.text import inert
from wherry_plugins.terminals.link import HostError, Link
from wherry_plugins.terminals.protocol import HOST_SOCKET, MOST_INPUT
from wherry_plugins.terminals.records import (
    HISTORY,
    KEEP_RUNNING,
    Absence,
    Bell,
    CommandFinished,
    Inheritance,
    Look,
    Size,
    Terminal,
    TerminalChanged,
)

VIEWER = "wherry_plugins.terminals.viewer:attach"
"""The `viewer` of an operation that returns `Terminals.stream`."""


class Terminals:
    """A terminal stays, with its last screen, until it is closed. Methods raise `Failed`."""

    def __init__(self, context: Context, link: Link) -> None:
        self._context = context
        self._link = link
        self._known = {facts["id"]: _terminal(facts) for facts in link.greeting["terminals"]}

    def get(self, name: str) -> Terminal | None:
        return self._known.get(name)

    async def spawn(
        self,
        name: str,
        argv: Sequence[str],
        *,
        cwd: Path,
        env: Mapping[str, str],
        size: Size,
        mark: Mark,
        like: Inheritance,
        greeting: str = "",
        watched: bool = False,
    ) -> None:
        """`argv[0]` is an absolute path. A `watched` terminal reports its screen as it changes."""
        await self.configure()
        await self._request(
            f"start {argv[0]}",
            "spawn",
            name=name,
            argv=list(argv),
            cwd=str(cwd),
            env=dict(env),
            cols=size.cols,
            rows=size.rows,
            mark=mark,
            history=self._context.settings[HISTORY],
            greeting=inert(greeting),
            watched=watched,
            **attrs.asdict(like),
        )

    async def write(self, name: str, data: bytes) -> None:
        """Queue input: all of it, in order, or none."""
        if len(data) > MOST_INPUT:
            raise BadInput(f"cannot type {len(data)} bytes: the limit is {MOST_INPUT >> 20} MiB.")
        await self._request(f"type into {name}", "write", name=name, data=_base64(data))

    async def look(self, name: str) -> Look:
        """Also brings `get` right up to date."""
        seen = await self._request(f"look at {name}", "look", name=name)
        return decode(seen, Look, "the host's report", extra_ok=True)

    async def offer(
        self, name: str, data: bytes, look: Look, label: str | None, *, hold: float = 0
    ) -> bool:
        """Type, unless anyone has typed or the program's status has changed since `look`.

        For `hold` seconds, or until the next offer, other typing waits.
        """
        guard = {"serial": look.serial, "label": label, "hold": hold}
        return bool(
            await self._request(
                f"type into {name}", "offer", name=name, data=_base64(data), **guard
            )
        )

    async def resize(self, name: str, size: Size) -> None:
        await self._request(f"resize {name}", "resize", name=name, cols=size.cols, rows=size.rows)

    async def signal(self, name: str, signal: str) -> None:
        """Send `INT`, `TERM` or the like to whatever is in the terminal's foreground."""
        await self._request(f"signal {name}", "signal", name=name, signal=signal)

    async def read(self, name: str, lines: int | None = None) -> str:
        """The screen as it is now, or that many of the last lines, reaching into history."""
        text: str = await self._request(f"read {name}", "read", name=name, lines=lines)
        return text

    async def stream(self, name: str, label: str) -> Stream:
        ticket = await self._request(f"attach to {label}", "ticket", name=name)
        return Stream(self._context.folders.run.socket(HOST_SOCKET), ticket, label)

    async def close(self, name: str, mark: Mark) -> list[int]:
        """End the whole process tree, and return the pids of any that could not be ended."""
        survivors: list[int] = await self._request(f"close {name}", "close", name=name, mark=mark)
        self._known.pop(name, None)
        return survivors

    async def configure(self) -> None:
        keep_running = self._context.settings[KEEP_RUNNING]
        await self._request("reach the host", "configure", keep_running=keep_running)

    async def set_colours(self, text: bytes, background: bytes) -> None:
        """What programs are told when they ask, until a viewer says otherwise. Each is RGB."""
        await self._request("reach the host", "colours", text=[*text], background=[*background])

    async def absence(self, *, is_over: bool = False) -> Absence:
        """The host sees what is typed into panes. `is_over` tells it of any other input."""
        found = await self._request("reach the host", "absence", is_over=is_over)
        return decode(found, Absence, "the host's report", extra_ok=True)

    async def follow(self) -> None:
        await self._link.listen(self._update)

    async def say_goodbye(self) -> None:
        await self.configure()
        await self._request("reach the host", "goodbye")

    async def _request(self, doing: str, request: str, **arguments: object) -> Any:
        try:
            return await self._link.request(request, **arguments)
        except HostError as error:
            raise Failed(f"cannot {doing}: {error}.") from error

    def _update(self, facts: dict[str, Any]) -> None:
        terminal, bus = _terminal(facts), self._context.bus
        before = self._known.get(terminal.id, terminal)
        self._known[terminal.id] = terminal
        bus.publish(TerminalChanged(terminal.id))
        if terminal.bells > before.bells:
            bus.publish(Bell(terminal.id))
        if terminal.commands > before.commands:
            bus.publish(CommandFinished(terminal.id, terminal.command_exit))


def _terminal(facts: dict[str, Any]) -> Terminal:
    return decode(facts, Terminal, "the host's report", extra_ok=True)


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
