"""How Codex is started: the person's own configuration and arguments keep working."""

import base64
import json
import shlex
from types import SimpleNamespace

import pytest

from wherry_plugins.agents.api import Launch
from wherry_plugins.codex.account import account
from wherry_plugins.testkit.api import AgentPane, Say, eventually


def wrap(codex, line):
    """Run a line of sh before each start of Codex's app server."""
    real = shlex.quote(str(codex.program.resolve()))
    codex.sandbox.script("codex", f'case "$*" in *app-server) {line};; esac\nexec {real} "$@"\n')


@pytest.mark.slow
def test_the_persons_hooks_and_arguments_keep_working(codex, engine, model, project, sandbox):
    codex.trust(project.path)
    wrap(codex, "echo asked >> ~/asked")
    handler = {"type": "command", "command": "echo ran >> ~/user-hook"}
    (sandbox.home / ".codex/hooks.json").write_text(
        json.dumps({"hooks": {"Stop": [{"hooks": [handler]}]}})
    )
    model.on("hello", Say("Hello to you."))
    model.on("again", Say("Hello once more."))

    pane = AgentPane(engine, "codex", "--model", "first", "--", "--no-daemon", "hello")
    pane.expect("needs_you", "1 hook is new", activity="review your hooks")
    pane.keys("\x1b[B")
    engine.wait_text(pane.id, "› 2. Trust all")
    pane.keys("\r")
    conversation = pane.expect("idle", "Hello to you.", model="first")["conversation"]
    assert conversation in str(list(sandbox.home.glob(".codex/sessions/**/*.jsonl")))
    assert "session-flags" not in codex.config.read_text()
    before = codex.config.read_bytes()

    for arguments in (
        ["-c", 'model_verbosity="low"', "-m", "second", "resume", conversation, "again"],
        ["resume", "--last", "-c", 'model_verbosity="low"', "--model=second", "again"],
    ):
        pane.submit("/exit")
        pane.expect("exited")
        turns = len(model.turns)
        pane = AgentPane(engine, "codex", "--model", "first", "--", *arguments)
        eventually(lambda turns=turns: len(model.turns) > turns, "a turn", show=pane.card)
        pane.expect("idle", "Hello once more.", conversation=conversation, model="second")
        assert engine.json("pane", "explain", pane.id)["hook"]["event"] == "Stop"
    assert (sandbox.home / "user-hook").read_text() == "ran\n" * 3
    assert (sandbox.home / "asked").read_text() == "asked\n"
    assert codex.config.read_bytes() == before
    assert project.git("status", "--porcelain", "--ignored") == ""

    engine.json("pane", "close", pane.id)
    assert [each for each in sandbox.processes() if "codex" in each.name()] == []


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("exit 1", "did not list them"), ("off", "turn hooks off")],
    ids=["broken", "off"],
)
def test_without_hooks_it_starts_and_says_so(codex, engine, model, project, fault, cause):
    codex.trust(project.path)
    if fault == "off":
        codex.configure("features.hooks = false")
    else:
        wrap(codex, fault)
    model.on("hello", Say("Hello to you."))
    opened = engine.run("pane", "open", "--agent", "codex", "--", "hello")
    assert "Codex starts without wherry's hooks" in opened.stderr
    assert cause in opened.stderr
    engine.wait_text("codex", "Hello to you.")
    engine.wait_state("codex", "idle")


CLAIMS = base64.urlsafe_b64encode(b'{"email": "ab@example.invalid"}').decode().rstrip("=")
SIGNED_IN = json.dumps({"tokens": {"id_token": f"head.{CLAIMS}.signature"}})
PROVIDER = 'model_provider = "mine"\nmodel_providers.mine.env_key = "MY_KEY"'


@pytest.mark.parametrize(
    ("files", "arguments", "expected"),
    [
        ({}, (), None),
        ({"auth.json": SIGNED_IN}, (), "ab@example.invalid"),
        ({"auth.json": '{"tokens": {"id_token": "a.!"}}', "config.toml": "="}, (), None),
        ({"auth.json": '{"OPENAI_API_KEY": "sk-x"}'}, (), "API key from `codex login`"),
        ({"auth.json": SIGNED_IN, "config.toml": PROVIDER}, (), "mine, with the key in MY_KEY"),
        ({"work.config.toml": PROVIDER}, ("-pwork",), "mine, with the key in MY_KEY"),
        ({"config.toml": PROVIDER}, ("-c", "model_provider=other"), "other"),
        ({}, ("--", "-c", "model_provider=other"), None),
    ],
)
def test_the_account_in_effect(tmp_path, files, arguments, expected):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    pane, env = SimpleNamespace(dir=tmp_path), {"HOME": "/none", "CODEX_HOME": str(tmp_path)}
    assert account(Launch(pane, tmp_path, env, None, arguments, tmp_path, tmp_path, [])) == expected
