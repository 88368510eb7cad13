"""`wherry action`: looking back at edits and commands."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated

import attrs

from wherry.api import Access, Arg, Call, Nothing, Reach, Target, Verdict, operation, table
from wherry_plugins.hands.history import Action, History, Kind
from wherry_plugins.hands.runner import Runner
from wherry_plugins.panes.api import the_callers_project

NOT_FOUND = 127


@attrs.frozen
class Named:
    id: Annotated[str, Arg("the id of the command or edit")]


async def _latest(call: Call, name: str) -> Action:
    if (run := call.context.get(Runner).runs.get(name)) is None:
        return await call.context.get(History).get(name)
    return attrs.evolve(run.action, output=run.output.text()) if run.output else run.action


def the_action(verb: str) -> Callable[[Call, Named], Awaitable[Target]]:
    async def resolve(call: Call, request: Named) -> Target:
        action = await _latest(call, request.id)
        reach = Reach.OWN if action.by == call.caller.id else Reach.FOREIGN
        return Target(action.id, f"{verb} {action.kind} {action.id} of {action.by_name}", reach)

    return resolve


def show_action(action: Action) -> str:
    lines = [action.output.removesuffix("\n")] * bool(action.output)
    if action.kind is Kind.EDIT:
        return "\n".join(lines)
    if action.jailed and action.exit_code == NOT_FOUND:
        lines.append("[The jail has only the system's programs, and what jail.readable adds.]")
    if action.exit_code != 0 or action.jailed or not lines:
        lines.append(f"[It {action.ending or 'is running'}{' in the jail' * action.jailed}.]")
    if action.discarded:
        lines.append(f"[These changes were thrown away: {', '.join(action.discarded)}]")
    return "\n".join(lines)


def _show_list(actions: list[Action]) -> str:
    rows = [
        (e.id, e.by_name, "jail" if e.jailed else e.kind, e.ending or "is running", e.subject)
        for e in actions
    ]
    header = ("ID", "BY", "KIND", "RESULT", "WHAT")
    return table(header, rows, spare=("KIND",)) if rows else "Nothing has been edited or run."


@operation(
    "action.list",
    access=Access.always(Verdict.ALLOW),
    target=the_callers_project("list the edits and commands of"),
    show=_show_list,
    reads=True,
)
async def list_all(call: Call, request: Nothing) -> list[Action]:
    """List this project's edits and commands, newest first. An agent sees its own."""
    assert call.target
    found, runs = (
        await call.context.get(History).of(Path(call.target.id)),
        call.context.get(Runner).runs,
    )
    latest = [attrs.evolve(runs[e.id].action, output="") if e.id in runs else e for e in found]
    return [each for each in latest if call.caller.is_person or each.by == call.caller.id]


@operation(
    "action.show",
    access=Access.always(Verdict.ALLOW),
    target=the_action("read"),
    show=show_action,
    reads=True,
)
async def show(call: Call, request: Named) -> Action:
    """Show an edit's diff, or a command's output so far."""
    return await _latest(call, request.id)
