"""What the engine can ask of the host. A request names a method, and gives its arguments."""

from __future__ import annotations

import base64
import secrets
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from wherry.lineage import Mark
from wherry_plugins.terminals.host.system import Launch
from wherry_plugins.terminals.host.terminal import Terminal
from wherry_plugins.terminals.protocol import MOST_INPUT, TICKET_SECONDS

if TYPE_CHECKING:
    from wherry_plugins.terminals.host.host import Host

MOST_READ = 2_500_000
"""Characters. As JSON they always fit one message."""

Reply = Callable[[object], None]


class Requests:
    """Each method calls `reply` once, or raises with a message for the person."""

    def __init__(self, host: Host) -> None:
        self._host = host

    def configure(self, reply: Reply, keep_running: bool) -> None:
        self._host.keep_running = keep_running
        reply(None)

    def colours(self, reply: Reply, text: list[int], background: list[int]) -> None:
        self._host.set_colours([(red, green, blue) for red, green, blue in (text, background)])
        reply(None)

    def absence(self, reply: Reply, is_over: bool) -> None:
        scheduler, now = self._host.scheduler, self._host.loop.now
        if is_over:
            scheduler.input_at = now
        began = scheduler.input_at
        reply({"stamp": began, "seconds": now - (began or scheduler.started_at)})

    def goodbye(self, reply: Reply) -> None:
        """The engine is stopping on purpose, so it is not to be started again."""
        self._host.expects_engine = False
        reply(None)

    def spawn(
        self,
        reply: Reply,
        name: str,
        history: int,
        watched: bool,
        greeting: str,
        mark: Any,
        **launch: Any,
    ) -> None:
        host = self._host
        if name in host.terminals:
            raise ValueError(f"terminal {name} already exists")
        terminal = Terminal(host, name, Launch(**launch, mark=Mark(*mark)), history, watched)
        host.terminals[name] = terminal
        for line in greeting.splitlines():
            terminal.screen.feed(f"\x1b[2m{line}\x1b[0m\r\n".encode(errors="replace"))
        host.report(terminal.facts(), always=True)
        reply(None)

    def write(self, reply: Reply, name: str, data: str) -> None:
        terminal, typed = self._running(name), base64.b64decode(data)
        if terminal.port.backlog + len(typed) > MOST_INPUT:
            raise ValueError(
                f"its program has yet to read {terminal.port.backlog} bytes, and at most"
                f" {MOST_INPUT >> 20} MiB may wait"
            )
        terminal.keyboard.type(typed)
        reply(None)

    def look(self, reply: Reply, name: str) -> None:
        reply(self._terminal(name).look())

    def offer(self, reply: Reply, name: str, data: str, **guard: Any) -> None:
        terminal = self._running(name)
        terminal.pump()  # a change of status may be waiting to be read
        reply(terminal.keyboard.offer(base64.b64decode(data), **guard))

    def resize(self, reply: Reply, name: str, cols: int, rows: int) -> None:
        terminal = self._terminal(name)
        if terminal.viewers:
            raise ValueError("someone is attached, and their window sets the size")
        terminal.resize(cols, rows)
        self._host.report(terminal.facts(), always=True)
        reply(None)

    def signal(self, reply: Reply, name: str, signal: str) -> None:
        self._host.system.signal(self._running(name).port.fd, signal)
        reply(None)

    def read(self, reply: Reply, name: str, lines: int | None) -> None:
        terminal = self._terminal(name)
        terminal.pump()  # a batched terminal may have a little waiting
        terminal.touch()
        text = terminal.screen.text() if lines is None else terminal.screen.lines(lines)
        if len(text) > MOST_READ:
            raise ValueError(
                f"that is over the limit of {MOST_READ:,} characters. Ask for fewer lines"
            )
        reply(text)

    def ticket(self, reply: Reply, name: str) -> None:
        host, ticket = self._host, secrets.token_urlsafe(24)
        host.tickets = {key: held for key, held in host.tickets.items() if held[1] > host.loop.now}
        host.tickets[ticket] = (self._terminal(name).name, host.loop.now + TICKET_SECONDS)
        reply(ticket)

    def close(self, reply: Reply, name: str, mark: Any) -> None:
        """Works from the mark alone too, for what outlived an earlier host."""
        self._host.close(name, Mark(*mark), reply)

    def _terminal(self, name: str) -> Terminal:
        if name not in self._host.terminals:
            raise ValueError("its terminal is gone")
        return self._host.terminals[name]

    def _running(self, name: str) -> Terminal:
        terminal = self._terminal(name)
        if terminal.exit_code is not None:
            raise ValueError("its program has exited")
        return terminal
