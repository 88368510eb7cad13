"""Opening, listing, moving and closing pages."""

from __future__ import annotations

import enum
import re
from typing import TYPE_CHECKING, Annotated

import attrs
import trio

from wherry.api import (
    Arg,
    BadInput,
    Call,
    Failed,
    Nothing,
    Reach,
    Surface,
    Target,
    operation,
    table,
)
from wherry_plugins.browser import reports
from wherry_plugins.browser.addresses import address
from wherry_plugins.browser.permits import Standing
from wherry_plugins.browser.records import PageCard, Report, Seat
from wherry_plugins.browser.service import Browser
from wherry_plugins.browser.targets import (
    ALLOWED,
    PageWord,
    find_page,
    judged,
    refuse_taken,
    refuse_wherry,
    seat_of,
    the_page,
    using,
)
from wherry_plugins.mcp.api import quoted
from wherry_plugins.panes.api import Panes

if TYPE_CHECKING:
    from wherry_plugins.browser.page import Page

LISTEN_SECONDS = 5
"""A dev server that was started a moment ago may not listen yet."""


@attrs.frozen
class Open:
    url: Annotated[str, Arg("as in localhost:3000/cart", "URL")]
    new: Annotated[bool, Arg("in a new page, not the one you used last")] = False
    size: Annotated[str | None, Arg("of the window, as in 390x844", "WxH")] = None
    page: Annotated[str | None, Arg("in this page", "ID", for_people=True)] = None


async def _place(call: Call, request: Open) -> tuple[Seat, Page | None]:
    if request.page:
        page = await find_page(call, request.page)
    else:
        seat = await seat_of(call)
        visitor = call.context.get(Browser).visitors.get(seat)
        if request.new or not (visitor and visitor.pages):
            return seat, None
        page = visitor.pages[-1]
    refuse_taken(call, page)
    return page.visitor.seat, page


def _size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{3,4})x(\d{3,4})", text.strip().lower())
    if not found or not all(200 <= int(side) <= 3840 for side in found.groups()):
        raise BadInput(f"{text[:40]!r} is no size. Give one like 390x844, from 200 to 3840.")
    return int(found[1]), int(found[2])


async def _the_address(call: Call, request: Open) -> Target:
    from wherry_plugins.browser.secrecy import without_password

    url, site = address(request.url)
    if request.size:
        _size(request.size)
    seat, _ = await _place(call, request)
    permits, deadline = call.context.get(Browser).permits, trio.current_time() + LISTEN_SECONDS
    while (ruling := await permits.judge(seat, site)).standing is Standing.SILENT:
        if trio.current_time() > deadline:
            raise Failed(f"nothing listens on port {site.port}. Start the dev server, or see why.")
        await trio.sleep(0.1)
    refuse_wherry(site, ruling.standing)
    summary = f"browse {site} until its pane closes, starting at {without_password(url)}"
    return Target(str(site), summary, Reach.OWN if ruling.may_load else Reach.FOREIGN)


@operation(
    "browser.open", access=ALLOWED, target=_the_address, show=reports.show, surfaces=tuple(Surface)
)
async def open_page(call: Call, request: Open) -> Report:
    """Open or reload a web page, and get its snapshot and console errors.

    The project's dev servers need no approval. Other sites ask the person.
    """
    assert call.target
    browser, (url, site) = call.context.get(Browser), address(request.url)
    seat, page = await _place(call, request)
    if call.target.reach is Reach.FOREIGN:  # so the person has said yes, or is the caller
        await browser.permits.give(seat, site)
    async with using(call, page or await browser.new_page(seat)) as page:
        if request.size:
            page.resize(*_size(request.size))
        since = trio.current_time()
        await page.navigate(url)
        return await reports.after_action(call, page, since, change=False)


class Way(enum.StrEnum):
    BACK = "back"
    FORWARD = "forward"
    RELOAD = "reload"


@attrs.frozen
class Go:
    way: Annotated[Way, Arg("where")]
    page: PageWord = None


@operation("browser.go", access=ALLOWED, target=the_page("move"), show=reports.show)
async def go(call: Call, request: Go) -> Report:
    """Go back or forward, or reload."""
    async with judged(call) as page:
        since = trio.current_time()
        if request.way is Way.RELOAD:
            await page.send("Page.reload")
        else:
            history = await page.send("Page.getNavigationHistory")
            at = history["currentIndex"] + (1 if request.way is Way.FORWARD else -1)
            entries = history["entries"]
            if not 0 <= at < len(entries) or entries[at]["url"] == "about:blank":
                raise Failed(f"page {page.id} has nowhere to go {request.way} to.")
            await page.send("Page.navigateToHistoryEntry", entryId=entries[at]["id"])
        return await reports.after_action(call, page, since, change=False)


def owner_name(call: Call, owner: str) -> str:
    pane = call.context.get(Panes).get(owner)
    return pane.name if pane else "you" if owner == call.caller.id else owner


def card(call: Call, page: Page) -> PageCard:
    owner, secrets = page.visitor.seat.owner, page.visitor.secrets
    url, title = page.url[:2000], page.title
    if not call.caller.is_person:
        url, title = ("", "") if page.is_taken else (secrets.url(url), secrets.clean(title))
    held, dialog = tuple(map(str, page.held)), page.dialog if call.caller.is_person else None
    about = (url, title, page.journal.errors, held, page.is_taken, dialog)
    return PageCard(page.id, owner, owner_name(call, owner), *about)


def _show_list(cards: list[PageCard]) -> str:
    rows = [
        (e.id, e.owner_name + " (taken over)" * e.taken_over, e.errors, e.url, quoted(e.title, 60))
        for e in cards
    ]
    return table(("ID", "OF", "ERRORS", "URL", "TITLE"), rows) if rows else "No page is open."


@operation("browser.list", access=ALLOWED, show=_show_list, reads=True)
async def list_pages(call: Call, request: Nothing) -> list[PageCard]:
    """List open pages: an agent's own, or for the person all of the project's."""
    seat = await seat_of(call)
    pages = [
        page
        for page in call.context.get(Browser).pages()
        if page.visitor.seat == seat
        or (call.caller.is_person and page.visitor.seat.project == seat.project)
    ]
    if not call.caller.is_person and pages:
        await pages[0].visitor.note_cookies(pages[0].devtools)
    return [card(call, page) for page in sorted(pages, key=lambda page: int(page.id[1:]))]


@attrs.frozen
class OnePage:
    page: Annotated[str | None, Arg("default: the one you used last", "ID", positional=True)] = None


@operation("browser.close", access=ALLOWED, show=lambda name: f"Closed {name}.")
async def close(call: Call, request: OnePage) -> str:
    """Close a page."""
    page = await find_page(call, request.page)
    refuse_taken(call, page)
    call.context.get(Browser).touch()
    page.close()
    return page.id
