"""Runs each plugin in its own nursery: started in dependency order, restarted with back-off."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import attrs
import trio

from wherry.core.plugin import Context, Plugin, PluginChanged, PluginState, PluginStatus
from wherry.engine import builtin
from wherry.engine.registry import KERNEL, Registry
from wherry.errors import Failed, WherryError

if TYPE_CHECKING:
    from wherry.engine.kernel import Kernel

log = logging.getLogger(__name__)
T = TypeVar("T")

RETRY_SECONDS = (0.2, 1, 5, 20, 60)
"""After these a plugin stays failed until the engine restarts, so a broken one costs nothing."""
HEALTHY_SECONDS = 60
"""A run this long earns back the retries."""
PATIENCE_SECONDS = 3
"""After this the engine serves, and only a slow plugin's own callers wait for it."""
START_SECONDS = 20
STOP_SECONDS = 20


@attrs.define
class _Slot:
    name: str
    state: PluginState = PluginState.STARTING
    reason: str | None = None
    context: Context | None = None
    """Set while it runs."""
    calls: set[trio.CancelScope] = attrs.Factory(set)


class Supervisor:
    def __init__(self, kernel: Kernel) -> None:
        self.registry = Registry()
        self._kernel = kernel
        self._slots = {name: _Slot(name) for name in (KERNEL, *sorted(self.registry.entry_points))}
        self._running: list[Context] = []
        """In the order that they started."""
        self._changed = trio.Event()

    async def run(self, task_status: trio.TaskStatus[None]) -> None:
        """Reports that it has started once every plugin runs, has failed, or lacks a service."""
        settings = self._kernel.settings
        self.registry.add(KERNEL, builtin.declare(self._kernel, self.registry))
        settings.declare(self.registry.plugins[KERNEL].settings, excuse=())
        async with trio.open_nursery() as nursery:
            for slot in self._slots.values():
                if slot.name in settings[builtin.DISABLED] and slot.name != KERNEL:
                    self._set(slot, PluginState.DISABLED, "it is named in plugins.disabled.")
                else:
                    nursery.start_soon(self._supervise, slot, self._load(slot))
            self._publish()
            with trio.move_on_after(PATIENCE_SECONDS):
                await self._until(self._all_settled)
            task_status.started()
            await trio.sleep_forever()

    async def stop(self, end_everything: bool) -> list[str]:
        """Stop the plugins in the reverse of the order that they started."""
        remarks: list[str] = []
        for context in [each for each in self._running[::-1] if each.name != KERNEL]:
            if stop := self.registry.plugins[context.name].stop:
                with trio.move_on_after(STOP_SECONDS):
                    try:
                        remarks += await stop(context, end_everything) or ()
                    except Exception:
                        log.exception("plugin %s did not stop cleanly", context.name)
            context.nursery.cancel_scope.cancel()
            with trio.move_on_after(STOP_SECONDS):
                while context in self._running:
                    await self._changed.wait()
        return remarks

    async def let_start(self, name: str) -> None:
        """Wait while the plugin, or one that it may be waiting for, is starting."""
        slot = self._slots[name]
        await self._until(lambda: slot.context is not None or self._all_settled())

    def statuses(self) -> list[PluginStatus]:
        unknown = Plugin(summary="")
        return [
            PluginStatus(
                name, slot.state, self.registry.plugins.get(name, unknown).summary, slot.reason
            )
            for name, slot in self._slots.items()
            if name != KERNEL
        ]

    def service(self, kind: type) -> Any:
        return next((each.services[kind] for each in self._running if kind in each.services), None)

    def extensions(self, hook: Callable[[Context], T]) -> list[T]:
        results: list[Any] = []
        for name, implementation in self.registry.implementations(hook.__name__):
            if context := self._slots[name].context:
                try:
                    results.append(
                        implementation.function(*[context] * len(implementation.argnames))
                    )
                except Exception:
                    log.exception("plugin %s failed in %s", name, hook.__name__)
        return results

    @contextmanager
    def entering(self, name: str) -> Iterator[Context]:
        """Work inside a plugin from outside its nursery. It is cut short if the plugin stops."""
        slot = self._slots[name]
        if slot.context is None:
            raise Failed(f"plugin {name} is not running: {slot.reason or 'it is starting.'}")
        with trio.CancelScope() as scope:
            slot.calls.add(scope)
            try:
                yield slot.context
            finally:
                slot.calls.remove(scope)
                if scope.cancel_called:
                    self._notify()
        if scope.cancelled_caught:
            raise Failed(f"plugin {name} stopped in the middle. Check the result, then try again.")

    def _load(self, slot: _Slot) -> bool:
        try:
            if slot.name not in self.registry.plugins:
                self.registry.load(slot.name)
        except (Exception, SystemExit) as error:
            self._fail(slot, error)
            return False
        return True

    def _publish(self) -> None:
        loaded = self.registry.plugins
        self._kernel.settings.declare(
            [setting for plugin in loaded.values() for setting in plugin.settings],
            excuse=self._slots.keys() - loaded.keys(),
        )
        self.registry.write_catalogue(self._kernel.folders.run)

    async def _supervise(self, slot: _Slot, loaded: bool) -> None:
        retries = iter(RETRY_SECONDS)
        while True:
            began = trio.current_time()
            try:
                while loaded and not self._kernel.stopping.is_set():
                    await self._run_once(slot, self.registry.plugins[slot.name])
            except* (Exception, SystemExit) as error:
                self._fail(slot, error)
            if trio.current_time() - began > HEALTHY_SECONDS:
                retries = iter(RETRY_SECONDS)
            if (delay := next(retries, None)) is None or self._kernel.stopping.is_set():
                return
            await trio.sleep(delay)
            if (
                not loaded
                and slot.name not in self.registry.too_slow
                and (loaded := self._load(slot))
            ):
                self._publish()

    async def _run_once(self, slot: _Slot, plugin: Plugin) -> None:
        """Returns when a service that the plugin requires goes away."""
        while missing := self._missing(plugin):
            self._set(slot, PluginState.WAITING, f"no running plugin provides {missing}.")
            await self._changed.wait()
        self._set(slot, PluginState.STARTING)
        context = None
        try:
            async with trio.open_nursery() as nursery:
                context = Context(self._kernel, slot.name, nursery)
                await _start(plugin, context)
                slot.context = context
                self._running.append(context)
                self._set(slot, PluginState.RUNNING)
                await self._until(lambda: bool(self._missing(plugin)))
                nursery.cancel_scope.cancel()
        finally:
            for call in slot.calls:
                call.cancel()
            with trio.move_on_after(STOP_SECONDS, shield=True):  # they may have tidying to do
                await self._until(lambda: not slot.calls)
            if slot.context:
                self._running.remove(slot.context)
            slot.context = None
            self._set(slot, PluginState.STARTING)
            if context:
                context.cleanup.close()

    def _missing(self, plugin: Plugin) -> str:
        return " or ".join(kind.__name__ for kind in plugin.requires if self.service(kind) is None)

    def _all_settled(self) -> bool:
        return not any(map(self._is_starting, self._slots.values()))

    def _is_starting(self, slot: _Slot) -> bool:
        if slot.state is PluginState.WAITING:
            return not self._missing(self.registry.plugins[slot.name])
        return slot.state is PluginState.STARTING

    def _fail(self, slot: _Slot, error: BaseException) -> None:
        log.error("plugin %s failed", slot.name, exc_info=error)
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        reason = (
            str(error) if isinstance(error, WherryError) else f"{type(error).__name__}: {error}"
        )
        self._set(slot, PluginState.FAILED, reason)

    def _set(self, slot: _Slot, state: PluginState, reason: str | None = None) -> None:
        if (slot.state, slot.reason) != (state, reason):
            slot.state, slot.reason = state, reason
            self._kernel.bus.publish(PluginChanged(slot.name, state))
            self._notify()

    def _notify(self) -> None:
        self._changed.set()
        self._changed = trio.Event()

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            await self._changed.wait()


async def _start(plugin: Plugin, context: Context) -> None:
    with trio.move_on_after(START_SECONDS) as deadline:
        if plugin.migrations:
            await context.open_store(plugin.migrations)
        if plugin.start:
            await plugin.start(context)
    if deadline.cancelled_caught:
        raise Failed(f"it did not start within {START_SECONDS} seconds.")
    for kind in plugin.provides:
        if kind not in context.services:
            raise Failed(f"it declares {kind.__name__}, but did not provide it.")
    for task in plugin.tasks:
        context.nursery.start_soon(task, context)
