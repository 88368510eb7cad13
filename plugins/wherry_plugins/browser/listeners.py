"""Which processes listen on a loopback port. It all blocks."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import psutil

from wherry.lineage import Mark, lineage_of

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


def listening(port: int, keeper: int | None, likely: int | None) -> list[Listener]:
    """Looking at every process is slow, so the `likely` one is enough if it still listens."""
    found = list(_on(port, _sockets_of(likely))) if likely else []
    return [_described(*each, keeper) for each in found or _on(port, _all_sockets())]


def _on(port: int, sockets: Iterator[tuple[int | None, Any]]) -> Iterator[tuple[str, int | None]]:
    for pid, each in sockets:
        is_it = each.status == psutil.CONN_LISTEN and each.laddr.port == port
        if is_it and each.laddr.ip in _REACHED_AT:
            yield _REACHED_AT[each.laddr.ip], pid


def _sockets_of(pid: int) -> Iterator[tuple[int | None, Any]]:
    with suppress(psutil.Error):
        yield from ((pid, each) for each in psutil.Process(pid).net_connections("tcp"))


def _all_sockets() -> Iterator[tuple[int | None, Any]]:
    if sys.platform == "linux":
        yield from ((each.pid, each) for each in psutil.net_connections("tcp"))
    else:  # where only root may list them all at once
        for pid in psutil.pids():
            yield from _sockets_of(pid)


def _described(address: str, pid: int | None, keeper: int | None) -> Listener:
    if pid is None:
        return Listener(address)
    try:
        process = psutil.Process(pid)
        is_wherry = pid in (os.getpid(), keeper) or _WEB_SERVER in process.cmdline()
        return Listener(address, pid, lineage_of(pid, keeper).mark, process.cwd(), is_wherry)
    except psutil.Error:
        return Listener(address)
