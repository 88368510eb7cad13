"""The real Aider, taken through its states in a pane."""

import json

import pytest

from wherry_plugins.testkit.api import (
    AgentPane,
    Fail,
    Hold,
    Run,
    Say,
    UsageLimit,
    WriteFile,
    eventually,
)

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]

CLEAR_LINE = "\x15"


def test_a_turns_states(aider, engine, model, project, sandbox):
    (sandbox.home / "style.md").write_text("Always use tabs.")
    aider.configure({"read": [str(sandbox.home / "style.md")]})
    pane = AgentPane(engine, "aider", "--size", "60x30")
    pane.wait_started()
    pane.expect("idle", model="openai/gpt-4o")
    assert pane.states("unknown") == ["starting", "idle"]

    thinking = Hold()
    model.on("build", thinking, Say("> A quote.\n\nHere it is."), Run("touch ran"))
    pane.keys("a draft")
    pane.expect("idle", "a draft")
    turn = pane.send("build")
    assert (engine.json("turn", "list")[0]["status"], model.turns) == ("queued", [])
    pane.keys(CLEAR_LINE)
    thinking.wait_reached()
    pane.expect("working")
    pane.states("unknown")
    sent = json.dumps(model.requests[0].body)
    assert "Always use tabs." in sent
    assert f"{pane.id}" in sent.partition("briefing.md")[2]
    thinking.release()
    pane.expect("needs_you", activity="Run shell command? touch ran")
    assert not (project.path / "ran").exists()
    engine.json("approval", "approve", pane.approval()["id"])
    done = engine.json("turn", "wait", turn["id"])
    assert (done["status"], "Here it is." in done["answer"]) == ("unconfirmed", True)
    assert pane.states("unknown", "working") == ["needs_you", "idle"]

    model.on("wreck", WriteFile("wrecked.py", "a\n"))
    pane.send("wreck")
    asked = pane.approval()
    assert asked["summary"] == "Create new file? wrecked.py"
    engine.json("approval", "reject", asked["id"])
    pane.expect("idle")

    model.on("dawdle", Say("Starting now.\n\n"), held := Hold())
    pane.send("dawdle")
    held.wait_reached()
    pane.expect("working", "Starting")
    assert engine.json("pane", "interrupt", pane.id)["state"] == "idle"

    model.on("break", Fail(400, "out of cheese"))
    pane.send("break")
    assert "out of cheese" in pane.expect("failed")["activity"]
    assert project.git("status", "--porcelain", "--ignored") == "?? ran"

    model.on("spend", UsageLimit())
    pane.send("spend")
    pane.expect("working", "Retrying in")  # for a minute. test_screens.py has what follows


def test_an_autonomous_aider_and_its_fork(aider, engine, model, project):
    project.commit("Ignore", {".gitignore": ".aider*\n"})
    model.on("write", Say("Marmalade."), WriteFile("a.txt", "a\n"))
    options = ("--profile", "autonomous", "--model", "openai/gpt-4.1")
    pane = AgentPane(engine, "aider", *options, "--prompt", "write")
    pane.wait_started()
    card = pane.expect("idle", "Applied edit to a.txt")
    assert "needs_you" not in pane.states("unknown")
    assert model.requests[0].body["model"] == "gpt-4.1"
    assert "Repo-map: using" in engine.read(pane.id, "--lines", "200")
    assert project.git("status", "--porcelain") == ""

    fork = engine.json("pane", "fork", pane.id, "--worktree", "--prompt", "recall")
    eventually(lambda: "recall" in model.turns[-1].prompt, "the fork's turn", 60)
    assert "Marmalade." in json.dumps(model.requests[-1].body)
    assert fork["conversation"] not in (None, card["conversation"])
