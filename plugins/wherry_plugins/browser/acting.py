"""Using a page: clicking, typing and scrolling."""

from __future__ import annotations

import enum
import re
from typing import TYPE_CHECKING, Annotated

import attrs
import trio

from wherry.api import Arg, BadInput, Call, Surface, operation
from wherry_plugins.browser import hands, reports
from wherry_plugins.browser.records import Report
from wherry_plugins.browser.targets import ALLOWED, PageWord, judged, the_page

if TYPE_CHECKING:
    from wherry_plugins.browser.page import Page

LONGEST_TEXT = 100_000
TOOL = tuple(Surface)


def _number(ref: str) -> int:
    if found := re.fullmatch(r"\[?e?(\d{1,9})\]?", ref.strip()):
        return int(found[1])
    raise BadInput(f"{ref[:40]!r} is no ref. Give one from a snapshot, like e3.")


async def _point(page: Page, ref: str, *, must_work: bool) -> tuple[float, float]:
    if found := re.fullmatch(r"(\d{1,4}), ?(\d{1,4})", ref.strip()):
        if int(found[1]) >= page.size[0] or int(found[2]) >= page.size[1]:
            raise BadInput(f"{ref} is outside the window, which is {page.size[0]}x{page.size[1]}.")
        return int(found[1]), int(found[2])
    point = await page.read("locate", _number(ref), must_work)
    return point["x"], point["y"]


class How(enum.StrEnum):
    ONCE = "once"
    DOUBLE = "double"
    RIGHT = "right"
    HOVER = "hover"


@attrs.frozen
class Click:
    ref: Annotated[str, Arg("as in e3, or a point in a screenshot, as in 120,340", "REF")]
    how: Annotated[How, Arg("")] = How.ONCE
    accept: Annotated[bool, Arg("answer OK if the page asks to confirm")] = False
    page: PageWord = None


@operation(
    "browser.click", access=ALLOWED, target=the_page("click on"), show=reports.show, surfaces=TOOL
)
async def click(call: Call, request: Click) -> Report:
    """Click in a page, and get what changed and any console errors."""
    async with judged(call) as page:
        x, y = await _point(page, request.ref, must_work=request.how is not How.HOVER)
        since, page.accepts = trio.current_time(), request.accept
        times = {How.HOVER: 0, How.DOUBLE: 2}.get(request.how, 1)
        await hands.click(page, x, y, "right" if request.how is How.RIGHT else "left", times)
        return await reports.after_action(call, page, since)


@attrs.frozen
class Type:
    ref: Annotated[str | None, Arg("default: what has the keyboard", "REF", positional=True)] = None
    text: Annotated[
        str | None,
        Arg("replaces a ref's text, or names an option", "TEXT", positional=True, stdin=True),
    ] = None
    key: Annotated[tuple[str, ...], Arg("pressed afterwards, as in Enter or Control+a", "KEY")] = ()
    page: PageWord = None


@operation(
    "browser.type", access=ALLOWED, target=the_page("type in"), show=reports.show, surfaces=TOOL
)
async def type_text(call: Call, request: Type) -> Report:
    """Fill a page's field, choose an option or press keys, and get what changed."""
    text, ref = request.text, request.ref
    if text is None and not request.key:
        raise BadInput("there is nothing to type. Give a ref and text, or a key.")
    if len(text or "") > LONGEST_TEXT or len(request.key) > 100:
        raise BadInput(f"that is over the limit of {LONGEST_TEXT} characters and 100 keys.")
    for key in request.key:
        hands.key_event(key)  # so that a wrong one is refused before anything is typed
    async with judged(call) as page:
        since = trio.current_time()
        is_wanted = await page.read("fill", _number(ref), text) if ref else bool(text)
        if is_wanted:
            await hands.write(page, text or "")
        for key in request.key:
            await hands.press(page, key)
        return await reports.after_action(call, page, since)


@attrs.frozen
class Scroll:
    down: Annotated[int, Arg("pixels; negative is up", "PIXELS")] = 0
    ref: Annotated[str | None, Arg("bring this into view first, and scroll there", "REF")] = None
    page: PageWord = None


@operation("browser.scroll", access=ALLOWED, target=the_page("scroll"), show=reports.show)
async def scroll(call: Call, request: Scroll) -> Report:
    """Scroll a page, by default by one window. Snapshots and clicks need no scrolling."""
    async with judged(call) as page:
        since, (width, height) = trio.current_time(), page.size
        x, y = await _point(page, request.ref or f"{width // 2},{height // 2}", must_work=False)
        if down := request.down or (0 if request.ref else height):
            wheel = {"type": "mouseWheel", "deltaX": 0, "deltaY": max(-(10**6), min(down, 10**6))}
            await page.send("Input.dispatchMouseEvent", x=x, y=y, **wheel)
        return await reports.after_action(call, page, since)
