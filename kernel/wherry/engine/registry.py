"""Finding plugins through entry points, and importing them one at a time."""

import json
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import EntryPoint, entry_points
from types import SimpleNamespace
from typing import Any

import pluggy

from wherry.core import plugin as contract
from wherry.core.operation import Operation
from wherry.core.plugin import API_VERSION, Plugin
from wherry.engine.catalogue import describe
from wherry.errors import Failed
from wherry.runtime import RunFolder, write_private

IMPORT_SECONDS = 15

KERNEL = "kernel"
"""The name under which the kernel's own operations and settings are declared."""


class Registry:
    def __init__(self) -> None:
        found = entry_points()
        self.entry_points: dict[str, list[EntryPoint]] = {}
        for entry in found.select(group="wherry.plugins"):
            self.entry_points.setdefault(entry.name, []).append(entry)
        self.frontends = {each.name: each.value for each in found.select(group="wherry.frontends")}
        self.plugins: dict[str, Plugin] = {}
        self.operations: dict[str, tuple[str, Operation[Any, Any]]] = {}
        self.too_slow: set[str] = set()
        self._described: dict[str, object] = {}
        self._pluggy = pluggy.PluginManager("wherry")
        self._pluggy.add_hookspecs(contract)

    def load(self, name: str) -> None:
        """Import and register one plugin, wholly or not at all."""
        entry, *rivals = self.entry_points[name]
        if rivals:
            raise Failed(f"{entry.value} and {rivals[0].value} share this name. Uninstall one.")
        with self._deadline(name):
            module = entry.load()
        self._pluggy.register(module, name)
        try:
            hook = dict(self.implementations("wherry_plugin")).get(name)
            plugin = hook and hook.function()
            if not isinstance(plugin, Plugin):
                raise Failed(f"{entry.value} needs a `wherry_plugin` hook that returns a Plugin.")
            self.add(name, plugin)
        except BaseException:
            self._pluggy.unregister(name=name)
            raise

    def add(self, name: str, plugin: Plugin) -> None:
        if plugin.api != API_VERSION:
            raise Failed(f"it is built for plugin API {plugin.api}; this is API {API_VERSION}.")
        for other, loaded in self.plugins.items():
            if taken := _claims(plugin) & _claims(loaded):
                raise Failed(f"{min(taken)} already belongs to {other}. Switch one of them off.")
        described = {each.name: describe(each) for each in plugin.operations}
        for hook in plugin.hooks:
            namespace: Any = SimpleNamespace(**{hook.__name__: hook})
            self._pluggy.add_hookspecs(namespace)
        self.plugins[name] = plugin
        self._described |= described
        self.operations |= {each.name: (name, each) for each in plugin.operations}

    @contextmanager
    def _deadline(self, name: str) -> Iterator[None]:
        """An import holds up the whole engine, and only a signal can cut it short."""

        def give_up(*_: object) -> None:
            self.too_slow.add(name)
            raise Failed(f"importing it took over {IMPORT_SECONDS} seconds.")

        former = signal.signal(signal.SIGALRM, give_up)
        timer = signal.setitimer(signal.ITIMER_REAL, IMPORT_SECONDS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, *timer)
            signal.signal(signal.SIGALRM, former)

    def write_catalogue(self, run: RunFolder) -> None:
        """The cache that spares the CLI from importing any plugin."""
        catalogue = {
            "operations": self._described,
            "frontends": self.frontends,
            "not_loaded": sorted(self.entry_points.keys() - self.plugins.keys()),
        }
        write_private(run.catalogue, json.dumps(catalogue).encode())

    def implementations(self, hook: str) -> Iterator[tuple[str, pluggy.HookImpl]]:
        """To be called one by one: through pluggy, one exception would lose every result."""
        for implementation in getattr(self._pluggy.hook, hook).get_hookimpls():
            yield implementation.plugin_name, implementation


def _claims(plugin: Plugin) -> set[str]:
    return {
        *(f"the operation {each.name}" for each in plugin.operations),
        *(f"the setting {each.key}" for each in plugin.settings),
        *(f"the event {each.kind}" for each in plugin.events),
        *(f"the hook {each.__name__}" for each in plugin.hooks),
        *(f"the service {each.__module__}.{each.__name__}" for each in plugin.provides),
    }
