"""Accounts and limits, with a stand-in whose transcript gives whatever reset time a test wants."""

import stat
import time
from pathlib import Path

import psutil
import pytest

from wherry_plugins.testkit.api import eventually

SIGN_INS = """
from wherry.api import Plugin, hookimpl
from wherry_plugins.accounts.api import SignIns, Usage

@hookimpl
def wherry_sign_ins(context):
    return SignIns(
        agent="stub", variable="STUB_HOME", own_folder=".stub", overriding=["STUB_KEY"],
        sign_in=["stub", "login"], not_shared="its settings",
        read_usage=lambda pane, transcript: Usage(resets_at=float(transcript.read_text())),
    )

@hookimpl
def wherry_plugin():
    return Plugin(summary="The stand-in's accounts.")
"""
LIMITED = "status error:msg=dXNhZ2UgbGltaXQ="  # "usage limit"


@pytest.fixture
def stub(engine, request):
    engine.install_plugin("stub-accounts", SIGN_INS)
    engine.configure("accounts.grace_seconds = 0")
    return request.getfixturevalue("stand_in")


def variables(engine, *options, **env):
    pane = engine.open("--agent", "stub", "--no-worktree", *options, env=env)
    engine.wait_state(pane, "idle")
    return psutil.Process(pane["pid"]).environ()


def test_which_account_a_pane_gets(engine, stub):
    added = engine.json("account", "add", "work", "--agent", "stub")
    assert stat.S_IMODE(Path(added["dir"]).stat().st_mode) == 0o700
    assert added["sign_in"] == f"STUB_HOME={added['dir']} stub login"
    assert variables(engine, STUB_KEY="k").keys() & {"STUB_HOME", "STUB_KEY"} == {"STUB_KEY"}
    engine.json("account", "use", "work")
    on_work = variables(engine, STUB_KEY="k")
    assert (on_work["STUB_HOME"], on_work.get("STUB_KEY")) == (added["dir"], None)
    assert engine.open("--agent", "stub")["account"] == "work"
    assert "STUB_HOME" not in variables(engine, "--account", "own", STUB_HOME=added["dir"])
    assert variables(engine, STUB_HOME="/mine")["STUB_HOME"] == "/mine"
    # A pane that an agent on `work` opens can still get the person's own folder.
    inherited = variables(engine, "--account", "work", STUB_HOME="/mine")
    passed_on = {name: value for name, value in inherited.items() if "STUB" in name}
    assert variables(engine, "--account", "own", **passed_on)["STUB_HOME"] == "/mine"


def test_removal_deletes_nothing_and_mistakes_are_named(engine, stub, sandbox):
    shown = engine.run("account", "add", "work", "--agent", "stub").stdout
    assert "shares none of these with your own: its settings" in shown
    folder = Path(engine.json("account", "use", "work")["dir"])
    (folder / "auth").write_text("signed in")
    for words, why in [
        (["add", "Work", "--agent", "stub"], "already has an account work"),
        (["add", "own"], "already has an account own"),
        (["add", "../up"], "cannot name an account"),
        (["add", "x", "--dir", "nowhere"], "there is no folder"),
        (["add", "x", "--agent", "stub", "--dir", folder], "is already the account work"),
        (["add", "x", "--agent", "nobody"], "has no accounts"),
        (["use", "own"], "--agent stub"),
        (["use", "play"], "there is no account play"),
        (["remove", "own"], "always listed"),
    ]:
        done = engine.run("account", *words)
        assert (done.returncode, why in done.stderr) == (2, True), done.stderr
    assert f"still in {folder}" in engine.run("account", "remove", "work").stdout
    assert (folder / "auth").read_text() == "signed in"
    listed = [each for each in engine.json("account", "list") if each["agent"] == "stub"]
    assert [(each["name"], each["default"]) for each in listed] == [("own", True)]
    assert engine.run("pane", "open", "--agent", "stub", "--account", "work").returncode == 2


def hit_limit(engine, agent, resets_at):
    transcript = agent.folder / "transcript"
    transcript.write_text(str(resets_at))
    hook = engine.sandbox.wherry_home / "data/agents/hook"
    event = f'{{"hook_event_name": "SessionStart", "transcript_path": "{transcript}"}}'
    agent.run(f"echo '{event}' | {hook}")
    agent.order(LIMITED)
    eventually(lambda: engine.json("pane", "show", agent.id)["resets_at"] == resets_at, "its reset")


def carried_on(agent):
    return sum("Carry on" in prompt for prompt in agent.prompts())


def test_a_reset_that_passed_while_the_engine_was_away_earns_one_turn(engine, stub):
    agent, clock, resets_at = stub(), stub("--no-worktree"), int(time.time()) + 4
    hit_limit(engine, agent, resets_at)
    held = engine.json("pane", "send", agent.id, "later")
    engine.json("engine", "stop")
    assert agent.prompts() == []
    eventually(lambda: time.time() > resets_at, "the reset")
    assert engine.json("turn", "wait", held["id"])["answer"] == "did later"
    assert carried_on(agent) == 1

    hit_limit(engine, agent, resets_at)  # the server still refuses, and names the same time
    engine.kill()
    hit_limit(engine, clock, int(time.time()) + 2)
    eventually(lambda: carried_on(clock), "a later reset to be served")
    assert carried_on(agent) == 1


def test_i1_no_key_is_pressed_in_a_limit_menu_or_for_an_agent_that_woke(engine, stub):
    in_menu, awake, clock = (stub("--no-worktree") for _ in range(3))
    engine.configure("accounts.grace_seconds = 3600")
    for agent in (in_menu, awake, clock):
        hit_limit(engine, agent, int(time.time()) - 180)
    in_menu.order("ask pay for more usage")
    awake.order("status working")
    engine.wait_state(in_menu.id, "needs_you")
    engine.wait_state(awake.id, "working")
    engine.json("config", "set", "accounts.grace_seconds", "0")
    eventually(lambda: carried_on(clock), "the plain limited agent to carry on")
    assert (in_menu.dialog_keys(), in_menu.prompts(), awake.prompts()) == ("", [], [])
    assert {turn["pane"] for turn in engine.json("turn", "list")} <= {clock.id}
