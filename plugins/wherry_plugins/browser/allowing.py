"""Allowing sites and ports, seeing what is allowed, and taking it back."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import attrs
import trio

from wherry.api import Arg, BadInput, Call, Nothing, Reach, Target, operation, table
from wherry_plugins.browser import reports
from wherry_plugins.browser.addresses import Site, address
from wherry_plugins.browser.going import owner_name
from wherry_plugins.browser.permits import EVERYONE
from wherry_plugins.browser.records import Permit, Report, Seat
from wherry_plugins.browser.service import Browser
from wherry_plugins.browser.targets import ALLOWED, refuse_wherry, seat_of, using

if TYPE_CHECKING:
    from wherry_plugins.browser.page import Held, Page

MOST_AT_ONCE = 20


@attrs.frozen
class Allow:
    sites: Annotated[tuple[str, ...], Arg("a port, a host or a URL", "SITE")]
    page: Annotated[
        str | None, Arg("only for this page's agent, and go on with what was held back", "ID")
    ] = None


@attrs.frozen
class Allowed:
    sites: tuple[str, ...]
    report: Report | None
    """Of the page, if it went on to load one of them."""


def _sites(request: Allow) -> list[Site]:
    if not 0 < len(request.sites) <= MOST_AT_ONCE:
        raise BadInput(f"name from 1 to {MOST_AT_ONCE} sites, like 8080 or cdn.example.com.")
    return list(dict.fromkeys(address(each)[1] for each in request.sites))


async def _whose(call: Call, request: Allow) -> tuple[Seat, Page | None]:
    """An agent's yes holds even if the page has closed meanwhile."""
    seat, is_person = await seat_of(call), call.caller.is_person
    for page in call.context.get(Browser).pages():
        if page.id == request.page and (is_person or page.visitor.seat == seat):
            return page.visitor.seat, page
    if is_person and request.page:
        raise BadInput(f"there is no page {request.page}. `wherry browser list` shows them.")
    return Seat(seat.project, EVERYONE) if is_person else seat, None


def _because(page: Page, held: Held) -> str:
    how = "a frame wants" if held.frame != page.target else "it wants to go to"
    how = how if held.method == "GET" else "a form would be sent to"
    return f"; in page {page.id}, {how} {page.visitor.secrets.url(held.url)}"


async def _the_sites(call: Call, request: Allow) -> Target:
    sites, (seat, page) = _sites(request), await _whose(call, request)
    reach, causes = Reach.OWN, ""
    for site in sites:
        ruling = await call.context.get(Browser).permits.judge(seat, site)
        refuse_wherry(site, ruling.standing)
        reach = reach if ruling.may_load else Reach.FOREIGN
        if page and (held := page.held.get(site)) and held.frame:
            causes += _because(page, held)
    names = ", ".join(map(str, sites))
    return Target(names, f"browse {names} until its pane closes{causes}", reach)


def _show(allowed: Allowed) -> str:
    rest = f"\n{reports.show(allowed.report)}" if allowed.report else ""
    return f"Allowed: {', '.join(allowed.sites)}.{rest}"


@operation("browser.allow", access=ALLOWED, target=_the_sites, show=_show)
async def allow(call: Call, request: Allow) -> Allowed:
    """Let pages load from these sites. An agent's call asks the person, and is for itself alone.

    The person's is for the whole project, and a port that they list counts as a dev server.
    """
    assert call.target
    browser, sites = call.context.get(Browser), _sites(request)
    seat, page = await _whose(call, request)
    has_yes = call.caller.is_person or (call.approved and call.target.reach is Reach.FOREIGN)
    for site in sites if has_yes else ():
        if seat.owner == EVERYONE or not (await browser.permits.judge(seat, site)).may_load:
            await browser.permits.give(seat, site)
    documents = []
    for each in browser.pages():
        if seat in (each.visitor.seat, Seat(each.visitor.seat.project, EVERYONE)):
            freed = [each.held.pop(site) for site in sites if site in each.held]
            documents += [held for held in freed if held.frame and each is page]
    report = None
    # Unless it was approved, an agent's call may come from inside an action that holds the page.
    if page and documents and (call.caller.is_person or (call.approved and not page.is_taken)):
        report = await _go_on(call, page, documents)
    return Allowed(tuple(map(str, sites)), report)


async def _go_on(call: Call, page: Page, documents: list[Held]) -> Report:
    async with using(call, page):
        since = trio.current_time()
        for held in documents:
            if held.method != "GET":
                page.notes.append("The form was not sent. Submit it again, and it will be.")
            elif held.frame == page.target:
                await page.navigate(held.url)
            else:
                page.post("Page.navigate", url=held.url, frameId=held.frame)
        return await reports.after_action(call, page, since)


def _show_permits(permits: list[Permit]) -> str:
    rows = [(each.site, each.whom) for each in permits]
    return table(("SITE", "FOR"), rows) if rows else "Only the project's dev servers are allowed."


@operation("browser.allowed", access=ALLOWED, show=_show_permits, reads=True)
async def allowed(call: Call, request: Nothing) -> list[Permit]:
    """List the ports and sites that the person has allowed in this project."""
    own = await seat_of(call)
    return [
        Permit(
            f"{seat.owner} {site}",
            str(site),
            seat.owner or None,
            owner_name(call, seat.owner) or "every agent",
            since,
        )
        for (seat, site), since in call.context.get(Browser).permits.given.items()
        if seat.project == own.project
        and (call.caller.is_person or seat.owner in (EVERYONE, own.owner))
    ]


@attrs.frozen
class Revoke:
    site: Annotated[str, Arg("as `wherry browser allowed` shows it", "SITE")]
    agent: Annotated[str | None, Arg("only this one's, by its pane's id", "ID")] = None


@operation("browser.revoke", show=lambda site: f"Revoked {site}.")
async def revoke(call: Call, request: Revoke) -> str:
    """Take back a port or a site, and close the pages that show it."""
    browser, project = call.context.get(Browser), (await seat_of(call)).project
    _, site = address(request.site)
    seats = [
        seat
        for seat, each in browser.permits.given
        if (seat.project, each) == (project, site) and request.agent in (None, seat.owner)
    ]
    if not seats:
        raise BadInput(f"{site} is not among those allowed. `wherry browser allowed` shows them.")
    for seat in seats:
        await browser.revoke(seat, site)
    return str(site)
