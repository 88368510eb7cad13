import textwrap

import pytest

from wherry_plugins.testkit.api import eventually

PRELUDE = """\
import os, sys, time, tty
def say(text): os.write(1, text.encode() if isinstance(text, str) else text)
def until(end):
    got = b""
    while not got.endswith(end): got += os.read(0, 1)
    return got
tty.setraw(0)
"""


@pytest.fixture
def stub(engine, project):
    """Opens a pane that runs Python on a raw terminal, with `say(text)` and `until(bytes)`."""

    def open_pane(source, *options):
        program = PRELUDE + textwrap.dedent(source) + "\ntime.sleep(600)"
        return engine.open(*options, "--", "python3", "-c", program)

    return open_pane


@pytest.fixture
def attach(engine):
    """Attaches to a pane from a new terminal, and waits until the host is serving it."""

    def attach_to(pane, size=(120, 40)):
        terminal = engine.sandbox.terminal(
            ["wherry", "pane", "attach", pane["id"]], size=size, cwd=engine.cwd
        )
        eventually(lambda: b"\x1b[?2026l" in terminal.raw, "a first paint", show=terminal.text)
        return terminal

    return attach_to
