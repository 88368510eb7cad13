"""What a plugin declares, and what it is given while it runs."""

from __future__ import annotations

import enum
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import attrs
import pluggy
import trio

from wherry.core.approvals import Approval, Approvals
from wherry.core.bus import Bus, Event
from wherry.core.callers import Caller, Callers
from wherry.core.folders import Folders
from wherry.core.key import Vault
from wherry.core.limits import Limits
from wherry.core.operation import Call, Operation, Request, Response
from wherry.core.policy import Rules
from wherry.core.settings import Setting, Settings
from wherry.core.store import Store
from wherry.errors import Failed, Refused
from wherry.runtime import make_private

if TYPE_CHECKING:
    from wherry.engine.kernel import Kernel

T = TypeVar("T")

API_VERSION = 1

hookspec = pluggy.HookspecMarker("wherry")
hookimpl = pluggy.HookimplMarker("wherry")


@attrs.frozen(kw_only=True)
class Plugin:
    """A plugin's declaration. Its name is that of its entry point."""

    summary: str
    api: int = API_VERSION
    requires: Sequence[type] = ()
    """Services, by class. The plugin runs only while all of them do."""
    provides: Sequence[type] = ()
    """`start` must hand an instance of each to `context.provide`."""
    operations: Sequence[Operation[Any, Any]] = ()
    settings: Sequence[Setting[Any]] = ()
    events: Sequence[type[Event]] = ()
    hooks: Sequence[Callable[..., object]] = ()
    """The `@hookspec` functions through which others extend this plugin."""
    migrations: Sequence[str] = ()
    """SQL scripts for `context.store`. Once released, only ever append to them."""
    start: Callable[[Context], Awaitable[None]] | None = None
    tasks: Sequence[Callable[[Context], Awaitable[None]]] = ()
    """Run in the background after `start`. If one raises, the plugin is restarted."""
    stop: Callable[[Context, bool], Awaitable[Sequence[str] | None]] | None = None
    """Called when the engine stops on purpose, and told whether to end all that it started.
    It can return remarks for the person."""
    restrict: Callable[[Context, Caller, str], Awaitable[Rules]] | None = None
    """Extra rules for an agent that uses a capability. They can only tighten policy, and so can
    raising `Refused`."""
    grant: Callable[[Context, Caller], Awaitable[Rules]] | None = None
    """Rules that the person gave to one agent. They count as saved ones do, but replace none."""


@hookspec
def wherry_plugin() -> Plugin:  # type: ignore[empty-body]
    """Return the plugin's declaration."""


class PluginState(enum.StrEnum):
    STARTING = "starting"
    RUNNING = "running"
    WAITING = "waiting"
    FAILED = "failed"
    DISABLED = "disabled"


@attrs.frozen
class PluginStatus:
    name: str
    state: PluginState
    summary: str
    reason: str | None
    """Why it is not running."""


@attrs.frozen
class PluginChanged(Event):
    """A plugin started, failed or is waiting for another."""

    kind = "plugin.changed"
    name: str
    state: PluginState


class Context:
    """One run of one plugin. A restarted plugin gets a new context."""

    def __init__(self, kernel: Kernel, name: str, nursery: trio.Nursery) -> None:
        self.name = name
        self.nursery = nursery
        """Cancelled when the plugin stops."""
        self.cleanup = ExitStack()
        """Unwound after that."""
        self.folders: Folders = kernel.folders
        self.settings: Settings = kernel.settings
        self.bus: Bus = kernel.bus
        self.callers: Callers = kernel.callers
        self.approvals: Approvals = kernel.approvals
        self.limits: Limits = kernel.limits
        self.vault: Vault = kernel.vault
        self.services: dict[type, Any] = {}
        self._kernel = kernel
        self._store: Store | None = None

    @property
    def store(self) -> Store:
        """The plugin's own SQLite file, if it declares migrations."""
        if self._store is None:
            raise RuntimeError(f"plugin {self.name} has no store: it declares no migrations")
        return self._store

    async def open_store(self, migrations: Sequence[str]) -> None:
        self._store = await Store.open(self.folders.data / f"{self.name}.db", migrations)
        self.cleanup.callback(self._store.close)
        self.nursery.start_soon(self._store.keep_scrubbed)

    def folder(self) -> Path:
        """An owner-only folder for the plugin's own files."""
        folder = self.folders.data / self.name
        make_private(folder)
        return folder

    def provide(self, kind: type[T], service: T) -> None:
        self.services[kind] = service

    def find(self, kind: type[T]) -> T | None:
        """A service, if the plugin that provides it is running. Do not hold on to it."""
        service: T | None = self.services.get(kind, self._kernel.supervisor.service(kind))
        return service

    def get(self, kind: type[T]) -> T:
        """A service that this plugin provides or requires."""
        if (service := self.find(kind)) is None:
            raise Failed(f"no running plugin provides {kind.__name__}. See `wherry plugin list`.")
        return service

    def extensions(self, hook: Callable[[Context], T]) -> list[T]:
        """What each running plugin's implementation of `hook` returns, given its own context."""
        return self._kernel.supervisor.extensions(hook)

    def plugins(self) -> list[PluginStatus]:
        return self._kernel.supervisor.statuses()

    def operations(self) -> list[Operation[Any, Any]]:
        return [each for _, each in self._kernel.supervisor.registry.operations.values()]

    async def serve(self, call: Call, operation: str, arguments: object) -> Any:
        """Run an operation on JSON data, for a plugin that offers operations over its own route.

        `call` says who asked, from where, and under which id.
        """
        return await self._kernel.dispatcher.run(
            operation, arguments, call.caller, call.origin, notices=call.notices, call_id=call.id
        )

    async def approve(self, call: Call, approval: str) -> Approval:
        """Carry out a pending request, once, as the agent that asked."""
        if not call.caller.is_person:
            raise Refused("only the person can approve.")
        return await self._kernel.dispatcher.approve(approval, call.notices)

    async def dispatch(
        self, call: Call, operation: Operation[Request, Response], request: Request
    ) -> Response:
        """Run another operation for the caller of `call`, under the policy that applies to them."""
        response: Response = await self._kernel.dispatcher.run(
            operation.name, request, call.caller, call.origin, notices=call.notices
        )
        return response
