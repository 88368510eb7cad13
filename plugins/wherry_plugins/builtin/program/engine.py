"""Calls to the engine, which can be cancelled, and which outlast its restarts."""

import os
import secrets
from contextlib import suppress
from typing import Any

import trio

from wherry.api import JsonLines, encode
from wherry.connection import PROTOCOL, Connection, read_catalogue
from wherry.errors import BY_EXIT_CODE, EngineAway
from wherry.runtime import RunFolder

REPEATS = 100


class Engine:
    def __init__(self, run: RunFolder) -> None:
        self.env = dict(os.environ)
        """The pane's, as it began."""
        self._run = run
        os.umask(umask := os.umask(0o077))
        self._origin = {"cwd": os.getcwd(), "env": self.env, "umask": umask}

    async def call(self, operation: str, /, **arguments: object) -> Any:
        return (await self.reply(operation, encode(arguments), text=False))["result"]

    async def reply(
        self, operation: str, arguments: object, *, text: bool = True
    ) -> dict[str, Any]:
        """As in docs/protocol.md. Raises `WherryError`. Cancelling hangs up."""
        request = {
            "protocol": PROTOCOL,
            "operation": operation,
            "arguments": arguments,
            "text": text,
            "id": secrets.token_hex(8),
            "token": self.env.get("WHERRY_TOKEN"),
            "origin": self._origin,
        }
        for attempt in range(REPEATS):
            lines = await self._connect(may_undo_stop=not attempt)
            try:
                await lines.send(request)
                reply: dict[str, Any] = await lines.receive()
            except (EOFError, trio.BrokenResourceError):
                if read_catalogue(self._run)["operations"].get(operation, {}).get("repeatable"):
                    continue
                break
            finally:
                lines.stream.socket.close()
            if failure := reply.get("error"):
                raise BY_EXIT_CODE[failure["code"]](failure["message"], **failure["details"])
            return reply
        raise EngineAway(
            f"wherry's engine restarted during {operation}. Check whether it happened."
        )

    async def _connect(self, *, may_undo_stop: bool) -> JsonLines:
        while True:
            with suppress(OSError):
                lines = JsonLines(await trio.open_unix_socket(self._run.socket("engine")))
                with suppress(EOFError):
                    await lines.receive()
                    return lines
                lines.stream.socket.close()
            if may_undo_stop or not await trio.Path(self._run.stopped).exists():
                await trio.to_thread.run_sync(
                    lambda: Connection.starting(self._run).close(), abandon_on_cancel=True
                )
            else:
                await trio.sleep(0.25)
