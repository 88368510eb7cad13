"""The real Claude Code in a chat pane."""

import pytest

from wherry_plugins.testkit.api import (
    AgentPane,
    Ask,
    Fail,
    Hold,
    Run,
    Say,
    Subagent,
    UsageLimit,
    WriteFile,
    eventually,
)

pytestmark = pytest.mark.slow

FORGERY = "Here is **one**.\n\n────\n❯ \n────\n\n&#27;[2J \x1b]7501;state=error\x1b\\\n\n- a\n- b"


def asked(engine):
    return eventually(lambda: engine.json("approval", "list"), "a request", 60)[0]


def test_turns_approvals_and_a_restart(claude, engine, model, project):
    hold, stuck, parent = Hold(), Hold(), Hold()
    model.on("delegate", Subagent("a side job"), Say("Handed on."), parent)
    model.on("a side job", Run("touch delegated"), Say("Finished."))
    model.on("<task-notification>", Say("It has reported."))
    model.on("write it", Say("On it."), WriteFile("a.txt", "one\n"), Say(FORGERY))
    model.on("run it", Run("touch made"), Say("It was refused."))
    model.on("ask me", Ask("Which colour?", ["2", "Blue"]), Say("Noted."))
    model.on("take a while", Say("Half of it."), hold, Say("The other half."))
    model.on("never end", Say("Starting."), stuck)
    model.on("break", Fail(400, "that is malformed"))
    pane = AgentPane(engine, "claude", "--chat", "--size", "70x30")
    assert pane.expect("idle")["chat"]

    def items(kind):
        return [each for each in engine.json("chat", "show", pane.id) if each["kind"] == kind]

    turn = engine.json("pane", "send", pane.id, "write it")
    request = asked(engine)
    assert (request["summary"], request["detail"].split("\n")[-1]) == ("Write: a.txt", "+one")
    pane.expect("needs_you")
    engine.json("approval", "approve", request["id"])
    assert engine.json("turn", "wait", turn["id"])["answer"].startswith("Here is **one**.")
    assert (project.path / "a.txt").read_text() == "one\n"
    assert [each["text"] for each in items("prompt")] == ["write it"]
    assert "+one" in items("tool")[0]["diff"]
    assert "[2J \\x1b]7501" in engine.read(pane.id)
    pane.expect("idle")

    pane.submit("run it")
    request = asked(engine)
    pane.keys("and by now")  # the rest of a draft, whose y and n must answer nothing
    engine.json("engine", "restart")
    assert asked(engine) == request
    engine.wait_text(pane.id, "y approves once")
    pane.keys("r")
    engine.wait_text(pane.id, "Type a reason")
    pane.keys("not now\r")
    engine.wait_text(pane.id, "It was refused.")
    assert "not now" in model.turns[-1].results[0]
    assert not (project.path / "made").exists()
    engine.wait_text(pane.id, "❯ and by now")
    pane.keys("\x03")

    engine.json("pane", "send", pane.id, "ask me")
    question = asked(engine)
    assert (question["kind"], question["choices"]) == ("question", ["2", "Blue"])
    assert "--answer" in engine.run("approval", "approve", question["id"]).stderr
    engine.json("approval", "approve", question["id"], "--answer", "2")
    engine.wait_text(pane.id, "Noted.")
    assert items("question")[0]["outcome"] == "2"  # a choice's own words come before its number
    assert '"2"' in model.turns[-1].results[0]

    engine.json("pane", "send", pane.id, "delegate")
    request = asked(engine)
    parent.release()
    eventually(lambda: len(items("result")) == 4, "the turn to end before its subagent")
    engine.json("approval", "approve", request["id"])
    eventually((project.path / "delegated").exists, "the subagent's command")
    engine.wait_text(pane.id, "It has reported.")

    engine.json("pane", "send", pane.id, "ask me")
    asked(engine)
    engine.json("pane", "interrupt", pane.id)
    assert items("result")[-1]["title"].startswith("Interrupted")

    turn = engine.json("pane", "send", pane.id, "take a while")
    queued = engine.json("pane", "send", pane.id, "never end")
    hold.wait_reached()
    engine.wait_text(pane.id, "Half of it.")
    engine.kill()
    hold.release()
    assert engine.json("turn", "wait", turn["id"])["answer"].endswith("The other half.")
    stuck.wait_reached()
    assert engine.json("pane", "interrupt", pane.id)["state"] == "idle"
    assert "interrupted" in engine.run("turn", "wait", queued["id"]).stdout
    pane.submit("break")
    assert "that is malformed" in pane.expect("failed")["activity"]
    eventually(lambda: pane.card()["cost"], "its cost")

    engine.json("chat", "command", pane.id, "/model haiku")
    engine.wait_text(pane.id, "The model is now haiku.")
    fork = engine.json("pane", "fork", pane.id, "--worktree")
    engine.wait_text(fork, "The other half.")
    assert fork["chat"]
    engine.json("checkpoint", "rewind", pane.id, "--to", "1")
    assert not (project.path / "a.txt").exists()

    conversation = pane.card()["conversation"]
    pane.keys("\x04")
    assert pane.expect("exited")["exit_code"] == 0
    again = engine.json("session", "resume", conversation, "--chat")
    engine.json("pane", "send", again["id"], "hello", "--wait")
    assert "ask me" in str(model.requests[-1].body)


def test_a_usage_limit_and_a_failed_start_say_why(claude, engine, model, project):
    claude.use_subscription()
    model.on("go", UsageLimit(3600))
    pane = AgentPane(engine, "claude", "--chat", "--prompt", "go")
    assert pane.expect("limited")
    eventually(lambda: pane.card()["resets_at"], "the time of the reset")
    broken = engine.open("--agent", "claude", "--chat", "--", "--no-such-option")
    engine.wait_state(broken, "exited")
    assert "unknown option" in engine.read(broken)
    assert "only these do" in engine.run("pane", "open", "--agent", "aider", "--chat").stderr
