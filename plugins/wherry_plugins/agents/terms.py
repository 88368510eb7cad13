"""Holds a launch to what its CLI can honour."""

from collections.abc import Iterable

import attrs

from wherry.api import BadInput, Refused
from wherry_plugins.agents.adapter import Adapter, Launch
from wherry_plugins.panes.api import AgentOptions


def check(adapter: Adapter, options: AgentOptions) -> None:
    if options.sandbox and not adapter.honours.sandbox:
        raise Refused(f"{adapter.title} cannot be confined, so --sandbox does not start it.")
    if options.role and not adapter.honours.roles:
        raise BadInput(f"{adapter.title} has no named agents. Leave out :{options.role}.")


def applied(adapter: Adapter, launch: Launch, every: Iterable[Adapter]) -> Launch:
    """With the key in the CLI's own variable, and a notice for what it does without."""
    honours, pane, variable = adapter.honours, launch.pane, launch.api_key_env
    for option, is_given, is_honoured in (
        ("--allow-tool", pane.allowed_tools, honours.allow_tool),
        ("--add-dir", pane.added_dirs, honours.add_dir),
        ("--api-key-env", variable, honours.key_variable or honours.any_key),
    ):
        if is_given and not is_honoured:
            launch.notices.append(
                f"{adapter.title} has nothing for {option}, so it starts without."
            )
    if not (variable and honours.key_variable):
        return launch
    if not (key := launch.env.get(variable)):
        raise BadInput("--api-key-env takes the name of an exported variable, and that is not set.")
    for other in every:
        theirs = other.honours
        is_theirs = variable == theirs.key_variable or key.startswith(theirs.key_prefixes)
        if is_theirs and other.name != adapter.name:
            launch.notices.append(f"{variable} is a key for {other.title}, so it is not passed on.")
            return attrs.evolve(launch, api_key_env=None)
    return attrs.evolve(launch, env={**launch.env, honours.key_variable: key})
