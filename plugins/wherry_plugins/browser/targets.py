"""Which page a caller means, and how far from home it is: what policy judges."""

from __future__ import annotations

import hashlib
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import trio

from wherry.api import Access, Arg, BadInput, Call, Failed, Reach, Refused, Target, Verdict
from wherry_plugins.browser.addresses import Site
from wherry_plugins.browser.permits import Standing
from wherry_plugins.browser.records import Seat
from wherry_plugins.browser.service import Browser
from wherry_plugins.projects.api import Projects

if TYPE_CHECKING:
    from wherry_plugins.browser.page import Page

ALLOWED = Access.always(Verdict.ALLOW)
"""With a target that is `Reach.FOREIGN` away from dev servers, so that only there does it ask."""
QUEUE_SECONDS = 30

PageWord = Annotated[str | None, Arg("default: the one you used last", "ID")]


async def seat_of(call: Call) -> Seat:
    """An agent browses for its own project, wherever it calls from."""
    if call.caller.scope and not call.caller.is_person:
        return Seat(Path(call.caller.scope), call.caller.id)
    return Seat((await call.context.get(Projects).locate(call)).project.root, call.caller.id)


async def find_page(call: Call, name: str | None) -> Page:
    """The person can use anyone's."""
    browser, caller = call.context.get(Browser), call.caller
    for page in browser.pages():
        if page.id == name and (caller.is_person or page.visitor.seat.owner == caller.id):
            return page
    visitor = browser.visitors.get(await seat_of(call))
    if name is None and visitor and visitor.pages:
        return visitor.pages[-1]
    loss = f" {visitor.loss}" if visitor and visitor.loss else ""
    step = "`wherry browser list` shows those that are open." if name else "Open one."
    raise BadInput(f"you have no page {name or 'open'}.{loss} {step}")


def refuse_taken(call: Call, page: Page) -> None:
    if page.is_taken and not call.caller.is_person:
        raise Refused(
            f"the person has taken over page {page.id}. Try again once they hand it back,"
            " or open a new page."
        )


def refuse_wherry(site: Site, standing: Standing) -> None:
    if standing is Standing.WHERRY:
        raise Refused(f"{site} is wherry's own, and the browser never opens that.")


def _id(page: Page, *, exact: bool = False) -> str:
    """An approval is void once the page has gone to another site or, if `exact`, address."""
    address = hashlib.sha256(page.url.encode(errors="replace")).hexdigest()[:24]
    return f"{page.id} {page.site}" + f" {address}" * exact


def the_page(
    verb: Callable[[Any], str] | str, *, prying: Callable[[Any], bool] | None = None
) -> Callable[[Call, Any], Awaitable[Target]]:
    """An operation's `target`. Leave to load a site covers looking at it and using it. What is
    `prying` is free only on a dev server, and never free where that function says so.
    All after the first line of `verb` is the approval's detail."""

    async def resolve(call: Call, request: Any) -> Target:
        page = await find_page(call, request.page)
        refuse_taken(call, page)
        name, exact, site, visitor = _id(page), _id(page, exact=True), page.site, page.visitor
        where = f"page {page.id}, at {visitor.secrets.url(page.url)}"
        if prying:
            is_free = not prying(request) and await visitor.is_dev_server(site)
        else:
            ruling = site and await visitor.permits.judge(visitor.seat, site)
            is_free = not ruling or ruling.may_load or ruling.standing is Standing.SILENT
        words = verb(request).replace("{}", where, 1) if callable(verb) else f"{verb} {where}"
        summary, _, detail = words.partition("\n")
        if is_free or call.caller.is_person:
            return Target(name, summary, Reach.OWN, detail=detail)
        return Target(exact, summary, Reach.FOREIGN, detail=detail)

    return resolve


def check_judged(call: Call, page: Page) -> None:
    if call.target is None or call.target.id not in (_id(page), _id(page, exact=True)):
        raise Failed(f"page {page.id} has just gone elsewhere. Take a snapshot.")


@asynccontextmanager
async def using(call: Call, page: Page) -> AsyncIterator[Page]:
    """One action at a time."""
    browser = call.context.get(Browser)
    with trio.move_on_after(QUEUE_SECONDS) as waiting:
        await page.acting.acquire()
    if waiting.cancelled_caught:
        raise Failed(f"page {page.id} is busy with an earlier action. Try again.")
    try:
        refuse_taken(call, page)
        page.questions = 0
        if not page.is_closed and page.visitor.seat.owner == call.caller.id:
            page.visitor.pages.sort(key=lambda each: each is page)
        yield page
    finally:
        page.accepts = False
        page.acting.release()
        browser.touch()


@asynccontextmanager
async def judged(call: Call) -> AsyncIterator[Page]:
    """The page of an operation whose target is `the_page`."""
    assert call.target
    async with using(call, await find_page(call, call.target.id.split()[0])) as page:
        await page.arrive()
        check_judged(call, page)
        yield page
