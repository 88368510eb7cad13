"""`wherry jail`."""

from pathlib import Path

import attrs

from wherry.api import (
    Access,
    Call,
    Context,
    Nothing,
    Plugin,
    Verdict,
    WherryError,
    hookimpl,
    operation,
    table,
)
from wherry_plugins.doctor.api import Check, Finding, Health
from wherry_plugins.jail.service import PROGRAM, READABLE, SCHEMA, Jail, JailSwitched, Unavailable
from wherry_plugins.panes.api import Panes, own_place
from wherry_plugins.projects.api import Projects
from wherry_plugins.views.api import Action, Column, View


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(
        summary="Runs agents' commands where nothing that they do can last.",
        requires=[Panes, Projects],
        provides=[Jail],
        operations=[turn_on, turn_off, status, list_all],
        settings=[PROGRAM, READABLE],
        events=[JailSwitched],
        migrations=[SCHEMA],
        start=_start,
    )


async def _start(context: Context) -> None:
    context.provide(Jail, await Jail.load(context))


@attrs.frozen
class Status:
    project: Path
    on: bool
    method: str | None
    """`overlay`, or the slower `copy`. None if there can be no jail."""
    problem: str | None


def _show(status: Status) -> str:
    if status.on and not status.problem:
        how = "an overlay" if status.method == "overlay" else "a copy"
        return f"The jail is on in {status.project}. Commands run unasked, over {how} of it."
    state = "on" if status.on else "off"
    lack = f", and cannot be used: {status.problem}" * bool(status.problem)
    return f"The jail is {state} in {status.project}{lack}. Each command waits for approval."


@operation("jail.status", access=Access.always(Verdict.ALLOW), show=_show, reads=True)
async def status(call: Call, request: Nothing) -> Status:
    """Say whether this project's commands run in the jail, and whether they can."""
    jail, place = call.context.get(Jail), await own_place(call)
    root = place.project.root
    try:
        cell = await jail.cell(place)
    except Unavailable as problem:
        return Status(root, root in jail.roots, None, str(problem))
    return Status(root, root in jail.roots, "overlay" if cell.is_overlay else "copy", None)


async def _switch(call: Call, *, on: bool) -> Status:
    await call.context.get(Jail).switch((await own_place(call)).project.root, on=on)
    return await status.handler(call, Nothing())


@operation("jail.on", show=_show)
async def turn_on(call: Call, request: Nothing) -> Status:
    """Have `wherry run` jail this project's commands, which then need no approval."""
    return await _switch(call, on=True)


@operation("jail.off", show=_show)
async def turn_off(call: Call, request: Nothing) -> Status:
    """Have `wherry run` ask before each of this project's commands, and run it for real."""
    return await _switch(call, on=False)


def _show_list(found: list[Status]) -> str:
    rows = [(each.project, "on" if each.on else "off", each.problem) for each in found]
    return table(("PROJECT", "JAIL", "PROBLEM"), rows)


@operation("jail.list", show=_show_list, reads=True)
async def list_all(call: Call, request: Nothing) -> list[Status]:
    """List this project, and the others that have the jail on."""
    here = await status.handler(call, request)
    others = sorted(call.context.get(Jail).roots - {here.project})
    return [here, *(Status(root, True, None, None) for root in others)]


@hookimpl
def wherry_views(context: Context) -> list[View]:
    columns = [("Project", "project"), ("On", "on"), ("Over", "method"), ("Problem", "problem")]
    return [
        View(
            name="jail",
            title="Jail",
            operation="jail.list",
            columns=tuple(Column(*each) for each in columns),
            actions=(Action("o", "on here", "jail.on"), Action("f", "off here", "jail.off")),
            events=("jail.*",),
        )
    ]


@hookimpl
def wherry_doctor_check(context: Context) -> Check:
    async def check(call: Call) -> list[Finding]:
        try:
            found = await status.handler(Call(context, call.caller, call.origin), Nothing())
        except WherryError:  # it is not in a trusted project
            return []
        if found.problem:
            return [Finding("jail", Health.WARNING, f"{found.problem}, so every command asks")]
        slow = "a copy for each command. An overlay needs bubblewrap 0.11, and is far quicker"
        return [Finding("jail", Health.OK, "an overlay" if found.method == "overlay" else slow)]

    return check
