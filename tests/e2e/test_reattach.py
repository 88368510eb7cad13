"""The real agents look and behave the same after the person has left and come back."""

import pytest

from wherry_plugins.testkit.api import AgentPane, Run, Say, eventually

pytestmark = pytest.mark.slow

DETACH, SHIFT_ENTER = "\x1c", "\x1b[13;2u"
MODES = (1, 25, 1000, 1002, 1003, 1004, 1006, 1007, 1049, 2004)


def look(terminal):
    keyboard = terminal._screen.get("kitty_keyboard_flags", "uint8_t")
    return terminal.cells(), terminal.cursor, [terminal.mode(each) for each in MODES], keyboard


def test_an_agent_looks_the_same_after_reattaching(agent_cli, engine, model, project):
    agent_cli.trust(project.path)
    model.on("hello", Say("**Bold**, `code` and 日本語 ✅.\n\n```python\nx = 1\n```\n\nThe end."))
    model.on("one line\nanother", Run("touch ran"), Say("It ran."))
    pane = AgentPane(engine, agent_cli.name, "--size", "100x30")

    def attach():
        command = ["wherry", "pane", "attach", pane.id]
        return engine.sandbox.terminal(command, size=(100, 30), cwd=engine.cwd)

    def reattach(old):
        # Both show the pane at once, so a hint that comes or goes meanwhile is no difference.
        witness = attach()
        eventually(lambda: look(witness) == look(old), "the same look:", show=witness.text)
        old.send(DETACH)
        assert old.wait_exit() == 0
        engine.kill()
        new = attach()
        eventually(lambda: look(new) == look(witness), "the same look:", show=new.text)
        witness.send(DETACH)
        assert witness.wait_exit() == 0
        return new

    terminal = attach()
    terminal.wait_text(agent_cli.ready)
    pane.expect("idle")
    terminal.paste("hello")
    terminal.send("\r")
    pane.expect("idle", "The end.")
    terminal = reattach(terminal)

    assert look(terminal)[-1] & 1, "without the kitty protocol a terminal sends a plain Enter"
    terminal.paste("one line")
    terminal.send(SHIFT_ENTER)
    terminal.paste("another")
    terminal.wait_text("one line\n  another")
    assert len(model.turns) == 1
    terminal.send("\r")

    pane.expect("needs_you", agent_cli.asks)
    terminal = reattach(terminal)
    assert "touch ran" in pane.expect("needs_you")["activity"]
    agent_cli.approve(terminal)
    pane.expect("idle", "It ran.")
    assert (project.path / "ran").exists()
