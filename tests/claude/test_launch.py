"""How Claude Code is started: the person's own configuration and arguments keep working."""

import json
from types import SimpleNamespace

import pytest

from wherry_plugins.agents.api import Launch, State
from wherry_plugins.claude.account import account
from wherry_plugins.claude.plugin import ADAPTER
from wherry_plugins.testkit.api import AgentPane, Run, Say, eventually


def hooks(command):
    return {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}


@pytest.mark.slow
def test_the_persons_settings_and_arguments_keep_working(claude, engine, model, project, sandbox):
    claude.trust(project.path)
    claude.configure(hooks("touch ~/user-hook"))
    claude.configure({"statusLine": {"type": "command", "command": "echo my own line"}})
    settings = sandbox.home / ".claude/settings.json"
    before = settings.read_bytes()
    model.on("hello", Say("Hello to you."))
    model.on("again", Say("Hello once more."))

    pane = AgentPane(engine, "claude", "--model", "haiku", "--", "-n", "my name", "hello")
    card = pane.expect("idle", "Hello to you.")
    assert card["model"] == model.requests[-1].body["model"]
    assert "haiku" in card["model"]
    assert card["conversation"] == model.requests[-1].headers["x-claude-code-session-id"]
    assert pane.states() == ["starting", "working", "idle"]
    pane.expect("idle", "my own line")
    assert (sandbox.home / "user-hook").exists()

    for arguments in (["--resume", card["conversation"]], ["-c"]):
        pane.submit("/exit")
        pane.expect("exited")
        own = json.dumps(hooks("touch ~/flag-hook"))
        pane = AgentPane(engine, "claude", "--", *arguments, "--settings", own, "again")
        pane.expect("idle", "Hello once more.", conversation=card["conversation"])
        eventually((sandbox.home / "flag-hook").exists, "the hook in --settings to run")
        (sandbox.home / "flag-hook").unlink()
    assert settings.read_bytes() == before
    assert project.git("status", "--porcelain", "--ignored") == ""


def test_l2_nothing_that_names_a_parent_agent_reaches_a_pane(
    agent_cli, engine, model, project, sandbox
):
    agent_cli.trust(project.path)
    model.on("job", Run("env > env.txt"), Say("It is written."))
    pane = AgentPane(engine, agent_cli.name, "--", "job")
    agent_cli.approve_pane(engine, pane.id)
    pane.expect("idle", "It is written.")
    inside = dict(
        line.split("=", 1) for line in (project.path / "env.txt").read_text().splitlines()
    )
    marks = {name for name in inside.keys() - sandbox.env if "CLAUDE" in name or "CODEX" in name}
    marks.discard("CLAUDE_CODE_DISABLE_AGENT_VIEW")  # wherry's own
    assert len(marks) > 5

    own = {"CLAUDE_CONFIG_DIR": "/a", "CLAUDE_CODE_USE_BEDROCK": "1", "CODEX_HOME": "/b"}
    child = engine.open("--", "env", env={name: inside[name] for name in marks} | own)
    engine.wait_state(child, "exited")
    names = {line.split("=")[0] for line in engine.read(child, "--lines", "200").splitlines()}
    assert names & marks == set()
    assert names >= own.keys()


KEY = "sk-ant-0123456789-the-last-twenty-ones"
SIGNED_IN = {"oauthAccount": {"emailAddress": "a@example.invalid"}}


@pytest.mark.parametrize(
    ("env", "files", "arguments", "expected"),
    [
        ({}, {}, (), None),
        ({}, {".claude.json": SIGNED_IN}, (), "a@example.invalid"),
        ({}, {".claude.json": [], ".claude/settings.json": {"env": 3}}, (), None),
        ({"CLAUDE_CONFIG_DIR": "work"}, {".claude.json": SIGNED_IN}, (), None),
        ({"CLAUDE_CONFIG_DIR": "work"}, {"work/.claude.json": SIGNED_IN}, (), "a@example.invalid"),
        (
            {"ANTHROPIC_API_KEY": KEY},
            {".claude.json": SIGNED_IN | {"customApiKeyResponses": {"rejected": [KEY[-20:]]}}},
            (),
            "a@example.invalid",
        ),
        (
            {"ANTHROPIC_API_KEY": KEY},
            {".claude/settings.json": {"env": {"ANTHROPIC_AUTH_TOKEN": KEY}}},
            (),
            "token in ANTHROPIC_AUTH_TOKEN",
        ),
        ({"CLAUDE_CODE_USE_BEDROCK": "1", "ANTHROPIC_API_KEY": KEY}, {}, (), "Amazon Bedrock"),
        ({"CLAUDE_CODE_USE_BEDROCK": "0"}, {}, (), None),
        ({}, {}, ('--settings={"apiKeyHelper": "x"}',), "API key from apiKeyHelper"),
    ],
)
def test_the_account_in_effect(tmp_path, env, files, arguments, expected):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps(content))
    pane, env = SimpleNamespace(dir=tmp_path), env | {"HOME": str(tmp_path)}
    assert account(Launch(pane, tmp_path, env, None, arguments, tmp_path, tmp_path, [])) == expected


def test_a_subagents_event_gives_activity_but_no_conversation_or_model():
    event = {"session_id": "s", "model": "m", "agent_id": "a", "cwd": "/shop"}
    tool = {"tool_name": "Edit", "tool_input": {"file_path": "/shop/src/a.py"}}
    news = ADAPTER.read_hook(event | tool | {"hook_event_name": "PreToolUse"})
    assert (news.state, news.activity) == (State.WORKING, "Edit: src/a.py")
    assert (news.conversation, news.model) == (None, None)
    assert ADAPTER.read_hook(event | {"hook_event_name": "StopFailure"}).state is None
