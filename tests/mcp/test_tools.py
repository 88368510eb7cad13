"""What an agent can see and do."""

import json
import re

import jsonschema
import psutil
import pytest
from mcp import Client, StdioServerParameters

from wherry_plugins.testkit.api import eventually


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_sdks_client_lists_and_calls_tools(mode, project, engine, sandbox):
    [program] = sandbox.command(["wherry"])
    relay = StdioServerParameters(command=program, args=["mcp"], env=sandbox.env, cwd=project.path)
    async with Client(relay, mode=mode) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert str(project.path) in client.instructions
        engine.kill()
        opened = await client.call_tool("pane_open", {"command": ["cat"], "name": "kitty"})
        assert opened.content[0].text.startswith("Opened kitty (p1)")
    assert {"pane_open", "pane_send", "turn_wait", "approval_wait", "operation"} <= tools.keys()
    assert {name for name in tools if name.startswith("note_")} == {"note_add", "note_search"}
    assert {"code_search", "code_read"} <= tools.keys()
    assert len(tools) <= 32
    for tool in tools.values():
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
    sending = tools["pane_send"].input_schema
    assert sending["required"] == ["pane", "text"]
    assert sending["properties"]["wait"]["type"] == "boolean"
    assert "standard input" not in json.dumps(sending)


def test_the_general_tool_lists_describes_and_runs_the_rest(wire):
    listed = re.findall(r"^\S+(?=:)", wire.call("operation"), re.MULTILINE)
    assert {"pane.show", "note.edit", "note.delete", "briefing"} <= set(listed)
    assert not {"pane.open", "approval.approve", "agent.report", "events"} & set(listed)
    assert '"required":["pane"]' in wire.call("operation", name="pane.show")
    wire.call("pane_open", command=["cat"])
    assert "outside-shop-" in wire.call("operation", name="pane show", arguments={"pane": "cat"})
    assert "use pane_close" in wire.error("operation", name="pane.close", arguments={"pane": "cat"})
    assert "no operation agent.report" in wire.error("operation", name="agent.report", arguments={})


def test_bad_input_gets_its_cause_and_the_connection_goes_on(wire):
    assert "there is no pane nobody" in wire.error("pane_read", pane="nobody")
    assert "lines: expected a whole number" in wire.error("pane_read", pane="p1", lines="3")
    assert "timeout: expected a number" in wire.error("turn_wait", turn="t1", timeout="soon")
    assert "no tool pane_eat" in wire.error("pane_eat")
    for line, code in [
        (b"{oops", -32700),
        (b"\xff\xfe{", -32700),
        (b"[]", -32600),
        (b'{"jsonrpc":"2.0","id":"a","method":"no/such"}', -32601),
        (b'{"jsonrpc":"2.0","id":"b","method":"tools/call"}', -32602),
    ]:
        wire.write(line)
        assert wire.reply()["error"]["code"] == code
    for params in (b"[1]", b'{"name":"pane_read","arguments":{"pane":"\\ud800"}}', b'{"_meta":3}'):
        wire.write(b'{"jsonrpc":"2.0","id":"c","method":"tools/call","params":%b}' % params)
        reply = wire.reply()
        assert reply["id"] == "c"
        assert "error" in reply or reply["result"]["isError"]
    assert "over 32 MiB" in wire.error("pane_send", pane="p1", text="x" * (32 << 20))
    assert "No panes" in wire.call("pane_list")


def test_a_caller_never_approves_types_into_an_agent_or_changes_settings(wire, engine, project):
    agent, shell = engine.open("--agent", "stub"), engine.open()
    engine.configure("mcp.longest_wait = 0")
    typed = {"pane": shell["id"], "text": "touch typed\r"}
    assert "must approve" in wire.call("operation", name="pane.type", arguments=typed)
    [asked] = engine.json("approval", "list")
    for name, arguments in {
        "approval.approve": {"id": asked["id"]},
        "approval.reject": {"id": asked["id"]},
        "config.set": {"key": "autonomy.preset", "value": "manual"},
        "trust.add": {"dir": "/"},
        "agent.connect": {"name": "claude", "yes": True},
        "engine.stop": {},
    }.items():
        refusal = wire.error("operation", name=name, arguments=arguments)
        assert "only the person" in refusal or "no operation" in refusal
    keys = {"pane": agent["id"], "text": "1"}
    assert "only the person types" in wire.error("operation", name="pane.type", arguments=keys)
    assert engine.json("approval", "list") == [asked]
    assert engine.json("config", "get", "autonomy.preset") == "autonomous"
    assert not (project.path / "typed").exists()


def test_an_outsider_is_one_agent_for_each_project(dial, engine, project, sandbox):
    (elsewhere := sandbox.home / "other").mkdir()
    (below := project.path / "src").mkdir()
    first = dial()
    who = json.loads(first.call("probe_who"))
    assert (who["role"], who["scope"], who["has_env"]) == ("agent", str(project.path), False)
    assert json.loads(dial(below).call("probe_who")) == who
    assert json.loads(dial(elsewhere).call("probe_who"))["id"] != who["id"]
    assert "cannot serve you" in dial(sandbox.wherry_home).error("pane_list")

    engine.configure("mcp.longest_wait = 0\nautonomy.preset = 'manual'")
    asked = re.search(r"approval_wait with (\{.*\})", first.call("pane_open", command=["cat"]))
    engine.kill()
    engine.json("approval", "approve", json.loads(asked[1])["id"])
    assert json.loads(dial().call("approval_wait", **json.loads(asked[1])))["name"] == "cat"


ASK_WHO = """
import json, pathlib, subprocess, sys
relay = subprocess.Popen(sys.argv[1:], env={}, cwd="/", stdin=-1, stdout=-1, text=True)
client = {"protocolVersion": "2025-06-18", "capabilities": {}}
client["clientInfo"] = {"name": "test", "version": "1"}
for method, params in [("initialize", client), ("tools/call", {"name": "probe_who"})]:
    request = dict(jsonrpc="2.0", id=method, method=method, params=params)
    print(json.dumps(request), file=relay.stdin, flush=True)
    reply = json.loads(relay.stdout.readline())
print("I am", json.loads(reply["result"]["content"][0]["text"])["id"])
input()
"""


def test_a_pane_is_known_with_no_variables_and_the_persons_is_an_outsider(dial, engine, sandbox):
    agent = engine.open("--agent", "stub", "--", "python", "-c", ASK_WHO)
    engine.wait_text(agent, f"I am {agent['id']}")
    [relay] = psutil.Process(agent["pid"]).children(recursive=True)[1:]
    assert relay.memory_info().rss < 15_000_000
    script = sandbox.wherry_home / "data/mcp/relay"
    engine.wait_text(engine.open("--", "python", "-c", ASK_WHO, script), "I am outside-")


def test_an_approval_given_in_time_is_the_calls_own_result(wire, engine):
    engine.configure("autonomy.preset = 'manual'")
    for verb, options, failed, expected in [
        ("approve", (), False, '"name":"cat"'),
        ("reject", ("--reason", "one is enough"), True, "rejected it: one is enough"),
    ]:
        call = wire.begin("pane_open", command=["cat"])
        [asked] = eventually(lambda: engine.json("approval", "list"), "an approval")
        engine.json("approval", verb, asked["id"], *options)
        assert expected in wire.result(call, failed)
    assert len(engine.json("pane", "list")) == 1


def test_a_long_wait_returns_early_and_says_how_to_go_on(wire, engine):
    engine.configure("mcp.longest_wait = 0.2")
    wire.call("pane_open", command=["cat"])
    for more in ({}, {"timeout": 3600}):
        arguments = {"pane": "cat", "state": ["exited"], **more}
        assert "Make the same call" in wire.call("operation", name="pane.wait", arguments=arguments)


def test_a6_a_launch_is_briefed_and_pre_allows_only_reads(dial, engine, project, sandbox):
    first = engine.open("--agent", "stub")
    second = engine.open("--agent", "stub", "--no-worktree")
    (sandbox.home / "break").touch()
    third = engine.open("--agent", "stub")
    texts = [(sandbox.home / f"p{number}.briefing").read_text() for number in (1, 2, 3)]
    for pane, text in zip((first, second, third), texts, strict=True):
        for fact in (f"pane {pane['id']}", project.path, pane["dir"], pane["port"], "stash"):
            assert str(fact) in text
        assert f"on branch {pane['branch']}" in text
    assert ["with stub (p1)" in text for text in texts] == [False, True, False]
    assert ["A section for p" in text for text in texts] == [True, True, False]
    harmless = set((sandbox.home / "harmless").read_text().split())
    assert {"pane_list", "pane_read", "turn_wait", "approval_wait"} <= harmless
    assert not {"operation", "pane_open", "pane_send", "pane_fork", "agent_spawn"} & harmless


def test_the_sdk_is_not_loaded_until_an_agent_needs_it(dial, engine):
    def loaded():
        return any("pydantic" in each.path for each in psutil.Process(pid).memory_maps())

    engine.open()
    pid = engine.pid
    assert not loaded()
    engine.open("--agent", "stub")
    eventually(loaded, "the SDK to load")
