"""The chat's socket. Only the engine may use it: whoever can answer there is the person."""

import os
import socket
from contextlib import suppress
from functools import partial
from typing import Any

import trio

from wherry.api import JsonLines, WherryError, encode
from wherry.lineage import peer_pid, recorded_engine
from wherry.runtime import RunFolder
from wherry_plugins.chat.model import Answer, Kind, Update
from wherry_plugins.chat.program.steering import Steering
from wherry_plugins.chat.program.talk import Follower, Talk

PAUSE_SECONDS = 0.04
LONGEST_UPDATE = 1 << 20


def address(run: RunFolder, pane: str) -> str:
    return run.socket(f"chat-{pane}")


async def serve(
    steering: Steering, run: RunFolder, pane: str, task_status: trio.TaskStatus[None]
) -> None:
    with suppress(FileNotFoundError):
        os.unlink(address(run, pane))
    listener = trio.socket.socket(socket.AF_UNIX)
    await listener.bind(address(run, pane))
    listener.listen()
    task_status.started()
    await trio.serve_listeners(partial(_converse, steering, run), [trio.SocketListener(listener)])


async def _converse(steering: Steering, run: RunFolder, stream: trio.SocketStream) -> None:
    engine, lines = recorded_engine(run), JsonLines(stream)
    if engine is None or engine.pid != peer_pid(stream.socket.fileno()):
        return
    with suppress(EOFError):
        request = await lines.receive()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_reply, steering, lines, request)
            with suppress(EOFError):
                await lines.receive()
            nursery.cancel_scope.cancel()


async def _reply(steering: Steering, lines: JsonLines, request: dict[str, Any]) -> None:
    with suppress(trio.BrokenResourceError):
        try:
            match request:
                case {"follow": what}:
                    await _follow(steering.talk, lines, only_asks=what == "asks")
                case {"answer": approval, "is_yes": is_yes, "text": text}:
                    steering.talk.answer(approval, Answer(is_yes, text))
                case {"submit": text}:
                    steering.submit(text)
        except WherryError as error:
            await lines.send({"error": str(error)})
        else:
            await lines.send({})


async def _follow(talk: Talk, lines: JsonLines, *, only_asks: bool) -> None:
    talk.followers.append(follower := Follower())
    facts = None
    try:
        while True:
            if not (follower.ids or follower.is_fresh or facts != talk.facts):
                await talk.next_change()
                continue
            is_fresh, facts = follower.is_fresh, talk.facts
            names = talk.items if is_fresh else follower.ids
            items = [talk.items[name] for name in names if name in talk.items]
            follower.ids, follower.is_fresh = {}, False
            if only_asks:
                items = [each for each in items if each.kind in (Kind.PERMISSION, Kind.QUESTION)]
            while True:
                count = size = 0
                while count < len(items) and size < LONGEST_UPDATE:
                    size += len(items[count].text) + len(items[count].diff)
                    count += 1
                await lines.send(encode(Update(facts, items[:count], is_fresh, not items[count:])))
                if not (items := items[count:]):
                    break
                is_fresh = False
            await trio.sleep(PAUSE_SECONDS)
    finally:
        talk.followers.remove(follower)
