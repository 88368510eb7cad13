"""The local socket. docs/protocol.md describes the messages."""

from __future__ import annotations

import logging
import os
import socket
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import attrs
import psutil
import trio

from wherry import __version__
from wherry.codec import decode, encode
from wherry.connection import PROTOCOL
from wherry.core.lines import JsonLines
from wherry.core.operation import Operation, Origin, Shape
from wherry.errors import BadInput, Failed, WherryError
from wherry.lineage import Lineage, lineage_of, peer_pid
from wherry.text import WIDTH, inert

if TYPE_CHECKING:
    from wherry.engine.kernel import Kernel

log = logging.getLogger(__name__)


@attrs.frozen
class Message:
    protocol: int
    operation: str
    arguments: dict[str, Any] = attrs.Factory(dict)
    text: bool = False
    width: int | None = None
    id: str | None = None
    key: str | None = attrs.field(default=None, repr=False)
    token: str | None = attrs.field(default=None, repr=False)
    origin: Origin = attrs.Factory(Origin)


async def serve(kernel: Kernel, listener: socket.socket) -> None:
    listeners = [trio.SocketListener(trio.socket.from_stdlib_socket(listener))]
    async with trio.open_nursery() as conversations, trio.open_nursery() as accepting:
        serving = partial(trio.serve_listeners, handler_nursery=conversations)
        accepting.start_soon(serving, partial(_converse, kernel), listeners)
        await kernel.stopping.wait()
        accepting.cancel_scope.cancel()  # from now on, a new command waits for a new engine


async def _converse(kernel: Kernel, stream: trio.SocketStream) -> None:
    lines = JsonLines(stream)
    try:
        # Nor is a child of the engine the person: git runs hooks that an agent can write.
        pid = peer_pid(stream.socket.fileno())
        lineage = lineage_of(pid, kernel.callers.keeper, os.getpid())
        await lines.send({"protocol": PROTOCOL, "version": __version__, "pid": os.getpid()})
        while True:
            try:
                received = await lines.receive()
            except BadInput as error:
                await lines.send(_failure(error))
                return
            await lines.send(await _answer(kernel, lines, pid, lineage, received))
    except (EOFError, trio.BrokenResourceError, psutil.NoSuchProcess):
        pass
    except Exception:  # one connection's fault must not take the engine down
        log.exception("dropped a connection")


async def _answer(
    kernel: Kernel, lines: JsonLines, pid: int, lineage: Lineage, received: object
) -> object:
    try:
        message = decode(received, Message, "bad message")
        if message.protocol != PROTOCOL:
            raise BadInput(
                f"the engine speaks protocol {PROTOCOL}, not {message.protocol}."
                " Upgrade the older of the two, and run `wherry engine restart`."
            )
        operation = kernel.dispatcher.operation(message.operation)
    except WherryError as error:
        return _failure(error)

    async def emit(item: object) -> None:
        try:
            await lines.send({"item": encode(item), **_shown(operation, message, item)})
        except trio.BrokenResourceError:
            nursery.cancel_scope.cancel()

    async def cancel_on_hang_up() -> None:
        with suppress(EOFError, BadInput):
            while True:
                await lines.read_ahead()
        nursery.cancel_scope.cancel()

    notices: list[str] = []
    caller = kernel.callers.identify(lineage, message.key, message.token)
    async with trio.open_nursery() as nursery:
        if operation.repeatable or operation.shape is Shape.SUBSCRIPTION:
            nursery.start_soon(cancel_on_hang_up)
        try:
            result = await kernel.dispatcher.run(
                operation.name,
                message.arguments,
                caller,
                attrs.evolve(message.origin, pid=pid),
                notices=notices,
                emit=emit,
                call_id=message.id,
            )
            reply = {"result": encode(result), "notices": [inert(notice) for notice in notices]}
            if operation.passed and not operation.passed(result):
                reply["passed"] = False
            if operation.shape is not Shape.SUBSCRIPTION:
                reply |= _shown(operation, message, result)
            return reply
        except WherryError as error:
            # Otherwise hang up, so that the client asks the next engine.
            if not (operation.repeatable and kernel.stopping.is_set()):
                return _failure(error)
        except Exception as error:
            log.exception("cannot show the result of %s", operation.name)
            return _failure(
                Failed(f"{operation.name} ran, but its result cannot be shown: {error!r}")
            )
        finally:
            nursery.cancel_scope.cancel()
    raise EOFError


def _shown(operation: Operation[Any, Any], message: Message, value: object) -> dict[str, str]:
    if not (message.text and operation.show):
        return {}
    WIDTH.set(message.width)
    return {"text": inert(operation.show(value))}


def _failure(error: WherryError) -> dict[str, object]:
    details = encode(error.details)
    return {"error": {"code": error.exit_code, "message": inert(str(error)), "details": details}}
