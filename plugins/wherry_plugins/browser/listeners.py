"""Which processes listen on a loopback port. It all blocks."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import psutil

from wherry.lineage import Mark, lineage_of

MOST_REMEMBERED = 256

_WEB_SERVER = "wherry_plugins.web.server"
_REACHED_AT = {
    **dict.fromkeys(("127.0.0.1", "0.0.0.0", "::ffff:127.0.0.1"), "127.0.0.1"),
    **dict.fromkeys(("::1", "::"), "::1"),
}


class Listener(NamedTuple):
    address: str
    pid: int | None = None
    """None if it is another user's."""
    mark: Mark | None = None
    folder: str | None = None
    is_wherry: bool = False


class _Socket(NamedTuple):
    address: str
    pid: int | None
    descriptor: int
    inode: str | None


class Listeners:
    """Use it from one thread at a time."""

    def __init__(self) -> None:
        self._last: dict[int, list[_Socket]] = {}

    def on(self, port: int, keeper: int | None) -> list[Listener]:
        """Listing every socket is slow, so it is left out while the last ones found are open."""
        found = self._last.pop(port, None)
        if not (found and all(_is_open(each, port) for each in found)):
            found = list(_on(port, _all_sockets()))
        self._last[port] = found
        if len(self._last) > MOST_REMEMBERED:
            del self._last[next(iter(self._last))]
        return [_described(each, keeper) for each in found]


def _is_open(known: _Socket, port: int) -> bool:
    if known.inode:
        return _inode(known.pid, known.descriptor) == known.inode
    return known.pid is not None and known in _on(port, _sockets_of(known.pid))


def _inode(pid: int | None, descriptor: int) -> str | None:
    with suppress(OSError):  # only Linux has it
        name = os.readlink(f"/proc/{pid}/fd/{descriptor}")
        return name if name.startswith("socket:") else None
    return None


def _on(port: int, sockets: Iterator[tuple[int | None, Any]]) -> Iterator[_Socket]:
    for pid, each in sockets:
        is_it = each.status == psutil.CONN_LISTEN and each.laddr.port == port
        if is_it and each.laddr.ip in _REACHED_AT:
            yield _Socket(_REACHED_AT[each.laddr.ip], pid, each.fd, _inode(pid, each.fd))


def _sockets_of(pid: int) -> Iterator[tuple[int | None, Any]]:
    with suppress(psutil.Error):
        yield from ((pid, each) for each in psutil.Process(pid).net_connections("tcp"))


def _all_sockets() -> Iterator[tuple[int | None, Any]]:
    if sys.platform == "linux":
        yield from ((each.pid, each) for each in psutil.net_connections("tcp"))
    else:  # where only root may list them all at once
        for pid in psutil.pids():
            yield from _sockets_of(pid)


def _described(socket: _Socket, keeper: int | None) -> Listener:
    address, pid = socket.address, socket.pid
    if pid is None:
        return Listener(address)
    try:
        process = psutil.Process(pid)
        is_wherry = pid in (os.getpid(), keeper) or _WEB_SERVER in process.cmdline()
        return Listener(address, pid, lineage_of(pid, keeper).mark, process.cwd(), is_wherry)
    except psutil.Error:
        return Listener(address)
