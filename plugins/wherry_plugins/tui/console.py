"""Routes the terminal's input to the screens, and paints them."""

import os
import selectors
import time
from typing import Any

from wherry_plugins.tui.app import App
from wherry_plugins.tui.dashboard import Dashboard
from wherry_plugins.tui.keys import Input, Key, Reader
from wherry_plugins.tui.lists import ListView
from wherry_plugins.tui.notices import Busy, Toast
from wherry_plugins.tui.screen import Picture
from wherry_plugins.tui.text import one_line, rendered
from wherry_plugins.tui.tile import Rect, Tile

ESCAPE_SECONDS = 0.02
"""Then an escape that nothing has followed is the Esc key."""
PASTE_SECONDS = 2.0
"""A paste whose end never came must not take the app's keys away for good."""
READ_SECONDS = 2.0
FRAME_SECONDS = 0.03
"""Between paints for the engine's events. Input and panes' rows are painted at once."""


class Console:
    def __init__(self, app: App) -> None:
        self._app, self._reader = app, Reader()
        self._picture = Picture({})
        self._lines: dict[int, str] = {}
        self._toast: dict[int, str] = {}
        self._painted_at = 0.0
        self._was_typed_at = False
        self._swallowed = ""
        self._drawn: object = None
        self._borrower: tuple[Tile, Rect] | None = None
        """The host reads the terminal for this tile, until a key comes that is not text."""
        app.on_frame = self._on_frame
        app.loop.selector.register(0, selectors.EVENT_READ, self._read)

    def paint(self) -> None:
        app, loop, now = self._app, self._app.loop, time.monotonic()
        if not loop.is_stale:
            return
        if not self._was_typed_at and now < self._painted_at + FRAME_SECONDS:
            loop.after("paint", self._painted_at + FRAME_SECONDS - now, lambda: None, anew=False)
            return
        loop.is_stale = self._was_typed_at = False
        display, top, focus = app.display, app.screens[-1], app.stage.focus
        self._picture, self._painted_at = top.draw(display.cols, display.rows), now
        if self._borrower and self._borrower != self._typing_into():
            self._borrower[0].send(lend=None)
        toast = dict(enumerate(app.toast.draw(display.cols))) if app.toast else {}
        self._toast = {y: rendered(line) for y, line in toast.items()}
        self._lines = {y: rendered(line) for y, line in self._picture.lines.items()}
        is_live = top is app.stage and focus is not None and not app.stage.scrolling
        display.set_modes(focus.facts["modes"] if focus and is_live else "", mouse=app.has_mouse)
        card, waiting = app.on_screen(), "◆ " * bool(app.waiting())
        display.set_title(f"{waiting}{one_line(card['name'])} · wherry" if card else "wherry")
        display.paint({y: self._row(y) for y in range(display.rows)}, self._picture.cursor)

    def _row(self, y: int) -> str:
        if y in self._toast:
            return self._toast[y]
        row = self._lines.get(y, "")
        for tile in self._picture.tiles if y < self._picture.covered_from else ():
            if 0 <= y - tile.rect.y < tile.rect.rows:
                row += f"\x1b[{tile.rect.x + 1}G{tile.rows.get(y - tile.rect.y, '')}"
        return row

    def _on_frame(self, tile: Tile, frame: dict[str, Any]) -> None:
        app, stage = self._app, self._app.stage
        if "returned" in frame:
            if self._borrower and self._borrower[0] is tile:
                self._borrower = None
                app.loop.selector.register(0, selectors.EVENT_READ, self._read)
                self._take(frame["returned"].encode("latin-1"))
            return
        if "typed" in frame:
            tile.typed_at = time.monotonic()
            app.presence.note()
        stage.on_frame(tile, frame)
        if "signals" in frame:
            app.display.write(frame["signals"])
        if "bells" in frame and "alternate" not in frame and not tile.is_preview:
            app.display.write("\a")
        if "modes" in frame or "error" in frame or stage.scrolling:
            app.loop.is_stale = self._was_typed_at = True
        elif tile in self._picture.tiles:
            rows = (tile.rect.y + y for y, _ in frame.get("rows", ()) if y < tile.rect.rows)
            cursor = stage.cursor() if app.screens[-1] is stage else self._picture.cursor
            app.display.paint({y: self._row(y) for y in rows}, cursor)

    def _read(self) -> None:
        try:
            data = os.read(0, 1 << 16)
        except OSError:
            data = b""
        if not data:
            self._app.loop.is_running = False
        self._take(data)

    def _typing_into(self) -> tuple[Tile, Rect] | None:
        app, stage = self._app, self._app.stage
        is_plain = app.screens[-1] is stage and not (
            stage.scrolling or stage.is_passing or app.toast
        )
        return (stage.focus, stage.focus.rect) if is_plain and stage.focus else None

    def _take(self, data: bytes) -> None:
        self._route(inputs := self._reader.feed(data))
        if self._reader.held or self._reader.is_pasting:
            is_brief = len(self._reader.held) <= 2 and not self._reader.is_pasting
            seconds = ESCAPE_SECONDS if is_brief else PASTE_SECONDS
            self._app.loop.after(
                "flush", seconds, lambda: self._route(self._reader.feed(b"", flush=True))
            )
        else:
            self._app.loop.cancel("flush")
            is_text = inputs and isinstance(inputs[-1], Key) and inputs[-1].text
            if is_text and (target := self._typing_into()) and target[0].can_borrow:
                self._app.loop.selector.unregister(0)
                self._borrower = target
                target[0].send(lend=target[1][:2])

    def _route(self, inputs: list[Input]) -> None:
        app = self._app
        for given in inputs:
            self._settle()
            if not isinstance(given, Key) or given.name or given.text:
                app.presence.note()
            if app.toast and isinstance(given, Key) and (given.name or given.text):
                self._dismiss(app.toast)
            if isinstance(given, Key) and self._is_ours(given):
                app.loop.is_stale = self._was_typed_at = True
            elif app.screens[-1] is app.stage and not app.stage.scrolling:
                app.stage.take(given)
                self._was_typed_at = app.loop.is_stale
            else:
                is_text = isinstance(given, Key) and given.text
                for each in [Key(c.encode(), "") for c in is_text] if is_text else [given]:
                    self._settle()
                    app.screens[-1].take(each)
                app.loop.is_stale = self._was_typed_at = True

    def _dismiss(self, toast: Toast) -> None:
        """Someone who is typing to an agent has not seen it yet."""
        app = self._app
        if app.screens[-1] is not app.stage or time.monotonic() > toast.shown_at + READ_SECONDS:
            app.toast, app.loop.is_stale = None, True

    def _settle(self) -> None:
        """Keys that come together must each meet the screen that the one before has led to."""
        app = self._app
        app.loop.let_flows_run()
        if app.screens[-1] is not self._drawn:
            self._drawn = app.screens[-1]
            app.screens[-1].draw(app.display.cols, app.display.rows)

    def _is_ours(self, key: Key) -> bool:
        app, stage = self._app, self._app.stage
        if key.raw.startswith(b"\x1b]1"):
            app.colours = (app.colours + key.raw.decode(errors="replace"))[-200:]
            for tile in stage.tiles:
                tile.send(colours=app.colours)
            return True
        if key.is_release:
            return key.name == self._swallowed
        if stage.is_passing and (key.name or key.text):
            stage.is_passing, self._swallowed = False, ""
            stage.take(key)
            return True
        action = next((name for name, bound in app.keys.items() if bound == key.name), None)
        top = app.screens[-1]
        is_free = top is stage or isinstance(top, Dashboard | ListView | Busy)
        if action and action != "quit" and is_free and not app.is_launched:
            return True  # or it would reach the first pane, where Ctrl+\ is SIGQUIT
        if action is None or not (
            action == "quit" or ((is_free or action == "dashboard") and app.is_launched)
        ):
            return False
        self._swallowed, app.toast = key.name, None
        app.act(action)
        return True
