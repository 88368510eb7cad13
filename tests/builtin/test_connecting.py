"""Endpoints and keys, and what is said when one is wrong."""

import json

import pytest

from wherry.api import BadInput
from wherry_plugins.builtin.endpoints import located
from wherry_plugins.testkit.api import Fail, Say, ScriptedModel

KEY = "plainwordsfirst"
NO_KEYS = {"ANTHROPIC_API_KEY": None, "OPENAI_API_KEY": None}


@pytest.mark.parametrize(
    ("text", "api", "url"),
    [
        ("http://localhost:11434/v1/", "openai", "http://localhost:11434/v1"),
        ("http://localhost:8080", "anthropic", "http://localhost:8080"),
        ("http://localhost:8080/v1/messages", "anthropic", "http://localhost:8080"),
        ("http://localhost/api/chat/completions", "openai", "http://localhost/api"),
        ("https://api.anthropic.com/v1", "anthropic", "https://api.anthropic.com"),
        (" https://api.openai.com", "openai", "https://api.openai.com/v1"),
    ],
)
def test_an_address_tells_its_api(text, api, url):
    assert (located(text).api, located(text).url) == (api, url)


@pytest.mark.parametrize(
    "text",
    ["", "localhost:1", "http://a:b@c", "http://c?key=1", "http://c:x", "http://[", "ftp://c"],
)
def test_a_bad_address_is_refused(text):
    with pytest.raises(BadInput):
        located(text)


def is_installed(engine):
    return next(e["installed"] for e in engine.json("agent", "list") if e["name"] == "wherry")


@pytest.mark.agents
@pytest.mark.slow
def test_connecting_and_what_goes_wrong(builtin, engine, sandbox, model):
    model.on("", Say("Hello."))
    model.on("wrong key", Fail(401, f"Incorrect API key provided: {KEY}"))
    model.on("wrong model", Fail(404, "The model `nope` does not exist"))
    assert not is_installed(engine)
    pane = builtin(env=NO_KEYS | {"OPENAI_ORG_ID": "org-of-another"})
    assert "/connect anthropic" in pane.turn("first words")

    pane.command(f"/connect {model.url}/v1 small", "Type a number or an answer")
    pane.submit(KEY)
    screen = engine.wait_text(pane.id, "The model is now small")
    assert "rejected the saved key (401: Incorrect API key provided: [redacted])" in pane.turn(
        "wrong key"
    )
    assert model.requests[-1].headers["authorization"] == f"Bearer {KEY}"
    assert "org-of-another" not in str(model.requests[-1].headers)
    assert KEY not in screen + str(engine.json("chat", "show", pane.id))
    assert [each.parent.name for each in engine.files_with(KEY)] == ["keys"]  # there is no keyring
    pane.command("/model nope", "The model is now nope")
    assert "has no model nope" in pane.turn("wrong model")

    assert is_installed(engine)
    newer = builtin()  # the last choice, and not the keys in its variables
    assert newer.turn("hi") == "Hello."
    assert model.requests[-1].body["model"] == "nope"
    assert model.requests[-1].headers["authorization"] == f"Bearer {KEY}"

    def connect(url):
        engine.json("chat", "command", pane.id, f"/connect {url} other")
        question = pane.approval()
        assert question["choices"] == ["No key"]
        engine.json("approval", "approve", question["id"], "--answer", "1")
        engine.wait_text(pane.id, f"at {url} (")

    with sandbox.listen() as closed:
        nowhere = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
    connect(nowhere)
    assert f"cannot reach {nowhere} (Connection refused)" in pane.turn("nobody home")
    connect(model.url)
    assert pane.turn("and now") == "Hello."
    last = model.requests[-1]
    assert (last.path, KEY in str(last.headers)) == ("/v1/messages", False)
    assert all(each in str(last.body) for each in ("first words", "wrong key", "nobody home"))
    assert pane.card()["model"] == "other"

    unset = engine.run("pane", "open", "--agent", "wherry", "--api-key-env", "NOT_SET")
    assert (unset.returncode, "NOT_SET is not set" in unset.stderr) == (2, True)


@pytest.mark.agents
@pytest.mark.slow
def test_a_key_goes_only_where_it_was_given_for(builtin, engine, sandbox, model):
    def run(key):
        options = json.dumps({"dir": "/", "api_key_env": "WORK"})
        return {"WHERRY_LAUNCH": options, "WORK": key}

    def sent(server, pane):
        engine.json("pane", "send", pane, "hello", "--wait")
        return server.requests[-1].headers

    sandbox.env["ANTHROPIC_BASE_URL"] = model.url
    with ScriptedModel(sandbox) as router:
        first = builtin("--base-url", f"{router.url}/v1", "--api-key-env", "WORK", env=run(KEY))
        first.command("/model routed", "The model is now routed")
        refused = engine.run("pane", "open", "--agent", "wherry", env=run("some-other-key"))
        assert (refused.returncode, "say once which endpoint" in refused.stderr) == (2, True)
        assert sent(model, builtin(env=run("sk-ant-work")).id)["x-api-key"] == "sk-ant-work"
        assert router.requests == []
        again = builtin(env=run(KEY))
        assert sent(router, again.id)["authorization"] == f"Bearer {KEY}"
        fork = engine.json("pane", "fork", again.id, env=run("sk-ant-work"))
        assert sent(router, fork["id"])["authorization"] == f"Bearer {KEY}"
        assert (len(router.requests), len(model.requests)) == (2, 1)
    sandbox.script("claude", "exec sleep 99")
    opened = engine.run("pane", "open", "--agent", "claude", env=run(KEY))
    assert f"is a key for {router.url}/v1" in opened.stderr
    opened = engine.run("pane", "open", "--agent", "claude", "--api-key-env", "GEMINI_API_KEY")
    assert "is a key for Gemini CLI" in opened.stderr
