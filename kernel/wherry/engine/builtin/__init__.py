"""The kernel's own operations and settings, declared as a plugin's would be."""

from __future__ import annotations

import fnmatch
from typing import TYPE_CHECKING

import attrs

from wherry.core.approvals import ApprovalChanged
from wherry.core.bus import Resync
from wherry.core.callers import CallerRetired
from wherry.core.plugin import Context, Plugin, PluginChanged
from wherry.core.policy import LOOSER, Preset, Verdict
from wherry.core.settings import Setting, SettingsChanged
from wherry.engine.builtin import config, status
from wherry.engine.registry import Registry

if TYPE_CHECKING:
    from wherry.engine.kernel import Kernel

OPERATIONS = (*status.OPERATIONS, *config.OPERATIONS)
FRONTEND = Setting("frontend", str, "tui", "The frontend that a bare `wherry` opens.")
DISABLED = Setting[tuple[str, ...]](
    "plugins.disabled", tuple[str, ...], (), "Plugins to leave off, from the next engine start."
)
PRESET = Setting("autonomy.preset", Preset, Preset.AUTONOMOUS, "What agents may do unasked.")
ACTIONS = Setting[dict[str, Verdict]](
    "autonomy.actions",
    dict[str, Verdict],
    {},
    "`allow`, `ask` or `deny` by capability, in place of the preset. `pane.*` matches several.",
)


def declare(kernel: Kernel, registry: Registry) -> Plugin:
    def check_actions(rules: dict[str, Verdict]) -> None:
        """A mistyped rule would silently deny nothing."""
        operations = [each for _, each in registry.operations.values()]
        known = {each.capability for each in operations if each.access and not each.access.fixed}
        known.add(LOOSER)
        nouns = {name.partition(".")[0] for name in (*registry.operations, LOOSER)}
        all_loaded = registry.plugins.keys() >= registry.entry_points.keys()
        for pattern in (rule.partition(":")[0] for rule in rules):
            judgeable = all_loaded or pattern.partition(".")[0] in nouns
            if judgeable and not fnmatch.filter(known, pattern):
                raise ValueError(f"agents have no such capability, only {', '.join(sorted(known))}")

    def check_plugins(names: tuple[str, ...]) -> None:
        if unknown := set(names) - registry.entry_points.keys():
            raise ValueError(f"there is no plugin {min(unknown)}")

    def check_frontend(name: str) -> None:
        if name not in registry.frontends:
            raise ValueError(f"there is no frontend {name}, only {', '.join(registry.frontends)}")

    async def start(context: Context) -> None:
        context.provide(status.Own, status.Own(kernel))
        await context.nursery.start(kernel.approvals.expire_with, kernel.callers)

    return Plugin(
        summary="The engine itself.",
        provides=[status.Own],
        start=start,
        operations=OPERATIONS,
        settings=[
            attrs.evolve(FRONTEND, check=check_frontend),
            attrs.evolve(DISABLED, check=check_plugins),
            PRESET,
            attrs.evolve(ACTIONS, check=check_actions),
        ],
        events=[
            Resync,
            CallerRetired,
            ApprovalChanged,
            PluginChanged,
            SettingsChanged,
        ],
    )
