"""Cursor's CLI cannot be installed for tests, so these hold only what wherry asks of it."""

import json
from pathlib import Path

from wherry_plugins.testkit.api import AgentPane

# It records its arguments, and runs the plugin's hook for each event that is typed to it.
STAND_IN = """#!/usr/bin/env python3
import json, os, subprocess, sys
json.dump(sys.argv[1:], open(os.path.expanduser("~/arguments.json"), "w"))
hooks = json.load(open(sys.argv[2] + "/hooks/hooks.json"))["hooks"]
print("> ", flush=True)
for line in sys.stdin:
    name, _, status = line.strip().partition(" ")
    event = {"hook_event_name": name, "conversation_id": "c1", "model": "m2", "status": status}
    subprocess.run(hooks[name][0]["command"], shell=True, input=json.dumps(event).encode())
"""


def test_a_launch_gets_its_options_and_is_never_idle(engine, project, sandbox):
    sandbox.script("cursor-agent", STAND_IN)
    pane = AgentPane(engine, "cursor", "--model", "m1", "--profile", "autonomous", "--", "--plan")
    pane.expect("starting", ">", model="m1")
    flag, plugin, *rest = json.loads((sandbox.home / "arguments.json").read_text())
    assert (flag, rest) == ("--plugin-dir", ["--model", "m1", "--force", "--plan"])
    server = json.loads(Path(plugin, "mcp.json").read_text())["mcpServers"]["wherry"]
    assert Path(server["command"]).exists()

    pane.keys("beforeSubmitPrompt\r")
    pane.expect("unknown", conversation="c1", model="m2")
    pane.keys("stop error\r")
    pane.expect("failed")
    pane.keys("stop completed\r")
    pane.expect("unknown")
    assert pane.states() == ["starting", "working", "unknown", "failed", "unknown"]

    refused = engine.run("pane", "send", pane.id, "hello")
    assert (refused.returncode, "takes no turns" in refused.stderr) == (2, True)
    assert project.git("status", "--porcelain") == ""
    assert not (sandbox.home / ".cursor").exists()


def test_the_standard_profile_keeps_its_prompts_and_says_it_is_untested(engine, project, sandbox):
    sandbox.script("cursor-agent", STAND_IN)
    assert "untested" in engine.run("pane", "open", "--agent", "cursor").stderr
    engine.wait_text("cursor", ">")
    assert len(json.loads((sandbox.home / "arguments.json").read_text())) == 2
