"""Runs one chat. prompt_toolkit needs asyncio, so trio runs as its guest, on the same thread."""

import asyncio
import json
import pkgutil
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import trio

from wherry.api import WherryError, decode
from wherry.runtime import RunFolder
from wherry_plugins.chat.program import serving
from wherry_plugins.chat.program.driver import Driver, Spec
from wherry_plugins.chat.program.screen import Screen
from wherry_plugins.chat.program.steering import Steering
from wherry_plugins.chat.program.talk import Talk


async def converse(spec: Spec, shown: "asyncio.Future[Screen]") -> int:
    """Returns the exit code."""
    kind: type[Driver] = pkgutil.resolve_name(spec.driver)
    talk = Talk(spec, has_hooks=kind.has_hooks)
    driver = kind(talk, spec)
    problem: Exception | None = None
    try:
        async with trio.open_nursery() as nursery:
            steering = Steering(talk, driver, nursery)
            shown.set_result(screen := Screen(steering))
            nursery.start_soon(screen.follow)
            await nursery.start(serving.serve, steering, RunFolder(spec.run_folder), spec.pane)
            await nursery.start(_drive, driver, steering)
            nursery.start_soon(steering.serve)
            if spec.task is not None:
                steering.submit(spec.task)
                steering.submit("/exit")
    except* WherryError as errors:
        problem = errors
        while isinstance(problem, ExceptionGroup):
            problem = problem.exceptions[0]
        talk.notice(str(problem), failed=True)
    await talk.finish(str(problem or "it was ended"))
    return int(bool(problem or (spec.task is not None and talk.failure)))


async def _drive(driver: Driver, steering: Steering, task_status: trio.TaskStatus[None]) -> None:
    await driver.serve(task_status)
    steering.end()


async def host(spec: Spec) -> int:
    loop = asyncio.get_running_loop()
    shown: asyncio.Future[Screen] = loop.create_future()
    ended: asyncio.Future[Any] = loop.create_future()
    trio.lowlevel.start_guest_run(
        converse,
        spec,
        shown,
        run_sync_soon_threadsafe=loop.call_soon_threadsafe,
        run_sync_soon_not_threadsafe=loop.call_soon,
        done_callback=ended.set_result,
        host_uses_signal_set_wakeup_fd=True,
    )
    await asyncio.wait([shown, ended], return_when=asyncio.FIRST_COMPLETED)
    if shown.done():
        drawing = asyncio.create_task(shown.result().app.run_async(handle_sigint=False))
        await asyncio.wait([drawing, ended], return_when=asyncio.FIRST_COMPLETED)
        drawing.cancel()
        with suppress(asyncio.CancelledError, EOFError):
            await drawing
        shown.result().print_settled()
    return int(ended.result().unwrap()) if ended.done() else 1


if __name__ == "__main__":
    signal.signal(signal.SIGINT, lambda *_: None)
    launch = decode(json.loads(Path(sys.argv[1]).read_bytes()), Spec, "the chat's launch")
    Path(sys.argv[1]).unlink()
    sys.exit(asyncio.run(host(launch)))
