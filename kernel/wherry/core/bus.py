"""The event bus: typed, numbered facts, with a bounded queue for each subscriber."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar, Generic, Self, TypeVar

import attrs
import trio

QUEUE_LENGTH = 1024


class Event:
    """Subclass as a frozen attrs record, and set `kind` to its public name, like `pane.opened`."""

    kind: ClassVar[str]


E = TypeVar("E", bound=Event, covariant=True)


@attrs.frozen
class Resync(Event):
    """Events were dropped because this subscriber fell behind: read the current state again."""

    kind = "resync"


@attrs.frozen
class Numbered(Generic[E]):
    number: int
    event: E


class Subscription(Generic[E]):
    """Iterate over it to receive events in order."""

    def __init__(self, kinds: tuple[type[E], ...]) -> None:
        self._kinds = kinds
        self._queue: deque[Numbered[E | Resync]] = deque()
        self._arrived = trio.Event()

    def offer(self, number: int, event: Event) -> None:
        if not isinstance(event, self._kinds):
            return
        if len(self._queue) >= QUEUE_LENGTH:
            self._queue.clear()
            self._queue.append(Numbered(number, Resync()))
        else:
            self._queue.append(Numbered(number, event))
        self._arrived.set()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Numbered[E | Resync]:
        await self._arrived.wait()
        if len(self._queue) == 1:
            self._arrived = trio.Event()
        return self._queue.popleft()


class Bus:
    def __init__(self) -> None:
        self.number = 0
        """That of the latest event. Numbers start again with each engine."""
        self._subscriptions: list[Subscription[Event]] = []

    def publish(self, event: Event) -> None:
        """Never blocks, and never runs a subscriber's code."""
        self.number += 1
        for subscription in self._subscriptions:
            subscription.offer(self.number, event)

    @contextmanager
    def subscribe(self, *kinds: type[E]) -> Iterator[Subscription[E]]:
        """Receive the events of these kinds that are published inside the block."""
        subscription = Subscription(kinds)
        self._subscriptions.append(subscription)
        try:
            yield subscription
        finally:
            self._subscriptions.remove(subscription)
