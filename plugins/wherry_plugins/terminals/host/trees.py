"""Ending process trees: politely, then by force, and then checking that they are gone.

A tree is a terminal's first process, every process that bears its mark (see `wherry.lineage`), and
their descendants. Names play no part, and psutil checks a process's start time before each signal.
"""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

import psutil

from wherry.lineage import Mark, mark_of
from wherry_plugins.terminals.host.loop import Loop, Timer
from wherry_plugins.terminals.host.system import System

POLITE_SECONDS = 2.0
GIVE_UP_SECONDS = 6.0


class _Ending:
    def __init__(self, mark: Mark, began: float, done: Callable[[list[int]], None]) -> None:
        self.mark, self.began, self.done = mark, began, done
        self.known: set[psutil.Process] = set()
        self.asked = False


class Trees:
    def __init__(self, loop: Loop, system: System) -> None:
        self.endings: list[_Ending] = []
        self._loop, self._system = loop, system
        self._timer = Timer(loop, self._sweep)

    def end(self, mark: Mark, root: int | None, done: Callable[[list[int]], None]) -> None:
        """`root` is a child that has not been waited for. `done` gets the pids that survived."""
        ending = _Ending(mark, self._loop.now, done)
        if root is not None:
            ending.known.add(psutil.Process(root))
        self.endings.append(ending)
        self._timer.within(0)

    def look_again(self) -> None:
        if self.endings:
            self._timer.within(0.002)

    def _sweep(self) -> None:
        """One pass over the system's processes serves every tree that is being ended."""
        self._timer.within(0.05)
        children: dict[int, list[psutil.Process]] = defaultdict(list)
        marked: dict[Mark | None, list[psutil.Process]] = defaultdict(list)
        alive = set()
        for pid in psutil.pids():
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                with process.oneshot():
                    if process.status() != psutil.STATUS_ZOMBIE:
                        children[process.ppid()].append(process)
                        alive.add(process)
                        marked[mark_of(process)].append(process)
        for ending in self.endings[:]:
            found = [*ending.known & alive, *marked[ending.mark]]
            ending.known = set()
            while found:
                if (process := found.pop()) not in ending.known:
                    ending.known.add(process)
                    found += children[process.pid]
            self._press(ending)
        if not self.endings:
            self._timer.cancel()

    def _press(self, ending: _Ending) -> None:
        waited = self._loop.now - ending.began
        if not ending.known or waited > GIVE_UP_SECONDS:
            self.endings.remove(ending)
            ending.done(sorted(process.pid for process in ending.known))
            return
        for process in ending.known:
            with suppress(psutil.Error):
                if waited > POLITE_SECONDS:
                    process.kill()
                elif not ending.asked:  # later arrivals are the tidying that this allows for
                    self._system.ask_to_end(process)
        ending.asked = True
