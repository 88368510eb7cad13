"""Writes docs/reference.md from what the kernel and the plugins declare."""

import inspect
import json
from pathlib import Path

from wherry.api import encode
from wherry.cli.arguments import flag
from wherry.engine import builtin
from wherry.engine.catalogue import describe
from wherry.engine.registry import KERNEL, Registry

PAGE = Path(__file__).parents[2] / "docs" / "reference.md"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(c.replace("|", "\\|") for c in line) + " |" for line in lines
    )


def spelled(field):
    name = field["metavar"] or "|".join(field["choices"] or [field["name"].upper()])
    if field["type"] == "bool":
        return flag(field) + f"|--no-{flag(field)[2:]}" * field["negatable"]
    return (
        f"-- {name}..."
        if field["rest"]
        else name
        if field["positional"]
        else f"{flag(field)} {name}"
    )


def for_agents(access):
    if access is None:
        return "Only the person can call it."
    if access.fixed:
        return "Agents can always call it."
    verdicts = {name: getattr(access, name) for name in ("own", "autonomous", "guarded", "manual")}
    if len(set(verdicts.values())) == 1:
        return f"For agents: {access.own}."
    return f"For agents: {', '.join(f'{name} {verdict}' for name, verdict in verdicts.items())}."


def command(operation):
    fields = describe(operation)["fields"]
    words = [spelled(each) if each["required"] else f"[{spelled(each)}]" for each in fields]
    usage = " ".join(["wherry", *operation.name.split("."), *words])
    parts = [f"### {operation.name}", f"`{usage}`", operation.summary, operation.description]
    parts.append("\n".join(f"- `{spelled(each)}`: {each['help']}" for each in fields))
    governed = f" Its capability is `{operation.capability}`." * (
        operation.capability != operation.name
    )
    return "\n\n".join(filter(None, [*parts, for_agents(operation.access) + governed]))


def first_paragraph(subject):
    return " ".join(inspect.getdoc(subject).split("\n\n")[0].split())


def page():
    registry = Registry()
    registry.add(KERNEL, builtin.declare(None, registry))
    for name, (entry,) in registry.entry_points.items():
        if entry.dist.name == "wherry":
            registry.load(name)
    plugins = registry.plugins.values()
    operations = [each for _, (_, each) in sorted(registry.operations.items())]
    settings = [
        (f"`{each.key}`", f"`{json.dumps(encode(each.default))}`", each.help)
        for plugin in plugins
        for each in plugin.settings
    ]
    events = [(f"`{e.kind}`", first_paragraph(e)) for plugin in plugins for e in plugin.events]
    hooks = [
        (f"`{hook.__name__}`", name, first_paragraph(hook))
        for name, plugin in registry.plugins.items()
        for hook in plugin.hooks
    ]
    parts = [
        "# Reference",
        "Generated from the declarations by `python tests/docs/reference.py`."
        " [Permissions](permissions.md) explains what is said of agents here.",
        "## Settings",
        table(("Key", "Default", "Meaning"), sorted(settings)),
        "## Events",
        table(("Kind", "Meaning"), sorted(events)),
        "## Hooks",
        table(("Hook", "Of plugin", "Meaning"), sorted(hooks)),
        "## Operations",
        "Each takes `--json`.",
        *(command(each) for each in operations if "cli" in each.surfaces),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
