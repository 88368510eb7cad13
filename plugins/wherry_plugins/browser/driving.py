"""The person's side: watching a page live, taking it over and handing it back."""

import enum
from typing import Annotated

import attrs

from wherry.api import UNGOVERNED, Arg, Call, Refused, operation
from wherry_plugins.browser import hands
from wherry_plugins.browser.going import card
from wherry_plugins.browser.records import Frame, PageCard
from wherry_plugins.browser.service import Browser
from wherry_plugins.browser.targets import find_page


@attrs.frozen
class Named:
    page: Annotated[str, Arg("the page's id", "ID")]


@attrs.frozen
class Watch(Named):
    rate: Annotated[float, Arg("the most pictures a second")] = attrs.field(
        default=30, validator=attrs.validators.gt(0)
    )


@operation("browser.watch", yields=Frame, surfaces=())
async def watch(call: Call, request: Watch) -> None:
    """Follow a page's picture, until it closes."""
    page, browser = await find_page(call, request.page), call.context.get(Browser)
    try:
        await page.screencast.watch(call.emit, request.rate)
    finally:
        browser.touch()


@operation("browser.take", show=lambda page: f"{page.id} is yours until you release it.")
async def take(call: Call, request: Named) -> PageCard:
    """Take a page over. Its agent can neither use nor read it until you release it."""
    page = await find_page(call, request.page)
    page.is_taken = True
    page.announce()
    return card(call, page)


@operation("browser.release", show=lambda page: f"{page.id} is handed back.")
async def release(call: Call, request: Named) -> PageCard:
    """Hand a page back to its agent."""
    page = await find_page(call, request.page)
    if page.is_taken:
        page.is_taken = False
        page.notes.append("The person took this page over, and has handed it back.")
        page.announce()
        await page.visitor.note_cookies(page.devtools)  # so that a sign-in outlasts the browser
    return card(call, page)


class Gesture(enum.StrEnum):
    MOVE = "mouseMoved"
    PRESS = "mousePressed"
    LIFT = "mouseReleased"
    WHEEL = "mouseWheel"
    KEY = "key"
    TEXT = "text"
    ACCEPT = "accept"
    DISMISS = "dismiss"


@attrs.frozen
class Input(Named):
    gesture: Gesture
    x: float = 0
    y: float = 0
    button: str = "none"
    clicks: int = 0
    modifiers: int = 0
    right: float = 0
    down: float = 0
    text: str = ""


# Ungoverned only to keep each move of the mouse out of the log.
@operation("browser.input", access=UNGOVERNED, surfaces=())
async def give_input(call: Call, request: Input) -> None:
    """Pass the person's mouse or keys to a page that they have taken over."""
    if not call.caller.is_person:
        raise Refused("browser.input needs the key: only the person can do that.")
    page = await find_page(call, request.page)
    if not page.is_taken:
        raise Refused(f"page {page.id} is its agent's. Take it over first.")
    match request.gesture:
        case Gesture.KEY:
            hands.post_key(page, request.text)
        case Gesture.TEXT:
            page.post("Input.insertText", text=request.text)
        case Gesture.ACCEPT | Gesture.DISMISS:
            accept = request.gesture is Gesture.ACCEPT
            page.post("Page.handleJavaScriptDialog", accept=accept, promptText=request.text)
        case _:
            page.post(
                "Input.dispatchMouseEvent",
                type=request.gesture,
                x=request.x,
                y=request.y,
                button=request.button,
                clickCount=request.clicks,
                modifiers=request.modifiers,
                deltaX=request.right,
                deltaY=request.down,
            )
