"""A bare MCP client, for what the SDK's own would hide: timing, restarts and bad messages."""

import itertools
import json
import queue
import subprocess
import threading

import pytest

PLUGIN = """
import attrs, pathlib, trio
from wherry.api import Access, Call, Nothing, Plugin, Surface, Verdict, hookimpl, operation
from wherry_plugins.agents.api import Adapter, Setup

HOME = pathlib.Path.home()
ANYONE = dict(access=Access.always(Verdict.ALLOW), surfaces=tuple(Surface))

async def gated(call):
    with open(HOME / "calls", "a") as calls:
        print(call.id, file=calls)
    try:
        while not (HOME / "gate").exists():
            await trio.sleep(0.02)
    except trio.Cancelled:
        (HOME / "cancelled").touch()
        raise
    (HOME / "finished").touch()
    return "through"

@operation("probe.again", repeatable=True, show=str, **ANYONE)
async def again(call: Call, request: Nothing) -> str:
    "Wait for the gate."
    return await gated(call)

@operation("probe.once", show=str, **ANYONE)
async def once(call: Call, request: Nothing) -> str:
    "Wait for the gate."
    return await gated(call)

@operation("probe.who", reads=True, **ANYONE)
async def who(call: Call, request: Nothing) -> dict[str, object]:
    "Name the caller."
    return {**attrs.asdict(call.caller), "has_env": call.origin.env is not None}

async def setup(launch):
    (HOME / f"{launch.pane.id}.briefing").write_text(launch.briefing)
    (HOME / "harmless").write_text(" ".join(launch.mcp.harmless_tools))
    return Setup([*launch.arguments, *launch.mcp.command])

@hookimpl
def wherry_plugin():
    return Plugin(summary="Probes.", operations=[again, once, who])

@hookimpl
def wherry_agent_adapter(context):
    return Adapter(name="stub", title="Stub", program="stub", install="get-stub", setup=setup)

@hookimpl
def wherry_briefing_section(context):
    async def section(caller, pane):
        if (HOME / "break").exists():
            raise RuntimeError("no good")
        return f"A section for {caller.id}."
    return section
"""


class Wire:
    def __init__(self, sandbox, cwd, command=("wherry", "mcp"), env=None):
        self._errors = (sandbox.root / "relay.err").open("ab")
        self.process = subprocess.Popen(
            sandbox.command(command),
            cwd=cwd,
            env=sandbox.environment(env),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
        )
        self.replies, self._ids = queue.Queue(), itertools.count(1)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        client = {"name": "test", "version": "1"}
        self.start("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.greeting = self.reply()
        self.send({"method": "notifications/initialized"})

    def _read(self):
        for line in self.process.stdout:
            self.replies.put(json.loads(line))

    def write(self, data):
        self.process.stdin.write(data + b"\n")
        self.process.stdin.flush()

    def send(self, message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def start(self, method, /, **params):
        self.send({"id": (name := next(self._ids)), "method": method, "params": params})
        return name

    def reply(self):
        return self.replies.get(timeout=60)

    def begin(self, tool, /, **arguments):
        return self.start("tools/call", name=tool, arguments=arguments)

    def result(self, name, failed=False):
        reply = self.reply()
        assert (reply["id"], reply["result"].get("isError", False)) == (name, failed), reply
        return reply["result"]["content"][0]["text"]

    def call(self, tool, /, **arguments):
        return self.result(self.begin(tool, **arguments))

    def error(self, tool, /, **arguments):
        return self.result(self.begin(tool, **arguments), failed=True)

    def close(self):
        self.process.stdin.close()
        assert self.process.wait(30) == 0
        self._reader.join()
        self.process.stdout.close()
        self._errors.close()


@pytest.fixture
def probes(engine):
    """Test operations, and an agent that idles. Ask for it before `project` starts the engine."""
    engine.install_plugin("probes", PLUGIN)
    engine.sandbox.script("stub", '[ $# = 1 ] || "$@"; exec sleep 600')


@pytest.fixture
def dial(probes, project, engine, sandbox):
    """Starts a relay, which must end cleanly and without a word on standard error."""
    wires = []

    def start(cwd=project.path, **options):
        wires.append(Wire(sandbox, cwd, **options))
        return wires[-1]

    yield start
    for wire in wires:
        wire.close()
        assert (sandbox.root / "relay.err").read_text() == ""


@pytest.fixture
def wire(dial):
    return dial()
