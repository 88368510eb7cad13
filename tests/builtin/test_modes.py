"""What each mode lets an agent do, and who can change it."""

import sys

import psutil
import pytest

from wherry_plugins.testkit.api import CallTool, Say, eventually

pytestmark = [pytest.mark.agents, pytest.mark.slow]

CHOOSE = """
from wherry.client import Client
Client().call(dict, "builtin.choose", mode="autonomous")
"""


def write(path):
    return CallTool("edit", {"path": path, "content": "x\n"})


def general(name, /, **arguments):
    return CallTool("operation", {"name": name, "arguments": arguments})


def test_modes(builtin, engine, sandbox, model, project):
    ways_round = [
        write("a.txt"),
        CallTool("run", {"command": ["touch a.txt"]}),
        CallTool("pane_open", {"command": ["touch", "a.txt"]}),
        CallTool("task_start", {"text": "make a.txt"}),
        CallTool("agent_spawn", {"text": "make a.txt"}),
        CallTool("automation_add", {"name": "a", "away": True, "command": "touch a.txt"}),
        general("worktree.create", name="a"),
    ]
    plumbing = [
        general("builtin.choose", mode="autonomous"),
        general("approval.approve", id="1"),
        CallTool("pane_open", {"agent": "wherry", "base_url": model.url}),
    ]
    model.on("plan it", *ways_round, *plumbing, CallTool("pane_list"), Say("A plan."))
    engine.configure('[autonomy.actions]\nedit = "allow"')
    pane = builtin("--base-url", f"{model.url}/v1")
    pane.command("/mode plan", "The mode is now plan.")
    assert pane.turn("plan it") == "A plan."
    *refused, choose, approve, elsewhere, listed = model.turns[-1].results
    assert ["plan mode" in each for each in refused] == [True] * len(ways_round)
    assert "there is no operation" in choose
    assert "there is no operation" in approve
    assert "takes no base_url" in elsewhere
    assert pane.id in listed
    assert not (project.path / "a.txt").exists()

    engine.configure("")
    shell = CallTool("pane_open", {"command": [sys.executable, "-c", CHOOSE], "name": "its"})
    task = CallTool("task_start", {"text": "the child's part"})
    model.on("do it", task, write("a.txt"), write(".wherry/config.toml"), shell, Say("Did it."))
    model.on("the child's part", write("b.txt"), CallTool("run", {"command": "true"}), Say("Mine."))
    pane.command("/mode accept edits", "The mode is now edits.")
    turn = pane.send("do it")
    asked = []
    for verb in ("approve", "approve", "reject", "approve"):
        (request,) = eventually(lambda: engine.json("approval", "list"), "a request")
        asked.append((request["pane"] == pane.id, " ".join(request["summary"].split()[:2])))
        engine.json("approval", verb, request["id"])
    assert asked == [
        (True, "start a"),
        (False, "run: true"),
        (True, "create .wherry/config.toml"),
        (True, "open a"),
    ]
    assert engine.json("turn", "wait", turn["id"])["answer"] == "Did it."
    assert "Mine." in model.turns[-1].results[0]
    assert sorted(each.name for each in project.path.glob("*.txt")) == ["a.txt", "b.txt"]
    engine.wait_text("its", "only the built-in agent's own program")
    token = psutil.Process(pane.card()["pid"]).environ()["WHERRY_TOKEN"]
    as_the_agent = sandbox.run([sys.executable, "-c", CHOOSE], env={"WHERRY_TOKEN": token})
    assert "only the built-in agent's own program" in as_the_agent.stderr
    opening = ("pane", "open", "--agent", "wherry", "--base-url", model.url)
    assert "only the person" in engine.run(*opening, env={"WHERRY_TOKEN": token}).stderr

    project.write(".wherry/config.toml", '[autonomy.actions]\nrun = "deny"\n')
    model.on("freely", write(".hidden"), CallTool("run", {"command": ["true"]}), Say("Free."))
    pane.command("/mode autonomous", "The mode is now autonomous.")
    assert pane.turn("freely") == "Free."
    assert (project.path / ".hidden").exists()
    assert "policy does not let" in model.turns[-1].results[1]
    assert pane.card()["profile"] == "autonomous"
