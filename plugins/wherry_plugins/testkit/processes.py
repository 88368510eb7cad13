"""Finding and ending the processes of one sandbox, and no others."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

from wherry_plugins.testkit.waiting import eventually

_MARKS = ("HOME", "WHERRY_HOME")


def is_running(pid: int) -> bool:
    """Whether the process exists and has not exited. One that awaits its parent has exited."""
    try:
        process = psutil.Process(pid)
        # Its files stay open until the last of its threads has gone.
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    except psutil.NoSuchProcess:
        return False


def living_in(root: Path) -> list[psutil.Process]:
    """Processes whose HOME or WHERRY_HOME is under `root`, and their descendants.

    A daemon leaves its parent and its session, but keeps its environment.
    """
    found: set[psutil.Process] = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process in found or process.pid == os.getpid():
                continue
            env = process.environ()
            if any(Path(env.get(name, "")).is_relative_to(root) for name in _MARKS):
                found.update([process, *process.children(recursive=True)])
    return [process for process in found if is_running(process.pid)]


def end_all(root: Path) -> None:
    """Kill until none is left, since one may start another as it goes."""
    killed: set[psutil.Process] = set()

    def none_left() -> bool:
        found = living_in(root)
        killed.update(found)
        for process in found:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        # A dying process loses its environment before it lets go of its files.
        return not any(each.is_running() and is_running(each.pid) for each in killed) and not found

    eventually(none_left, f"the processes of {root} to end")
