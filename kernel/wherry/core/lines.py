"""JSON messages over a trio stream, one a line."""

import json
from typing import Any

import trio

from wherry.connection import LARGEST_MESSAGE
from wherry.errors import BadInput


class JsonLines:
    """Any number of tasks may send, and one at a time may receive."""

    def __init__(self, stream: trio.SocketStream) -> None:
        self.stream = stream
        self._pending = bytearray()
        self._sending = trio.StrictFIFOLock()

    async def send(self, message: object) -> None:
        """Raises `trio.BrokenResourceError` if the peer has gone."""
        async with self._sending:
            await self.stream.send_all(json.dumps(message).encode() + b"\n")

    async def receive(self) -> Any:
        """The next message. Raises `EOFError` at the end, and `BadInput` for a bad message."""
        searched = 0
        while (end := self._pending.find(b"\n", searched)) < 0:
            searched = len(self._pending)
            await self.read_ahead()
        line = self._pending[:end]
        del self._pending[: end + 1]
        try:
            return json.loads(line)
        except (ValueError, RecursionError) as error:
            raise BadInput("the message is not JSON. Send one JSON object a line.") from error

    async def read_ahead(self) -> None:
        """Wait for more bytes, and keep them for `receive`. This notices a peer that hangs up."""
        if len(self._pending) > LARGEST_MESSAGE:
            raise BadInput(f"the message is over the limit of {LARGEST_MESSAGE >> 20} MiB.")
        try:
            chunk = await self.stream.receive_some(1 << 18)
        except trio.BrokenResourceError:
            chunk = b""
        if not chunk:
            raise EOFError
        self._pending += chunk
