"""The socket that relays connect to."""

import logging
import os
import socket
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

import psutil
import trio

from wherry.api import Context, JsonLines, Refused, decode
from wherry.lineage import lineage_of, peer_pid
from wherry_plugins.mcp.briefing import briefing
from wherry_plugins.mcp.identity import Hello, identify
from wherry_plugins.mcp.relay import SOCKET
from wherry_plugins.panes.api import Panes

log = logging.getLogger(__name__)


def listen(context: Context) -> None:
    address = context.folders.run.socket(SOCKET)
    with suppress(FileNotFoundError):
        os.unlink(address)
    listener = context.cleanup.enter_context(socket.socket(socket.AF_UNIX))
    listener.bind(address)
    listener.listen(128)
    listeners = [trio.SocketListener(trio.socket.from_stdlib_socket(listener.dup()))]
    context.nursery.start_soon(trio.serve_listeners, partial(_converse, context), listeners)


async def load_server() -> Any:
    """The `session` module, imported off the event loop."""
    module = "wherry_plugins.mcp.session"
    return await trio.to_thread.run_sync(import_module, module, abandon_on_cancel=True)


async def _converse(context: Context, stream: trio.SocketStream) -> None:
    lines = JsonLines(stream)
    try:
        lineage = lineage_of(peer_pid(stream.socket.fileno()), context.callers.keeper, os.getpid())
        hello = decode(await lines.receive(), Hello, "bad greeting", extra_ok=True)
        peer = await identify(context, lineage, hello)
        try:
            caller = peer.caller(context)
            text = await briefing(context, caller, context.get(Panes).get(caller.id))
        except Refused as refusal:
            text = str(refusal)
        await (await load_server()).serve(context, lines, peer, text)
    except (EOFError, psutil.NoSuchProcess):
        pass
    except Exception:  # one connection's fault must not end the others
        log.exception("dropped an MCP connection")
