"""The list of commands, for help and for a command that does not exist."""

import difflib
from typing import Any

from wherry.text import inert

ENGINE_VERBS = {
    "start": "Start the engine. Other commands do this when they need it.",
    "restart": "Start a new engine, to pick up an upgrade or a plugin. Panes keep running.",
    "stop": "Stop the engine. Panes keep running.",
    "status": "Say whether the engine is running, without starting it.",
}
COMPLETION = "Print a completion script for bash, zsh or fish."

_INTRODUCTION = """\
usage: wherry [COMMAND] [--json]

A workspace for a fleet of coding agents. With no command, it opens this project.
"""


def commands(catalogue: dict[str, Any]) -> dict[str, str]:
    """Each command's words and summary."""
    found = {
        name.replace(".", " "): entry["summary"]
        for name, entry in catalogue["operations"].items()
        if "cli" in entry["surfaces"]
    }
    found |= {f"engine {verb}": summary for verb, summary in ENGINE_VERBS.items()}
    found |= {name: f"Open the {name} frontend." for name in catalogue["frontends"]}
    found["completion"] = COMPLETION
    return dict(sorted(found.items(), key=lambda command: command[0].split()[0]))


def overview(catalogue: dict[str, Any], noun: str | None) -> str:
    """All commands, or those of one noun. Empty if there is no such noun."""
    rows = [
        f"  {command:<18} {summary}"
        for command, summary in commands(catalogue).items()
        if noun in (None, command.split()[0])
    ]
    heading = f"usage: wherry {noun} VERB [--json]\n" if noun else _INTRODUCTION
    footer = "\n`wherry COMMAND --help` describes one command."
    return "\n".join([heading, *rows, footer]) if rows else ""


def unknown_command(catalogue: dict[str, Any], words: list[str]) -> str:
    verbs = overview(catalogue, words[0])
    if verbs and (len(words) == 1 or words[1].startswith("-")):
        return f"`wherry {words[0]}` needs a verb.\n{verbs}"
    typed = " ".join(words[:2])
    close = difflib.get_close_matches(typed, commands(catalogue), n=1)
    hint = f"Did you mean `wherry {close[0]}`?" if close else "`wherry --help` lists them."
    if missing := ", ".join(catalogue["not_loaded"]):
        hint += f"\nSome plugins are not loaded ({missing}): `wherry plugin list` says why."
    return inert(f"there is no command `{typed}`. {hint}")
