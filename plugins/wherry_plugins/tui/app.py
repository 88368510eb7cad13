"""Holds the screens together, and runs flows for them."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from wherry.errors import BadInput, WherryError
from wherry_plugins.tui import actions, shortcuts
from wherry_plugins.tui.bindings import resolved
from wherry_plugins.tui.dialogs import Pager
from wherry_plugins.tui.display import Display
from wherry_plugins.tui.fleet import Card, Fleet
from wherry_plugins.tui.following import Follower
from wherry_plugins.tui.keys import Input
from wherry_plugins.tui.link import Link
from wherry_plugins.tui.lists import ListView
from wherry_plugins.tui.loop import Loop
from wherry_plugins.tui.notices import SLOW_SECONDS, Busy, Toast
from wherry_plugins.tui.presence import Presence
from wherry_plugins.tui.screen import Screen
from wherry_plugins.tui.stage import Stage
from wherry_plugins.tui.tile import Tile

NEWS_SECONDS = 6
TOAST_SECONDS = 15


class App:
    def __init__(self, display: Display, *, classic: bool) -> None:
        self.display, self.is_classic = display, classic
        self.loop: Loop = Loop()
        self.fleet, self.link = Fleet(), Link(self.loop)
        self.stage: Stage = Stage(self)
        self.presence: Presence = Presence(self)
        self.screens: list[Screen] = [self.stage]
        self.keys: dict[str, str] = {}
        self.bind({})
        self.has_mouse = True
        self.is_launched = False
        self.folder = "."
        """Where it was started."""
        self.news: str | None = None
        self.toast: Toast | None = None
        self.last_told = ("Nothing", "There has been no long message yet.")
        self.typed_ahead: list[Input] = []
        self._flow = threading.local()
        self.history: list[str] = []
        self.colours = ""
        """What the terminal has said of its own."""
        self.on_frame: Callable[[Tile, dict[str, Any]], None] = lambda tile, frame: None

    def on_screen(self) -> Card | None:
        return self.fleet.cards.get(self.stage.focus.pane) if self.stage.focus else None

    def subject(self) -> Card | None:
        """The pane that a command is about: the dashboard's selected one, or the one on screen."""
        return shortcuts.selected(self) or self.on_screen()

    def waiting(self) -> list[tuple[float, Card | None, dict[str, Any] | None]]:
        found, own = self.fleet.waiting(), self.stage.focus and self.stage.focus.pane
        return [
            e
            for e in found
            if not self.is_classic or (e[1] or {}).get("id", (e[2] or {}).get("pane")) == own
        ]

    def act(self, action: str) -> None:
        shortcuts.ACTIONS[action](self)

    def start(self, flow: Callable[..., object], *arguments: Any) -> None:
        """Run a flow. What it fails with is shown to the person."""

        def guarded() -> None:
            focus, has_worked = self.stage.focus, False
            try:
                flow(*arguments)
                has_worked = self.is_awaited and self.screens[-1] is self.stage
            except WherryError as error:
                self.tell(str(error)[:1].upper() + str(error)[1:], "That did not work")
            except actions.Cancelled:
                pass
            if self.typed_ahead and not any(isinstance(each, Busy) for each in self.screens):
                if has_worked and focus is self.stage.focus:
                    self._replay()
                else:
                    self.typed_ahead.clear()
                    self.say(f"{self.news or ''} What you typed meanwhile was not sent.")

        self.loop.spawn(guarded)

    def ask(self, screen: Screen) -> Any:
        if self.typed_ahead:
            self.typed_ahead.clear()
            screen.disarm()
        self.screens.append(screen)
        screen.answered = threading.Event()
        self.loop.wait_for(screen.answered)
        return screen.answer

    def say(self, news: str | None) -> None:
        self.news = news
        self.loop.after("news", NEWS_SECONDS, partial(setattr, self, "news", None))

    @property
    def is_awaited(self) -> bool:
        """For a flow: the person has not gone on to something else while it ran."""
        return not getattr(self._flow, "is_left", False)

    def tell(self, text: str, title: str, *, may_interrupt: bool = True) -> None:
        """In the bar, in a toast or in a pager, by its length. Use it from a flow."""
        toast = Toast(title, text := text.strip("\n"))
        if "\n" not in text and len(text) <= self.display.cols - 40:
            self.say(text or self.news)
            return
        self.last_told = (title, text)
        is_short = toast.fits(self.display.cols) and "\n@@ " not in text
        if may_interrupt and self.is_awaited and not is_short:
            self.ask(Pager(self, title, text))
        else:
            self.toast = toast
            self.loop.after("toast", TOAST_SECONDS, partial(setattr, self, "toast", None))

    @contextmanager
    def busy(self, doing: str) -> Iterator[None]:
        screen = Busy(self, doing)
        if self.is_awaited:
            self.screens.append(screen)
        try:
            yield
        finally:
            self._flow.is_left = self.screens[-1] is not screen
            screen.finish()

    def welcome(self, card: Card) -> None:
        """Show a pane that a flow has just opened, unless the person has moved on."""
        self.fleet.cards.setdefault(card["id"], card)
        if not self.is_awaited:
            self.say(f"{card['name']} is open")
            return
        self.go_to(card["id"], is_new=True)
        self._replay()

    def _replay(self) -> None:
        while self.typed_ahead:
            self.stage.take(self.typed_ahead.pop(0))

    def go_to(self, pane: str, *, is_new: bool = False) -> None:
        """In a split it takes the place of the focused pane, or joins the rest if it is new."""
        for screen in self.screens[:0:-1]:
            screen.finish()
        panes, focus = [tile.pane for tile in self.stage.tiles], self.stage.focus
        if pane not in panes and is_new and 1 < len(panes) < self.stage.most:
            panes.append(pane)
        elif pane not in panes:
            panes = [pane if focus and each == focus.pane else each for each in panes] or [pane]
        self.stage.show(panes, pane)
        if not self.is_launched:
            self.is_launched = True
            self.loop.spawn(self.link.follow, Follower(self).on_event)
            self.presence.note()

    def open_view(self, view: dict[str, Any]) -> None:
        card = self.subject()
        if view["pane_argument"] and card is None:
            raise BadInput(f"/{view['name']} is about an agent, and none is on screen.")
        self.screens.append(ListView(self, view, card))

    def open_tile(self, pane: str, *, preview: bool = False) -> Tile:
        def connect() -> None:
            try:
                tile.connect(self.link.call("pane.attach", pane=pane), self.display.to_lend)
                tile.send(colours=self.colours)
            except (WherryError, OSError) as error:
                tile.problem = str(error)

        self.loop.after(f"tile {pane}", SLOW_SECONDS + 0.01, lambda: None)
        tile = Tile(self.loop, pane, self.on_frame, preview=preview)
        self.loop.spawn(connect)
        return tile

    def bind(self, own: dict[str, str]) -> None:
        unused = ("new", "next", "split", "dashboard") if self.is_classic else ()
        self.keys = {action: key for action, key in resolved(own).items() if action not in unused}

    def read_fleet(self) -> None:
        cards = self.link.call("pane.list", self.fleet.root, all=True)
        self.fleet.cards = {card["id"]: card for card in cards}
