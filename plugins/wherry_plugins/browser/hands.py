"""The mouse and the keyboard, for an agent and for the person alike."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from wherry.api import BadInput

if TYPE_CHECKING:
    from wherry_plugins.browser.page import Page

_MODIFIERS = {"alt": 1, "control": 2, "ctrl": 2, "meta": 4, "cmd": 4, "shift": 8}
_SHIFT = _MODIFIERS["shift"]
_CODES = {
    "Backspace": 8,
    "Tab": 9,
    "Enter": 13,
    "Escape": 27,
    "Space": 32,
    "PageUp": 33,
    "PageDown": 34,
    "End": 35,
    "Home": 36,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
    "Insert": 45,
    "Delete": 46,
    **{f"F{number}": 111 + number for number in range(1, 13)},
}
_NAMES = {name.lower(): name for name in _CODES} | {"esc": "Escape", " ": "Space"}
_TYPED = {"Enter": "\r", "Space": " "}
# On macOS, and with Meta anywhere, the browser does not work these out for itself.
_COMMANDS = {"a": "selectAll", "z": "undo", "y": "redo"}


def key_event(chord: str) -> dict[str, object]:
    """For `Enter`, `a` or `Control+Shift+ArrowLeft`."""
    *held, name = re.split(r"\+(?=.)", chord)
    name = _NAMES.get(name.lower(), name)
    if not (name in _CODES or len(name) == 1) or any(e.lower() not in _MODIFIERS for e in held):
        raise BadInput(
            f"{chord[:40]!r} is no key. Give one like Enter, Tab, ArrowDown, x or Control+a."
        )
    modifiers = sum({_MODIFIERS[each.lower()] for each in held})
    is_plain = name.isascii() and name.isalnum() and len(name) == 1
    code = f"{'Digit' if name.isdigit() else 'Key'}{name.upper()}" if is_plain else name
    text = "" if modifiers & ~_SHIFT else _TYPED.get(name, name * (len(name) == 1))
    command = _COMMANDS.get(name) if modifiers in (2, 4) else None
    return {
        "key": " " if name == "Space" else name,
        "code": code,
        "windowsVirtualKeyCode": ord(name.upper()) if is_plain else _CODES.get(name, 0),
        "modifiers": modifiers,
        "text": text,
        "commands": [command] if command else [],
    }


def _down(page: Page, chord: str) -> dict[str, object]:
    """Put a key down, and return the event that lifts it."""
    event = key_event(chord)
    page.post("Input.dispatchKeyEvent", type="keyDown" if event["text"] else "rawKeyDown", **event)
    return event | {"type": "keyUp", "commands": []}


async def press(page: Page, chord: str) -> None:
    await page.send("Input.dispatchKeyEvent", **_down(page, chord))


def post_key(page: Page, chord: str) -> None:
    """`press`, without waiting for a page that may be showing a dialog."""
    page.post("Input.dispatchKeyEvent", **_down(page, chord))


async def write(page: Page, text: str) -> None:
    """The last character is a real key, for a field that listens for those."""
    if not text:
        await press(page, "Delete")
        return
    is_key = text[-1].isascii() and text[-1].isprintable()
    if start := text[: len(text) - is_key]:
        await page.send("Input.insertText", text=start)
    if is_key:
        await press(page, text[-1])


async def click(page: Page, x: float, y: float, button: str, times: int) -> None:
    """With `times` 0, it only points."""
    events: list[dict[str, object]] = [{"type": "mouseMoved"}]
    for count in range(1, times + 1):
        for kind in ("mousePressed", "mouseReleased"):
            events.append({"type": kind, "button": button, "clickCount": count})
    for event in events[:-1]:
        page.post("Input.dispatchMouseEvent", x=x, y=y, **event)
    await page.send("Input.dispatchMouseEvent", x=x, y=y, **events[-1])
