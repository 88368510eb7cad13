"""The real Gemini CLI and OpenCode, through the Agent Client Protocol."""

import pytest

from wherry_plugins.testkit.api import (
    AgentPane,
    CallTool,
    Fail,
    Hold,
    Run,
    Say,
    WriteFile,
    eventually,
)

pytestmark = pytest.mark.slow


def tour(engine, model, project, name):
    stuck = Hold()
    model.on("write it", Say("On it."), WriteFile("a.txt", "one\n"), Say("It is written."))
    model.on("run it", Run("touch made"), Say("It was refused."))
    model.on("not now", Say("Later, then."))
    model.on("never end", Say("Starting."), stuck)
    model.on("break", Fail(400, "that is malformed"))
    pane = AgentPane(engine, name, "--chat")
    pane.expect("idle")

    turn = engine.json("pane", "send", pane.id, "write it")
    request = pane.approval()
    assert "+one" in request["detail"]
    engine.json("approval", "approve", request["id"])
    assert engine.json("turn", "wait", turn["id"])["answer"] == "It is written."
    assert (project.path / "a.txt").read_text() == "one\n"
    eventually(lambda: pane.card()["added"] == 1, "the line to be its own")

    engine.json("pane", "send", pane.id, "run it")
    request = pane.approval()
    assert "touch made" in request["detail"]
    engine.json("approval", "reject", request["id"], "--reason", "not now")
    engine.wait_text(pane.id, "Later, then.")
    assert not (project.path / "made").exists()

    engine.json("pane", "send", pane.id, "never end")
    stuck.wait_reached()
    assert engine.json("pane", "interrupt", pane.id)["state"] == "idle"
    pane.submit("break")
    assert "that is malformed" in pane.expect("failed")["activity"]
    return pane


def test_gemini(gemini, engine, model, project):
    gemini.trust(project.path)
    pane = tour(engine, model, project, "gemini")
    model.on("note it", CallTool("mcp_wherry_note_add", {"text": "kept"}), Say("Noted."))
    engine.json("pane", "send", pane.id, "note it", "--wait", "--timeout", "30")
    assert [each["text"] for each in engine.json("note", "list")] == ["kept"]
    conversation = pane.card()["conversation"]
    engine.json("pane", "close", pane.id)
    again = engine.json("session", "resume", conversation, "--chat")
    engine.json("pane", "send", again["id"], "hello", "--wait", "--timeout", "60")
    assert "write it" in str(model.requests[-1].body)
    assert engine.read(again, "--lines", "200").count("It is written.") == 1


def test_an_agent_that_is_declared_by_its_command_alone(opencode, engine, model, project):
    opencode.configure({"permission": {"edit": "ask", "bash": "ask"}})
    engine.configure('[chat.agents]\nother = "opencode acp"\nmute = "true"')
    pane = tour(engine, model, project, "other")
    fork = engine.json("pane", "fork", pane.id)
    engine.json("pane", "send", fork["id"], "hello", "--wait", "--timeout", "60")
    assert "write it" in str(model.requests[-1].body)
    engine.wait_text(engine.open("--agent", "mute", "--prompt", "hello"), "the agent exited with 0")
