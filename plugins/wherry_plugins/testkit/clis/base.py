"""What the real agent CLIs have in common."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from wherry_plugins.testkit import install
from wherry_plugins.testkit.engine import Engine, PaneRef
from wherry_plugins.testkit.model.server import ScriptedModel
from wherry_plugins.testkit.programs import unavailable
from wherry_plugins.testkit.sandbox import Sandbox, Word
from wherry_plugins.testkit.terminal import UserTerminal
from wherry_plugins.testkit.waiting import eventually


class AgentCli(ABC):
    """A pinned CLI from the folder `installed`, on the sandbox's PATH and using `model`."""

    name: ClassVar[str]
    # Text that the pinned version shows at its input box, and in every permission prompt.
    ready: ClassVar[str]
    asks: ClassVar[str]
    # Its group is the part of a permission prompt that says what is asked, and is not animated.
    _prompt: ClassVar[str]

    def __init__(self, sandbox: Sandbox, model: ScriptedModel, installed: Path) -> None:
        if not sandbox.isolated:
            raise ValueError(
                f"{self.name} runs only in an isolated sandbox. Mark the test `agents`,"
                " or use Sandbox(isolated=True)."
            )
        if reason := install.unsupported(self.name):
            import pytest

            pytest.skip(reason)
        if not install.is_installed(installed, self.name):
            how = f"python -m {install.__name__} {installed}"
            unavailable(f"the pinned {self.name} is not installed. Run `{how}`.")
        self.sandbox = sandbox
        self.model = model
        self.program = sandbox.bin / self.name
        self.program.symlink_to(install.program(installed.resolve(), self.name))
        self._sign_in()

    def approve(self, terminal: UserTerminal) -> None:
        """Wait for a permission prompt in `terminal`, answer yes, and wait for it to go."""
        self._approve(terminal.text, lambda: terminal.send("\r"))

    def approve_pane(self, engine: Engine, pane: PaneRef) -> None:
        """`approve`, through `wherry pane read` and `wherry pane type`."""
        self._approve(lambda: engine.read(pane), lambda: engine.type(pane, "\r"))

    def _approve(self, read: Callable[[], str], press_enter: Callable[[], None]) -> None:
        def prompt() -> str | None:
            found = re.search(self._prompt, read(), re.DOTALL)
            return found[1] if found else None

        shown = eventually(prompt, "a permission prompt on this screen:", show=read)
        next_press = 0.0

        def answered() -> bool:
            nonlocal next_press
            if next_press and prompt() != shown:
                return True
            if time.monotonic() > next_press:
                press_enter()
                next_press = time.monotonic() + 1
            return False

        # Claude Code drops keys for a prompt's first moments, and shows no sign of when that ends.
        eventually(answered, "the prompt to take its answer:", show=read)

    @abstractmethod
    def _sign_in(self) -> None:
        """Write the home's settings: past the first-run screens, and pointed at the model."""

    @abstractmethod
    def trust(self, folder: Word) -> None:
        """Record in the CLI's own settings that the person trusts `folder`."""
