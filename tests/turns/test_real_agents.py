"""Turns, the inbox, interrupts, forks and teammates with the real CLIs."""

import os
from pathlib import Path

import pytest

from wherry_plugins.testkit.api import AgentPane, CallTool, Hold, Run, Say, WriteFile, eventually

pytestmark = pytest.mark.slow


def say(engine, pane, text):
    return engine.json("pane", "send", pane, "-", "--wait", "--timeout", "60", input=text)["answer"]


def only_approval(engine):
    (approval,) = eventually(lambda: engine.json("approval", "list"), "a prompt", show=engine.logs)
    return approval


def test_a_day_of_turns(agent_cli, engine, model, project):
    agent_cli.trust(project.path)
    hold = Hold()
    model.on("hello", Say("Hello back."))
    model.on("make a file", Run("touch made.txt"), Say("Made."))
    model.on("edit a file", WriteFile("edited.txt", "one\ntwo\n"), Say("Edited."))
    model.on("not that one", Say("Understood."))
    model.on("take your time", hold, Say("Too late."))
    extra = ("--", "--sandbox", "read-only") if agent_cli.name == "codex" else ()
    pane = AgentPane(engine, agent_cli.name, "--prompt", "hello first", *extra)
    assert engine.json("turn", "wait", "t1")["answer"] == "Hello back."
    for text in ("!hello", "/hello", "hello @READ", "hello\n" + "a long line é\n" * 4500):
        assert say(engine, pane.id, text) == "Hello back."

    for draft in ("please dep", "\x1b[200~\nsecond line\x1b[201~", "!"):
        pane.keys(draft)
        turn = engine.json("pane", "send", pane.id, "hello again")
        eventually(
            lambda: "has a draft" in engine.run("turn", "list").stdout,
            f"{draft!r} to hold it",
            show=lambda: engine.read(pane.id),
        )
        pane.keys("\x7f" if draft == "!" else "\x03")
        assert engine.json("turn", "wait", turn["id"], "--timeout", "30")["status"] == "answered"

    turn = engine.json("pane", "send", pane.id, "make a file")
    approval = only_approval(engine)
    assert approval["detail"] == "touch made.txt"
    engine.json("approval", "approve", approval["id"])
    assert engine.json("turn", "wait", turn["id"])["answer"] == "Made."
    assert (project.path / "made.txt").exists()

    engine.json("pane", "send", pane.id, "edit a file")
    approval = only_approval(engine)
    assert ("edited.txt" in approval["detail"], "+one\n+two" in approval["detail"]) == (True, True)
    engine.json("approval", "reject", approval["id"], "--reason", "not that one")
    pane.expect("idle", "Understood.")
    assert not (project.path / "edited.txt").exists()

    engine.json("pane", "send", pane.id, "take your time")
    hold.wait_reached()
    assert engine.json("pane", "interrupt", pane.id)["state"] == "idle"
    assert say(engine, pane.id, "hello last") == "Hello back."


def test_a_fork_has_the_conversation_and_the_files(agent_cli, engine, model, project):
    agent_cli.trust(project.path)
    project.write("draft.py", "unsaved")
    model.on("remember", Say("The word is quince."))
    model.on("what now", Say("Onward."))
    pane = AgentPane(engine, agent_cli.name)
    pane.expect("idle")
    assert "no saved conversation" in engine.run("pane", "fork", pane.id).stderr
    say(engine, pane.id, "remember this")
    beside, apart = (engine.json("pane", "fork", pane.id, *more) for more in ((), ("--worktree",)))
    assert (beside["dir"], apart["branch"][:13]) == (str(project.path), "wherry/fleet-")
    assert Path(apart["dir"], "draft.py").read_text() == "unsaved"
    for fork in (beside, apart):
        assert say(engine, fork["id"], "what now") == "Onward."
        assert "quince" in str([each for each in model.requests if "what now" in str(each)][-1])
    assert len({card["conversation"] for card in engine.json("pane", "list")}) == 3
    assert "Onward" not in engine.read(pane.id)


def test_codex_asks_nothing_as_a_teammate_or_under_the_autonomous_profile(
    codex, engine, model, project
):
    codex.trust(project.path)
    model.on("make a file", Run("touch made.txt", ask=False), Say("Made."))
    result = engine.json("agent", "spawn", "make a file", "--agent", "codex", "--wait")
    (kept,) = engine.json("worktree", "list")
    assert (result["answer"], kept["branch"] in result["note"]) == ("Made.", True)
    assert (Path(kept["dir"], "made.txt").exists(), project.git("status", "--porcelain")) == (
        True,
        "",
    )
    outside = engine.sandbox.home / "outside.txt"
    model.on("go outside", Run(f"touch {outside} .git/made", ask=False), Say("Went."))
    pane = AgentPane(engine, "codex", "--profile", "autonomous")
    assert (say(engine, pane.id, "go outside"), (project.path / ".git/made").exists()) == (
        "Went.",
        True,
    )
    assert "needs_you" not in pane.states()


def test_claude_asks_nothing_as_a_teammate_or_under_the_autonomous_profile(
    claude, engine, model, project
):
    claude.trust(project.path)
    model.on("make a file", Run("touch made.txt"), Say("Made."))
    done = engine.run("agent", "spawn", "make a file", "--agent", "claude", "--wait")
    if os.geteuid() == 0:  # it refuses, and all that can be shown is that the person is told why
        assert (done.returncode, "root" in done.stdout) == (1, True)
        return
    (kept,) = engine.json("worktree", "list")
    assert (done.stdout.split()[0], Path(kept["dir"], "made.txt").exists()) == ("Made.", True)
    pane = AgentPane(engine, "claude", "--profile", "autonomous")
    assert (say(engine, pane.id, "make a file"), (project.path / "made.txt").exists()) == (
        "Made.",
        True,
    )
    assert "needs_you" not in pane.states()


def test_a_background_shell_does_not_hold_claudes_turns(claude, engine, model, project):
    claude.trust(project.path)
    serve = CallTool("Bash", {"command": "sleep 600", "run_in_background": True})
    model.on("start the server", serve, Say("Server is up."))
    model.on("hello", Say("Hello back."))
    claude.configure({"permissions": {"allow": ["Bash(sleep:*)"]}})
    pane = AgentPane(engine, "claude")
    assert say(engine, pane.id, "start the server") == "Server is up."
    assert say(engine, pane.id, "hello") == "Hello back."
    pane.expect("idle", "1 shell")


def test_the_inbox_shows_what_an_overwrite_removes_and_never_an_earlier_command(
    claude, engine, model, project
):
    claude.trust(project.path)
    worse = "git status && GITHUB_TOKEN=$(cat tok) touch pushed"
    read = CallTool("Read", {"file_path": str(project.path / "README.md")})
    model.on(
        "go on", Run("git status"), Run(worse), read, WriteFile("README.md", "new\n"), Say("Done.")
    )
    AgentPane(engine, "claude", "--prompt", "go on")
    approval = only_approval(engine)
    assert "touch pushed" in approval["detail"]
    engine.json("approval", "approve", approval["id"])
    assert "-# shop\n+new" in only_approval(engine)["detail"]
