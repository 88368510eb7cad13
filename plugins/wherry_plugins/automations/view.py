"""How frontends show automations."""

from pathlib import Path

from wherry.api import Context, hookimpl
from wherry_plugins.views.api import Action, Column, Format, Panel, View

_NAME, _RUN = {"name": "name"}, {"run": "id"}
_AS_SHOWN = _NAME | {"revision": "revision"}
_SHOW = Action("enter", "show", "automation.result", _RUN)
_RUN_COLUMNS = (
    Column("Run", "id"),
    Column("Automation", "name"),
    Column("Due", "due", Format.TIME),
    Column("Outcome", "outcome"),
    Column("Changes", "changes"),
)
VIEWS = (
    View(
        name="automations",
        title="Automations",
        operation="automation.list",
        columns=(
            Column("Automation", "name"),
            Column("State", "state"),
            Column("Next", "next", Format.TIME),
            Column("Last", "last"),
            Column("When", "schedule"),
            Column("Does", "does"),
        ),
        actions=(
            Action("enter", "show", "automation.show", _NAME),
            Action("a", "arm", "automation.arm", _AS_SHOWN),
            Action("p", "pause", "automation.pause", _NAME),
            Action("r", "run now", "automation.run", _AS_SHOWN, confirm="Run it now?"),
            Action("x", "remove", "automation.remove", _NAME, confirm="Remove it and its history?"),
        ),
        events=("automation.*",),
        empty="There are none. /automation add sets one up.",
    ),
    View(
        name="results",
        title="Automations' inbox",
        operation="automation.inbox",
        columns=_RUN_COLUMNS,
        actions=(
            _SHOW,
            Action("l", "land", "automation.land", _RUN, confirm="Land its changes?"),
            Action("x", "dismiss", "automation.dismiss", _RUN),
        ),
        events=("automation.*",),
        empty="No result waits for you.",
    ),
    View(
        name="runs",
        title="Automations' history",
        operation="automation.history",
        arguments={"count": 100},
        columns=_RUN_COLUMNS,
        actions=(_SHOW,),
        events=("automation.*",),
        empty="Nothing has run yet.",
    ),
)
PANEL = Panel(
    name="automations",
    title="Automations",
    module=Path(__file__).with_name("static") / "panel.js",
    icon="M12 5a8 8 0 1 0 0 16 8 8 0 0 0 0-16M12 9v4l2.5 2M5 3 2 6M22 6l-3-3",
    order=34,
    replaces=tuple(each.name for each in VIEWS),
)


@hookimpl
def wherry_views(context: Context) -> list[View]:
    return list(VIEWS)


@hookimpl
def wherry_panels(context: Context) -> list[Panel]:
    return [PANEL]
