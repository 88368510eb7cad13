"""The browser's only way to a network: a SOCKS5 proxy that connects where one agent may go.

DevTools can pause a page's requests, but not its WebSockets, preconnects or every worker's. The
browser sends all of those to its proxy, and leaves it to look names up.
"""

import ipaddress
from collections import deque
from contextlib import suppress

import trio

from wherry.api import Context
from wherry_plugins.browser.addresses import Site, site_at
from wherry_plugins.browser.permits import Permits, Standing
from wherry_plugins.browser.records import HOSTS, Seat

CONNECT_SECONDS = 15
MOST_TUNNELS = 256

_NO_PASSWORD = b"\x05\x00"
_CONNECT_BY_NAME = b"\x05\x01\x00\x03"
_OPEN, _SHUT = (b"\x05" + code + b"\x00\x01" + bytes(6) for code in (b"\x00", b"\x02"))
_BROKEN = (OSError, EOFError, UnicodeError, trio.BrokenResourceError, trio.ClosedResourceError)


class Gate:
    def __init__(self, context: Context, permits: Permits, seat: Seat) -> None:
        self.elsewhere: set[Site] = set()
        """Those that it has reached, and that were no dev server then."""
        self._context, self._permits, self._seat = context, permits, seat
        self._tunnels: dict[trio.CancelScope, Site | None] = {}
        self._refused: deque[Site] = deque(maxlen=MOST_TUNNELS)

    async def serve(self, task_status: trio.TaskStatus[str]) -> None:
        """Reports its address once it listens."""
        listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
        task_status.started(f"socks5://127.0.0.1:{listeners[0].socket.getsockname()[1]}")
        await trio.serve_listeners(self._tunnel, listeners)

    def has_refused(self, site: Site) -> bool:
        """For want of approval, as opposed to having found nobody there."""
        return site in self._refused

    def cut(self, site: Site) -> None:
        for scope, each in self._tunnels.items():
            if each == site:
                scope.cancel()

    async def _tunnel(self, near: trio.SocketStream) -> None:
        if len(self._tunnels) >= MOST_TUNNELS:
            return
        with trio.move_on_after(CONNECT_SECONDS) as scope, suppress(*_BROKEN):
            self._tunnels[scope] = None
            try:
                host, port = await _destination(near)
                self._tunnels[scope] = site_at(host, port)
                if (far := await self._connect(host, port)) is None:
                    await near.send_all(_SHUT)
                    return
                async with far:
                    await near.send_all(_OPEN)
                    scope.deadline = float("inf")
                    async with trio.open_nursery() as both:
                        both.start_soon(_copy, near, far, scope)
                        both.start_soon(_copy, far, near, scope)
            finally:
                del self._tunnels[scope]

    async def _connect(self, host: str, port: int) -> trio.SocketStream | None:
        site = site_at(host, port)
        ruling = await self._permits.judge(self._seat, site)
        if site in self._refused:
            self._refused.remove(site)
        if ruling.standing is Standing.UNAPPROVED:
            self._refused.append(site)
        if not ruling.may_load:
            return None
        if ruling.standing is Standing.APPROVED:
            self.elsewhere.add(site)
        for address in ruling.addresses:
            with suppress(OSError):
                return await trio.open_tcp_stream(address, port)
        if site.is_loopback:
            return None
        hosts = dict(pair.lower().split("=", 1) for pair in self._context.settings[HOSTS])
        far = await trio.open_tcp_stream(hosts.get(site.host, host), port)
        try:  # any name can be made to mean loopback
            is_here = ipaddress.ip_address(far.socket.getpeername()[0]).is_loopback
            if is_here and any(each.is_wherry for each in await self._permits.listeners(port)):
                raise ConnectionRefusedError
        except BaseException:
            far.socket.close()
            raise
        return far


async def _destination(near: trio.SocketStream) -> tuple[str, int]:
    """Chromium gives even a numeric address as a name."""
    _, methods = await _exactly(near, 2)
    await _exactly(near, methods)
    await near.send_all(_NO_PASSWORD)
    head = await _exactly(near, 5)
    if head[:4] != _CONNECT_BY_NAME:
        raise EOFError
    rest = await _exactly(near, head[4] + 2)
    return rest[:-2].decode("ascii"), int.from_bytes(rest[-2:])


async def _exactly(stream: trio.SocketStream, count: int) -> bytes:
    data = b""
    while len(data) < count:
        if not (more := await stream.receive_some(count - len(data))):
            raise EOFError
        data += more
    return data


async def _copy(source: trio.SocketStream, to: trio.SocketStream, tunnel: trio.CancelScope) -> None:
    with suppress(*_BROKEN):
        while data := await source.receive_some(1 << 18):
            await to.send_all(data)
    tunnel.cancel()
