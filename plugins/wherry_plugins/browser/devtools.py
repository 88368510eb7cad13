"""The DevTools protocol over a pipe: JSON messages, each ended by a NUL."""

import itertools
import json
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import trio

from wherry.api import Failed

ANSWER_SECONDS = 10.0
LARGEST_MESSAGE = 16 << 20
MOST_UNSENT = 4096

Data = dict[str, Any]

log = logging.getLogger(__name__)


class Declined(Failed):
    """The browser would not do it, or what it was meant for has gone."""


class Unanswered(Failed):
    """The deadline passed."""


class DevTools:
    def __init__(self, hear: Callable[[str | None, str, Data], None]) -> None:
        """`hear` gets each event's session, name and data."""
        self._hear = hear
        self._numbers = itertools.count(1)
        self._awaited: dict[int, tuple[str | None, trio.MemorySendChannel[Data]]] = {}
        self._outbox, self._unsent = trio.open_memory_channel[bytes](MOST_UNSENT)
        self._has_ended = False

    async def run(self, to: trio.abc.SendStream, source: trio.abc.ReceiveStream) -> None:
        """Until the browser hangs up."""
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._write, to)
                await self._read(source)
                nursery.cancel_scope.cancel()
        finally:
            self._has_ended = True
            for number in self._awaited:
                self._answer(number, {"error": {"message": "it has stopped"}})

    def post(self, session: str | None, method: str, /, **params: object) -> int:
        """Send a command, in order, without waiting for its answer."""
        number = next(self._numbers)
        message: Data = {"id": number, "method": method, "params": params}
        message |= {"sessionId": session} if session else {}
        with suppress(trio.WouldBlock):  # it is frozen, and whoever waits has a deadline
            self._outbox.send_nowait(json.dumps(message).encode() + b"\0")
        return number

    async def send(
        self, session: str | None, method: str, seconds: float = ANSWER_SECONDS, /, **params: object
    ) -> Data:
        if self._has_ended:
            raise Declined("the browser has stopped. Open the page again.")
        number = self.post(session, method, **params)
        answer, answers = trio.open_memory_channel[Data](1)
        self._awaited[number] = session, answer
        try:
            with trio.move_on_after(seconds):
                reply = await answers.receive()
                if "error" in reply:
                    raise Declined(f"the browser failed at {method}: {reply['error']['message']}.")
                return dict(reply["result"])
        finally:
            del self._awaited[number]
        raise Unanswered(f"the page gave no answer in {seconds:g} seconds. Close it, or try again.")

    def abandon(self, session: str) -> None:
        """What was asked of a page that has gone is never answered."""
        for number, (asked, _) in self._awaited.items():
            if asked == session:
                self._answer(number, {"error": {"message": "the page has closed"}})

    def _answer(self, number: int, reply: Data) -> None:
        with suppress(KeyError, trio.WouldBlock):
            self._awaited[number][1].send_nowait(reply)

    async def _write(self, to: trio.abc.SendStream) -> None:
        with suppress(trio.BrokenResourceError):
            async for message in self._unsent:
                await to.send_all(message)

    async def _read(self, source: trio.abc.ReceiveStream) -> None:
        begun = bytearray()
        while chunk := await source.receive_some(1 << 16):
            *ends, rest = chunk.split(b"\0")
            for end in ends:
                self._take(begun + end)
                begun.clear()
            if len(begun) <= LARGEST_MESSAGE:
                begun += rest

    def _take(self, raw: bytearray) -> None:
        if len(raw) > LARGEST_MESSAGE:
            if number := re.match(rb'\{"id":(\d+)', raw):
                cause = f"its answer is over the limit of {LARGEST_MESSAGE >> 20} MiB"
                self._answer(int(number[1]), {"error": {"message": cause}})
            return
        message = json.loads(raw.decode(errors="replace"))
        if "id" in message:
            self._answer(message["id"], message)
            return
        try:
            self._hear(message.get("sessionId"), message["method"], message.get("params", {}))
        except Exception:  # one page's odd event must not close every agent's pages
            log.exception("cannot follow %s", message["method"])
