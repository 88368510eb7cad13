"""A stand-in agent that shows and reports whatever a test tells it to."""

import base64
import json

import pytest

from wherry_plugins.testkit.api import AgentPane, eventually

ADAPTER = """
from wherry.api import Plugin, hookimpl
from wherry_plugins.agents.api import Adapter, Rule, Setup, Sight
from wherry_plugins.claude.plugin import ADAPTER as CLAUDE

async def setup(launch):
    if "--fail" in launch.arguments:
        raise RuntimeError("no good")
    account = "key in STUB_KEY" if "STUB_KEY" in launch.env else "signed in"
    return Setup([str(launch.hook)], account=account)

@hookimpl
def wherry_plugin():
    return Plugin(summary="A stand-in.")

@hookimpl
def wherry_agent_adapter(context):
    return Adapter(
        name="stub", title="Stub", program="stub", install="get-stub", places=["~/.stub/stub"],
        setup=setup, read_hook=CLAUDE.read_hook,
        rules=[
            Rule("its input box", Sight.READY, r"^> \\[.*\\]\\Z"),
            Rule("its spinner", Sight.WORKING, r"^busy"),
            Rule("a prompt", Sight.DIALOG, r"Allow it\\?"),
            Rule("a usage limit", Sight.LIMIT, r"hit your limit"),
        ],
    )
"""

PROGRAM = """#!/usr/bin/env python3
import itertools, json, os, pathlib, subprocess, sys, time
home = pathlib.Path.home()
(home / "stub.env").write_text(json.dumps(dict(os.environ)))
def show(text): print("\\x1b[2J\\x1b[H" + text, end="", flush=True)
show("> []")
spinning = None
for tick in itertools.count():
    if (home / "order").exists():
        order = json.loads((home / "order").read_text())
        if "hook" in order:
            done = subprocess.run(sys.argv[1], input=order["hook"].encode(), capture_output=True)
            assert (done.returncode, done.stdout, done.stderr) == (0, b"", b""), done
        if "screen" in order:
            spinning = order["screen"] if "{}" in order["screen"] else None
            show(order["screen"])
        print(order.get("raw", ""), end="", flush=True)
        (home / "order").unlink()
    if spinning:
        show(spinning.format(tick))
    time.sleep(0.02)
"""


class Stub(AgentPane):
    def order(self, **order):
        home = self._engine.sandbox.home
        (home / "draft").write_text(json.dumps(order))
        (home / "draft").rename(home / "order")
        eventually(lambda: not (home / "order").exists(), f"the stub to do {order}")

    def show(self, screen):
        """`{}` stands for a number that keeps changing."""
        self.order(screen=screen)

    def hook(self, name, **fields):
        self.order(hook=json.dumps({"hook_event_name": name, **fields}))

    def status(self, fields, message=""):
        self.order(raw=f"\x1b]7501;{fields}:msg={base64.b64encode(message.encode()).decode()}\a")


@pytest.fixture
def stub_program(engine):
    """The stand-in and its adapter, installed. Ask for it before `project` starts the engine."""
    engine.install_plugin("stub", ADAPTER)
    return engine.sandbox.script("stub", PROGRAM)


@pytest.fixture
def stub(stub_program, project, engine):
    return Stub(engine, "stub")
