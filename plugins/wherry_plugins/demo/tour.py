"""Runs in the pane `tour`. It does what the person would, and says so, but approves nothing."""

import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

from rich.console import Console

from wherry.connection import Connection
from wherry.errors import WherryError
from wherry.runtime import RunFolder
from wherry_plugins.demo.story import PROMPTS, TESTS

READING_SECONDS = 3
_HINTS = {
    "tui": ("Press Ctrl+] to go there, and then y.", "Ctrl+\\ shows the fleet, and F9 quits."),
    "web": ("Click Approve once.", "Ctrl+C, where you started the demo, ends it."),
}


class Tour:
    def __init__(self, engine: Connection) -> None:
        self._engine, self._console = engine, Console(highlight=False)

    def say(self, text: str) -> None:
        self._console.print(f"\n{text}")
        time.sleep(READING_SECONDS)

    def until(self, name: str, is_so: Callable[[dict[str, Any]], object]) -> None:
        while not is_so(self._engine.call("pane.show", pane=name)):
            time.sleep(0.2)

    def rest(self, name: str) -> None:
        self.until(name, lambda card: card["state"] == "idle" and not card["queued"])

    def was_rejected(self, name: str) -> bool:
        items = self._engine.call("chat.show", pane=name)
        return any(each["kind"] == "permission" and each["status"] == "failed" for each in items)

    def land(self, name: str, **options: object) -> None:
        self.rest(name)
        self._console.print(f"\n[bold]$ wherry worktree land {name} --check '{TESTS}'")
        request = {"name": name, "check": TESTS, "message": PROMPTS[name], **options}
        said = next(self._engine.replies("worktree.land", request, text=True))["text"]
        self._console.print(said, markup=False, style="bright_black")

    def run(self, frontend: str) -> None:
        approving, leaving = _HINTS[frontend]
        self.until("tour", lambda card: card["viewers"])
        self.say(
            "[bold]This is wherry's demo.[/] The model is [yellow]scripted[/]. The edits, tests and"
            " merges are real, in a scratch repository."
        )
        for name, prompt in PROMPTS.items():
            self.rest(name)
            self._engine.call("pane.send", pane=name, text=prompt)
        self.say("[bold]1.[/] Three agents start at once, each in a git worktree of its own.")
        self.until("discounts", lambda card: card["conflicts"])
        self.say(
            "[bold]2.[/] [cyan]rounding[/] and [cyan]discounts[/] changed the same line of cart.py."
            " Their cards warn of the conflict before either lands."
        )
        self.until("tax", lambda card: card["state"] in ("needs_you", "idle"))
        self.say(f"[bold]3.[/] [cyan]tax[/] asks to run the tests. [yellow]{approving}")
        self.rest("tax")
        self.say("[bold]4.[/] The work lands on main, if the tests pass on the merged result.")
        if self.was_rejected("tax"):
            self.say("You rejected the request of [cyan]tax[/], so its work stays in its worktree.")
        else:
            self.land("tax")
        self.land("rounding")
        self.say("[bold]5.[/] The third does conflict, so it goes back to its agent.")
        self.land("discounts", send_back=True)
        self.land("discounts")
        print(flush=True)
        subprocess.run(["git", "--no-pager", "log", "--oneline", "--no-decorate"], check=False)
        self.say(f"[bold]That is the tour.[/] {leaving} All of this is then removed.")


if __name__ == "__main__":
    with Connection.starting(RunFolder()) as connection:
        try:
            Tour(connection).run(sys.argv[1])
        except WherryError as error:
            sys.exit(f"The tour has stopped: {error}")
