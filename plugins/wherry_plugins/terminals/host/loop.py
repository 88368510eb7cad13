"""Descriptors and timers."""

import heapq
import itertools
import logging
import os
import selectors
import time
from collections import deque
from collections.abc import Callable

log = logging.getLogger(__name__)

Callback = Callable[[], object]


class Loop:
    def __init__(self) -> None:
        self.now = time.monotonic()
        self.running = True
        self.selector = selectors.DefaultSelector()
        self._timers: list[tuple[float, int, Timer]] = []
        self._order = itertools.count()

    def run(self, after_each_poll: Callback) -> None:
        timers, select = self._timers, self.selector.select
        while self.running:
            ready = select(max(0, timers[0][0] - time.monotonic()) if timers else None)
            self.now = time.monotonic()
            try:
                for key, events in ready:
                    port: Port = key.data
                    if events & port.events & selectors.EVENT_WRITE:
                        port.flush()
                    if events & port.events & selectors.EVENT_READ:
                        port.on_readable()
                after_each_poll()
                while timers and timers[0][0] <= self.now:
                    when, _, timer = heapq.heappop(timers)
                    if timer.due == when:
                        timer.due = None
                        timer.callback()
            except Exception:  # a fault with one terminal must not end the rest
                log.exception("carrying on after a fault")

    def schedule(self, timer: "Timer", when: float) -> None:
        timer.due = when
        heapq.heappush(self._timers, (when, next(self._order), timer))


class Timer:
    def __init__(self, loop: Loop, callback: Callback) -> None:
        self.due: float | None = None
        self.callback = callback
        self._loop = loop

    def within(self, seconds: float) -> None:
        """Fire once, no later than this."""
        when = self._loop.now + seconds
        if self.due is None or when < self.due:
            self._loop.schedule(self, when)

    def cancel(self) -> None:
        self.due = None


class Port:
    """A descriptor that never blocks. It owns the descriptor, and queues what will not fit."""

    def __init__(self, loop: Loop, fd: int, on_readable: Callback) -> None:
        os.set_blocking(fd, False)
        self.fd = fd
        self.on_readable = on_readable
        self.on_drained: Callback | None = None
        self.backlog = 0
        self.events = 0
        self._selector = loop.selector
        self._queue: deque[memoryview] = deque()
        self._reading = True
        self._update()

    def read(self, most: int = 1 << 16) -> bytes | None:
        """None if there is nothing yet, and empty at the end."""
        try:
            return os.read(self.fd, most)
        except BlockingIOError:
            return None
        except OSError:  # a PTY's end is EIO
            return b""

    def write(self, data: bytes) -> None:
        if self.fd < 0 or not data:
            return
        if not self._queue:
            sent = self._send(data)
            if sent == len(data):
                return
            data = data[sent:]
        self._queue.append(memoryview(data))
        self.backlog += len(data)
        self._update()

    def flush(self) -> None:
        while self._queue:
            sent = self._send(self._queue[0])
            self.backlog -= sent
            if sent < len(self._queue[0]):
                self._queue[0] = self._queue[0][sent:]
                return
            self._queue.popleft()
        self._update()
        if self.on_drained:
            self.on_drained()

    def drop_backlog(self) -> None:
        """Forget what is queued, except the rest of a write that has begun."""
        while len(self._queue) > 1:
            self.backlog -= len(self._queue.pop())

    def listen(self, reading: bool) -> None:
        self._reading = reading
        self._update()

    def close(self) -> None:
        if self.fd >= 0:
            self._queue.clear()
            self.backlog = 0
            self.listen(False)
            os.close(self.fd)
            self.fd = -1

    def _send(self, data: bytes | memoryview) -> int:
        try:
            return os.write(self.fd, data)
        except BlockingIOError:
            return 0
        except OSError:  # the other end has gone, which the reader will find out
            return len(data)

    def _update(self) -> None:
        events = selectors.EVENT_READ * self._reading | selectors.EVENT_WRITE * bool(self._queue)
        if events == self.events or self.fd < 0:
            return
        if self.events:
            self._selector.unregister(self.fd)
        if events:
            self._selector.register(self.fd, events, self)
        self.events = events
