"""Built-in agents at work, on the scripted model."""

from pathlib import Path

import pytest

from wherry_plugins.testkit.api import CallTool, Hold, Say, ScriptedModel, eventually

pytestmark = [pytest.mark.agents, pytest.mark.slow]

KEY, OTHER_KEY = "plainwordsfirst", "plainwordssecond"
SECRET = "ghp_" + "a1B2" * 9


def write(path, content):
    return CallTool("edit", {"path": path, "content": content})


def run(line):
    return CallTool("run", {"command": [line]})


def test_two_endpoints_at_once_and_a_task_that_rewinds(builtin, engine, sandbox, model, project):
    holds = Hold(), Hold()
    task = CallTool("task_start", {"text": "draft the tests"})
    model.on("begin", write("first.txt", "1\n"), Say("Begun."))
    model.on("lead it", holds[0], task, write("own.txt", "2\n"), Say("Led."))
    model.on("draft the tests", write("tests.txt", "3\n"), Say("Drafted."))
    with ScriptedModel(sandbox) as other:
        other.on("look", holds[1], CallTool("code_read", {"path": "README.md"}), Say("Seen."))
        env = {"ONE": KEY, "TWO": OTHER_KEY}
        first = ("--base-url", model.url, "--api-key-env", "ONE", "--model", "claude-haiku-4-5")
        lead = builtin(*first, "--profile", "autonomous", "--prompt", "begin", env=env)
        peer = builtin("--base-url", f"{other.url}/v1", "--api-key-env", "TWO", env=env)
        turns = lead.send("lead it"), peer.send("look")
        for hold in holds:
            hold.wait_reached()
        for hold in holds:
            hold.release()
        assert [engine.json("turn", "wait", e["id"])["answer"] for e in turns] == ["Led.", "Seen."]
        assert "# shop" in other.turns[-1].results[0]
        assert {(e.path, e.headers["authorization"]) for e in other.requests} == {
            ("/v1/chat/completions", f"Bearer {OTHER_KEY}")
        }
    assert {(e.path, e.headers["authorization"], e.body["model"]) for e in model.requests} == {
        ("/v1/messages", f"Bearer {KEY}", "claude-haiku-4-5")
    }
    assert "Drafted." in model.turns[-1].results[0]
    assert sorted(e.name for e in project.path.glob("*.txt")) == [
        "first.txt",
        "own.txt",
        "tests.txt",
    ]
    assert "+2" in lead.items("tool")[-1]["diff"]
    lead.expect("idle", tokens=770, cost=0.00105)  # its own five requests, and the task's two

    lead.command("/rewind", "Took back the last turn")
    assert [each.name for each in project.path.glob("*.txt")] == ["first.txt"]
    assert [each["text"] for each in lead.items("prompt")] == ["begin"]
    lead.turn("anything")
    assert "Begun." in str(model.requests[-1].body)
    assert "lead it" not in str(model.requests[-1].body)
    assert engine.files_with(KEY) == engine.files_with(OTHER_KEY) == []


def test_approvals_interrupts_and_restarts(builtin, engine, model, project):
    stuck = Hold()
    model.on("write it", write("a.txt", "one\n"), run("cat a.txt; env"), Say("Written."))
    model.on("remove it", run("rm a.txt"), Say("It stays."))
    model.on("wait", run("echo $$ > pid; exec sleep 500"))
    model.on("ramble", Say("Half a thought"), stuck)
    pane = builtin("--base-url", model.url, "--api-key-env", "ONE", env={"ONE": KEY})

    turn = pane.send("write it")
    request = pane.approval()
    pane.expect("needs_you", "+one")
    assert (request["summary"], len(engine.json("approval", "list"))) == ("create a.txt (+1 -0)", 1)
    engine.json("engine", "restart")
    engine.json("approval", "approve", request["id"])
    pane.expect("needs_you", "cat a.txt; env")
    engine.kill()
    engine.wait_text(pane.id, "y approves once")
    pane.keys("y")
    assert engine.json("turn", "wait", turn["id"])["answer"] == "Written."
    output = model.turns[-1].results[1]
    assert output.startswith("one\n")
    assert "GEMINI_API_KEY" in output
    assert not any(word in output for word in (KEY, "ANTHROPIC_API_KEY", "OPENAI_API_KEY"))

    turn = pane.send("remove it")
    engine.json("approval", "reject", pane.approval()["id"], "--reason", "keep that")
    assert engine.json("turn", "wait", turn["id"])["answer"] == "It stays."
    assert model.turns[-1].results == ("the person rejected it: keep that",)

    pane.send("remove it")
    pane.expect("needs_you")
    assert engine.json("pane", "interrupt", pane.id)["state"] == "idle"
    assert engine.json("approval", "list") == []
    assert (project.path / "a.txt").exists()

    pane.send("wait")
    engine.json("approval", "approve", pane.approval()["id"])
    eventually((project.path / "pid").exists, "the command to start")
    engine.json("pane", "interrupt", pane.id)
    assert engine.json("action", "list")[0]["ending"] == "was stopped by the person"

    pane.send("ramble")
    engine.wait_text(pane.id, "Half a thought")
    engine.json("pane", "interrupt", pane.id)
    pane.turn("anything")
    messages = model.requests[-1].body["messages"]
    blocks = [block for each in messages for block in each["content"]]
    calls = [each["id"] for each in blocks if each["type"] == "tool_use"]
    assert [e["tool_use_id"] for e in blocks if e["type"] == "tool_result"] == calls
    assert len(calls) == 5
    assert messages[-2]["content"][0]["text"] == "Half a thought"


def test_saved_conversations(builtin, engine, model, project):
    model.on("remember", write("keys.txt", f"{SECRET} {KEY}"), Say("Noted."))
    env = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": model.url}
    pane = builtin("--profile", "autonomous", env=env)
    assert pane.turn(f"remember {SECRET}") == "Noted."
    assert SECRET in str(model.requests[-1].body)
    pane.command("/mode plan", "The mode is now plan.")
    (saved,) = engine.json("session", "list")
    assert (saved["title"], saved["tokens"], saved["live"]) == ("remember [redacted]", 220, True)
    file = Path(saved["transcript"])
    assert not any(each in file.read_text() for each in (SECRET, KEY))
    assert file.stat().st_mode & 0o777 == 0o600

    fork = engine.json("pane", "fork", pane.id, "--worktree")  # from a shell without that key
    assert engine.json("pane", "send", fork["id"], "go on", "--wait")["answer"]
    assert "Noted." in str(model.requests[-1].body)
    assert "plan mode" in str(model.requests[-1].body["system"])
    assert model.requests[-1].headers["authorization"] == f"Bearer {KEY}"

    pane.command("/compact", "The conversation was compacted.")
    pane.command("/clear", "This is a new conversation")
    pane.turn("afresh")
    assert "Noted." not in str(model.requests[-1].body)
    again = engine.json("session", "resume", saved["id"], env=env)
    engine.wait_text(again, "Noted.")
    engine.json("pane", "send", again["id"], "once more", "--wait")
    summary = model.requests[-1].body["messages"][0]["content"][0]["text"]
    assert summary.endswith('{"title": "Scripted work"}')  # its answer to any request on the side
    assert sorted(each["tokens"] for each in engine.json("session", "list")) == [110, 110, 440]
