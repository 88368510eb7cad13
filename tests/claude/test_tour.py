"""The real Claude Code, taken through its states in a pane."""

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

ESC, UP, DOWN, LEFT = "\x1b", "\x1b[A", "\x1b[B", "\x1b[D"
CLEAR_LINE, CTRL_C, CTRL_O, CTRL_Z = "\x15", "\x03", "\x0f", "\x1a"

QUOTES = """You've hit your 5-hour limit · resets 9am (UTC)

✻ Working… · esc to interrupt

Claude Code is suspended. Run `fg`

Do you want to proceed?
❯ 1. Yes

enter to confirm · esc to cancel"""


def press(engine, pane, key, until):
    """A dialog drops keys for its first moments, and shows no sign of when that ends."""

    def taken():
        pane.keys(key)
        wait = ("pane", "wait", pane.id, "--state", until, "--timeout", "2")
        return engine.run(*wait).returncode == 0

    eventually(taken, f"{key!r} to be taken:", show=lambda: engine.read(pane.id))


def test_start_up_dialogs_need_the_person(claude, engine, project):
    key = "sk-ant-a-dummy-key-that-was-never-approved"
    pane = AgentPane(engine, "claude", "--size", "50x24", env={"ANTHROPIC_API_KEY": key})
    for asked, move, choice in [
        ("trust this folder", DOWN, "❯ Yes, I trust"),
        ("use the API key in your environment?", UP, "❯ Yes\n"),
    ]:
        pane.expect("needs_you", activity=asked)
        eventually(
            lambda move=move, choice=choice: choice in engine.read(pane.id) or pane.keys(move),
            choice,
        )
        assert "idle" not in pane.states()
        pane.keys("\r")
    card = pane.expect("idle")
    assert card["account"] == "API key in ANTHROPIC_API_KEY, if you accept it"
    assert set(pane.states()) <= {"starting", "idle"}


@pytest.mark.parametrize("size", ["80x24", "50x24"])
def test_a_turns_states(claude, engine, model, project, size):
    claude.trust(project.path)
    pane = AgentPane(engine, "claude", "--size", size)
    pane.expect("idle", activity=None, account="API key in ANTHROPIC_API_KEY")
    assert pane.states() == ["starting", "idle"]

    thinking, ran = Hold(), Hold()
    model.on("build", thinking, Run("touch ran"), ran, WriteFile("src/a.py", "a\n"), Say(QUOTES))
    pane.submit("build")
    pane.expect("working", activity=None)
    thinking.release()
    pane.expect("needs_you", activity="approve Bash: touch ran")
    claude.approve_pane(engine, pane.id)
    pane.expect("working", activity="Bash: touch ran")
    ran.release()
    pane.expect("needs_you", activity=f"approve Write: {project.path}/src/a.py")
    claude.approve_pane(engine, pane.id)
    pane.expect("idle", "enter to confirm", activity=None)
    assert pane.states() == ["working", "needs_you", "working", "needs_you", "working", "idle"]
    eventually(
        lambda: engine.json("pane", "explain", pane.id)["screen"] == {"ready": "its input box"},
        "the quotes to count for nothing",
    )

    model.on("wreck", Run("touch wrecked"))
    pane.submit("wreck")
    pane.expect("needs_you", activity="approve Bash: touch wrecked")
    press(engine, pane, ESC, until="idle")

    model.on("paint", Ask("Which colour?", ("Red", "Blue")), Say("Mixing it.\n\n"), Hold())
    pane.submit("paint")
    pane.expect("needs_you", activity="answer: Which colour? (Red · Blue)")
    press(engine, pane, "\r", until="working")
    pane.expect("working", "Mixing it.")
    pane.keys(ESC)
    pane.expect("idle", "Interrupted")

    model.on("break", Fail(400, "out of cheese"))
    pane.submit("break")
    assert "out of cheese" in pane.expect("failed")["activity"]
    assert not {"unknown", "starting", "limited"} & set(pane.states())

    pane.submit("/exit")
    pane.expect("exited", activity="exit code 0")
    assert project.git("status", "--porcelain") == "?? ran\n?? src/"


def test_what_the_person_does_between_turns(claude, engine, model, project):
    claude.trust(project.path)
    pane = AgentPane(engine, "claude", "--size", "80x24")
    pane.expect("idle")
    first = eventually(lambda: pane.card()["conversation"], "a conversation id")
    pane.states()

    pane.keys(f"{LEFT}a draft")
    pane.expect("idle", "a draft", conversation=first)
    pane.keys(CLEAR_LINE)
    pane.keys("\x1b[13;2u".join("abcdefghijklmnopqrstuvwxyz"))
    pane.expect("idle", "more ─")
    pane.keys(CTRL_C)
    eventually(lambda: "more ─" not in engine.read(pane.id), "an empty input box")
    pane.keys("/")
    pane.expect("idle", "/add-dir")
    pane.keys(CLEAR_LINE)
    assert pane.states() == []

    pane.submit("/help")
    pane.expect("needs_you", activity="a menu")
    press(engine, pane, ESC, until="idle")
    pane.keys(CTRL_O)
    pane.expect("unknown", "detailed transcript")
    pane.keys(CTRL_O)
    pane.expect("idle")

    pane.submit("/model haiku")
    eventually(lambda: "haiku" in pane.card()["model"], "the new model")

    pane.submit("!until [ -e go ]; do sleep 0.1; done")
    pane.expect("working", "Running")
    project.write("go", "")
    pane.expect("idle")

    pane.keys(CTRL_Z)
    pane.keys("after the pause")
    pane.expect("idle", "❯\xa0after the pause")
    pane.keys(CLEAR_LINE)

    pane.submit("/clear")
    eventually(lambda: pane.card()["conversation"] != first, "a new conversation id")
    assert "haiku" in pane.expect("idle")["model"]


def test_e4_a_subagents_prompt_needs_the_person_even_over_a_draft(claude, engine, model, project):
    claude.trust(project.path)
    parent, child, finish = Hold(), Hold(), Hold()
    model.on("delegate", Subagent("child job"), parent, Say("Handed over."))
    model.on("child job", child, Run("touch kid"), finish, Say("The child is done."))
    model.on("The child is done.", Say("All is done."))
    pane = AgentPane(engine, "claude", "--size", "80x24")
    pane.expect("idle")
    pane.submit("delegate")
    parent.wait_reached()
    pane.keys("a draft")
    conversation = pane.expect("working", "a draft")["conversation"]
    child.release()
    pane.expect("needs_you", "clear your message", activity="approve Bash: touch kid")
    pane.keys(CLEAR_LINE)
    engine.wait_text(pane.id, "tab to amend")
    press(engine, pane, "\r", until="working")
    parent.release()
    pane.expect("working", "Handed over.")
    assert pane.states() == ["starting", "idle", "working", "needs_you", "working"]
    finish.release()
    pane.expect("idle", "All is done.", conversation=conversation)


def test_e2_a_usage_limit_in_the_inline_layout(claude, engine, model, project):
    claude.trust(project.path)
    claude.use_subscription()
    model.on("job", UsageLimit())
    pane = AgentPane(engine, "claude", "--size", "50x24", env={"CLAUDE_CODE_NO_FLICKER": "0"})
    pane.expect("idle", account="subscription in CLAUDE_CODE_OAUTH_TOKEN")
    pane.submit("job")
    assert pane.expect("limited")["activity"].startswith("You've hit your 5-hour limit · resets")
    assert pane.states() == ["starting", "idle", "working", "limited"]
    pane.submit("/clear")
    pane.expect("idle")
