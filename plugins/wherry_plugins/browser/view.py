"""How frontends show the browser."""

from pathlib import Path

from wherry.api import Context, hookimpl
from wherry_plugins.views.api import Action, Column, Format, Panel, View

_PAGE = {"page": "id"}
PAGES = View(
    name="browser",
    title="Browser",
    operation="browser.list",
    columns=(
        Column("Page", "id"),
        Column("Of", "owner_name"),
        Column("Errors", "errors"),
        Column("Yours", "taken_over"),
        Column("Held back", "held"),
        Column("Address", "url"),
        Column("Title", "title"),
    ),
    actions=(
        Action("a", "allow what is held", "browser.allow", _PAGE | {"sites": "held"}),
        Action("h", "hand back", "browser.release", _PAGE),
        Action("x", "close", "browser.close", _PAGE, confirm="Close the page?"),
    ),
    events=("browser.*",),
    empty="No page is open.",
)
SITES = View(
    name="sites",
    title="Allowed sites",
    operation="browser.allowed",
    columns=(Column("Site", "site"), Column("For", "whom"), Column("Since", "since", Format.TIME)),
    actions=(Action("x", "revoke", "browser.revoke", {"site": "site", "agent": "agent"}),),
    events=("browser.*",),
    empty="Only the project's dev servers are allowed.",
)
PANEL = Panel(
    name="browser",
    title="Browser",
    module=Path(__file__).with_name("static") / "panel.js",
    icon="M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0M3 12h18M12 3a13 13 0 0 0 0 18 13 13 0 0 0 0-18",
    order=32,
    replaces=("browser", "sites"),
)


@hookimpl
def wherry_views(context: Context) -> list[View]:
    return [PAGES, SITES]


@hookimpl
def wherry_panels(context: Context) -> list[Panel]:
    return [PANEL]
