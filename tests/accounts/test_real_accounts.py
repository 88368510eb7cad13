"""Accounts and usage limits, with the real CLIs."""

import json
import shutil
import time
from pathlib import Path

import pytest

from wherry_plugins.testkit.api import AgentPane, Say, UsageLimit, eventually

pytestmark = pytest.mark.slow


def account(engine, agent, name):
    listed = engine.json("account", "list")
    return next(each for each in listed if (each["agent"], each["name"]) == (agent, name))


def sign_in(cli, folder):
    home = cli.sandbox.home
    if cli.name == "codex":
        shutil.copy(home / ".codex/config.toml", folder)
        return
    shutil.copy(home / ".claude.json", folder)
    settings = json.loads((home / ".claude/settings.json").read_text())
    settings["env"]["CLAUDE_CODE_OAUTH_TOKEN"] = "sk-ant-oat01-dummy-token-of-a-second-account"
    (folder / "settings.json").write_text(json.dumps(settings))


def test_i2_a_second_account_has_its_own_conversations_and_windows(
    agent_cli, engine, model, project
):
    name = agent_cli.name
    agent_cli.trust(project.path)
    folder = Path(engine.json("account", "add", "work", "--agent", name)["dir"])
    sign_in(agent_cli, folder)
    engine.json("account", "use", "work")
    model.on("job", UsageLimit(3600))
    pane = AgentPane(engine, name)
    pane.expect("idle")
    pane.submit("job")
    pane.expect("limited")
    eventually(lambda: pane.card()["resets_at"], "a reset time")
    [window] = eventually(lambda: account(engine, name, "work")["windows"], "a usage window")
    assert (window["name"], window["used_percent"]) == ("5h", 100)
    assert window["resets_at"] == pytest.approx(time.time() + 3600, abs=60)
    pane.expect("limited", resets_at=window["resets_at"])
    assert account(engine, name, "own")["windows"] == []
    assert engine.run("account", "remove", "work").returncode == 3

    engine.kill()
    assert pane.card()["resets_at"] == window["resets_at"]
    engine.json("pane", "close", pane.id)
    shown = engine.run("account", "list").stdout
    assert "5h 100%, resets " in shown
    assert time.strftime("%H:%M", time.localtime(window["resets_at"])) in shown
    [session] = engine.json("session", "list")
    assert session["account"] == "work"
    assert Path(session["transcript"]).is_relative_to(folder)


def test_i1_codex_carries_on_once_and_then_takes_its_turns(codex, engine, model, project):
    codex.trust(project.path)
    engine.configure("accounts.grace_seconds = 0")
    model.on("job", UsageLimit(6))
    model.on("Carry on", Say("The job is done."))
    model.on("next", Say("So is the next."))
    pane = AgentPane(engine, "codex")
    pane.expect("idle")
    job = engine.json("pane", "send", pane.id, "job")
    pane.expect("limited")
    later = engine.json("pane", "send", pane.id, "next")
    engine.kill()
    assert (
        engine.json("turn", "wait", later["id"], "--timeout", "60")["answer"] == "So is the next."
    )
    assert engine.json("turn", "wait", job["id"])["answer"] == "The job is done."
    prompts = [turn.prompt.partition("\n")[2].split()[0] for turn in model.turns]
    assert prompts == ["job", "Your", "next"]
    pane.expect("idle", resets_at=None)


def test_i3_claudes_own_status_line_stays_and_a_quote_is_no_limit(claude, engine, model, project):
    claude.trust(project.path)
    claude.use_subscription()
    line = """python3 -c 'import json, sys; print("mine:", json.load(sys.stdin)["version"])' # it"""
    claude.configure({"statusLine": {"type": "command", "command": line}})
    model.on("quote", Say("You've hit your 5-hour limit · resets 9am (UTC)"))
    pane = AgentPane(engine, "claude")
    pane.expect("idle", "mine: 2.")
    engine.json("pane", "send", pane.id, "quote", "--wait")
    pane.expect("idle", resets_at=None, tokens=110)
    assert "limited" not in pane.states()
    assert account(engine, "claude", "own")["windows"] == []
