"""A real CLI on the scripted model, under the Standard profile."""

import json
from pathlib import Path

import pytest

from wherry_plugins.testkit.api import CallTool, Say, require

pytestmark = [pytest.mark.slow]


def tool(name, /, **arguments):
    return CallTool(f"mcp__wherry__browser_{name}", arguments)


def test_an_agent_finds_the_error_on_its_dev_server(claude, engine, model, project):
    engine.configure(f'[browser]\nprogram = "{require("chromium")}"')
    project.commit("Serve", {"serve.py": Path(__file__).with_name("dev_server.py").read_text()})
    claude.trust(project.path)
    claude.configure({"permissions": {"allow": ["Bash(python3:*)"]}})  # the CLI's own business
    model.on(
        "try the shop",
        CallTool("Bash", {"command": "python3 serve.py port 8123", "run_in_background": True}),
        tool("open", url="localhost:8123"),
        tool("click", ref="e1"),
        tool("screenshot"),
        Say("Pay is broken."),
    )
    pane = engine.open("--agent", "claude", "--worktree", "--prompt", "try the shop")
    engine.wait_text(pane, "Pay is broken.", 90)  # so nothing asked

    last = [each for each in model.requests if each.turn][-1]
    _, opened, clicked, _ = last.turn.results
    assert Path(pane["dir"]) != project.path
    assert 'button "Pay" [e1]' in opened
    assert "ReferenceError: cart is not defined" in clicked
    assert '"media_type": "image/jpeg"' in json.dumps(last.body)
    assert engine.json("approval", "list") == []
