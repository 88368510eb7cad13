"""A project's own rules for its agents. The policy engine lets them tighten, and never loosen."""

import os
from pathlib import Path

import trio

from wherry.api import BadInput, Caller, Context, Rules, Verdict, decode, read_toml

_TABLE = "autonomy.actions."


async def restrict(context: Context, caller: Caller, capability: str) -> Rules:
    if caller.scope is None:
        return {}
    return await trio.to_thread.run_sync(_read, Path(caller.scope), abandon_on_cancel=True)


def _read(root: Path) -> Rules:
    """Raises for any mistake: a rule that is passed over would let through what it forbids."""
    path = root / ".wherry" / "config.toml"
    if not os.path.isdir(path.parent):
        return {}
    if os.path.lexists(path) and not os.path.isfile(path):
        raise BadInput(f"cannot read {path}: it is not a file, or a link to one. Replace it.")
    rules = {}
    for key, value in read_toml(path).items():
        if not key.startswith(_TABLE):
            raise BadInput(
                f"{path}: a project cannot set {key}. It can have rules under [autonomy.actions],"
                ' such as "pane.open" = "ask".'
            )
        rules[key.removeprefix(_TABLE)] = decode(value, Verdict, f"{path}: {key}")
    return rules
