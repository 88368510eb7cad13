"""An agent's pane, for touring its states."""

import json
from itertools import groupby
from typing import Any

from wherry_plugins.testkit.engine import Engine
from wherry_plugins.testkit.sandbox import Word
from wherry_plugins.testkit.waiting import PATIENCE, eventually


class AgentPane:
    """Runs `wherry pane open --agent AGENT ARGS`. The options are those of `Engine.run`."""

    def __init__(self, engine: Engine, agent: str, *args: Word, **options: Any) -> None:
        self._engine = engine
        self._events = engine.sandbox.terminal(["wherry", "events", "--json"], cwd=engine.cwd)
        eventually(lambda: b"resync" in self._events.raw, "events", show=self._events.text)
        self._seen = 0
        self.opened = engine.open("--agent", agent, *args, **options)
        self.id: str = self.opened["id"]

    def card(self) -> dict[str, Any]:
        return dict(self._engine.json("pane", "show", self.id))

    def expect(self, state: str, showing: str = "", **fields: object) -> dict[str, Any]:
        """Wait for `showing` on the screen, and then for this state and fields on the card."""
        wanted = {"state": state, **fields}

        def show() -> str:
            why = self._engine.run("pane", "explain", self.id).stdout
            return f"{self.card()}\n{why}\n{self._engine.read(self.id)}{self._engine.logs()}"

        if showing:
            self._engine.wait_text(self.id, showing)
        return eventually(
            lambda: card if wanted.items() <= (card := self.card()).items() else None,
            f"{wanted} on this card:",
            show=show,
        )

    def wait_started(self) -> None:
        """Wait, with more patience than `expect` has, until it shows something recognised."""
        eventually(
            lambda: self.card()["state"] not in ("starting", "unknown"),
            "the agent to start:",
            3 * PATIENCE,
            show=lambda: self._engine.read(self.id),
        )

    def keys(self, keys: str) -> None:
        self._engine.type(self.id, keys)

    def submit(self, text: str) -> None:
        """Paste `text` and press Enter."""
        self._engine.type(self.id, f"\x1b[200~{text}\x1b[201~", "--enter")

    def send(self, text: str, *args: str) -> dict[str, Any]:
        """`wherry pane send PANE TEXT ARGS`: the turn."""
        return dict(self._engine.json("pane", "send", self.id, text, *args))

    def approval(self) -> dict[str, Any]:
        """Wait for the pane's prompt to be in `wherry approval list`, and return its entry."""

        def listed() -> dict[str, Any] | None:
            items = self._engine.json("approval", "list")
            return next((each for each in items if each["pane"] == self.id), None)

        return eventually(listed, "an approval:", show=lambda: self._engine.read(self.id))

    def states(self, *ignored: str) -> list[str]:
        """Each state that the card has entered since the last call, however briefly.

        Ignore `unknown` for a CLI without status records, which can be caught half drawn.
        This follows the engine that opened the pane, and so not past a restart.
        """
        since = self.card()["since"]
        eventually(lambda: any(c["since"] >= since for c in self._cards()), "the latest event")
        shown = [card["state"] for card in self._cards()]

        def entered(states: list[str]) -> list[str]:
            return [state for state, _ in groupby(each for each in states if each not in ignored)]

        before, self._seen = entered(shown[: self._seen]), len(shown)
        return entered(shown)[len(before) :]

    def _cards(self) -> list[dict[str, Any]]:
        events = map(json.loads, self._events.raw.split(b"\n")[:-1])
        cards = [each["data"]["card"] for each in events if each["kind"] == "pane.changed"]
        return [card for card in cards if card["id"] == self.id]
