import json
from pathlib import Path

import psutil
import pytest

from wherry_plugins.hands.runner import RESTARTED
from wherry_plugins.testkit.api import CallTool, Say, eventually


def pid_in(file):
    return int(eventually(lambda: file.exists() and file.read_text().strip(), "it to start"))


def is_gone(pid):
    return eventually(lambda: not psutil.pid_exists(pid), f"process {pid} to end")


def test_output_is_exact_and_bounded_and_time_is_limited(engine, project):
    done = engine.run("run", "--", "printf 'a\\tb\\n'; cat; echo c >&2; exit 3")
    assert (done.returncode, done.stdout) == (1, "a\tb\nc\n[It exited with 3.]\n")
    assert engine.json("run", "--", "echo", "a  $b", "*")["output"] == "a  $b *\n"

    output = engine.json("run", "--", "seq 2000000")["output"]
    assert len(output) < 25_000
    head, missing, tail = output.replace(" bytes are left out here]\n", "[").split("[")
    whole = "".join(f"{n}\n" for n in range(1, 2000001))
    assert whole.startswith(head)
    assert whole.endswith(f"\n{tail}")
    assert len(head) + int(missing.replace(",", "")) + len(tail) == len(whole)

    done = engine.run("run", "--limit", "1", "--", "setsid sleep 99 & echo $! >pid; yes")
    assert done.stdout.endswith("[It was stopped at its limit of 1 seconds.]\n")
    assert is_gone(pid_in(project.path / "pid"))
    assert "needs the key" in engine.run("run", "--", "wherry trust list").stdout

    secret = "ghp_" + "a1B2" * 9
    assert secret in engine.run("run", "--", f"echo {secret}").stdout
    engine.json("engine", "restart")
    assert engine.files_with(secret) == []
    assert [engine.run("run", *words).returncode for words in ((), ("--limit=0", "--", ":"))] == [
        2,
        2,
    ]


def test_an_agents_command_waits_runs_once_and_outlives_the_engine(stand_in, engine, project):
    agent, other = stand_in(), stand_in()
    line = "echo $$ >>pid\nuntil [ -e go ]; do sleep 0.05; done; echo port $WHERRY_PORT"
    (project.path / "job.sh").write_text(line)
    assert agent.run("run", "--", ". ./job.sh")[0] == 4
    (asked,) = engine.json("approval", "list")
    assert asked["detail"] == f". ./job.sh\n\nIn {project.path}, for at most 300 seconds."
    assert not (project.path / "pid").exists()
    name = engine.json("approval", "approve", asked["id"])["outcome"]["id"]
    pid_in(project.path / "pid")
    assert agent.run("approval", "wait", asked["id"], "--timeout", "0.1")[0] == 4
    engine.kill()
    waiting = agent.start("approval", "wait", asked["id"])
    engine.json("action", "list")
    (project.path / "go").touch()
    result = json.loads(waiting()[1])
    assert result["output"].endswith(f"port {agent.pane['port']}\n")
    assert (result["exit_code"], len((project.path / "pid").read_text().split())) == (0, 1)
    assert other.run("action", "show", name)[0] == 4
    assert other.run("run", "--dir", str(project.path), "--", "ls")[0] == 3

    engine.configure('[autonomy.actions]\nrun = "allow"')
    assert "discards uncommitted work" in agent.run("run", "--", "git reset --hard")[1]
    agent.start("run", "--", "echo $$ >long; exec sleep 99")
    pid = pid_in(project.path / "long")
    engine.json("pane", "close", agent.id)
    assert is_gone(pid)


def test_output_outlasts_a_restart_even_if_the_command_ends_meanwhile(engine, project):
    line = "seq 9999; echo $$ >pid; until [ -e go ]; do sleep 0.01; done; echo last; exit 3"
    assert engine.run("run", "--timeout", "0", "--", line).returncode == 4
    pid_in(project.path / "pid")
    (action,) = engine.json("action", "list")
    before = engine.json("action", "show", action["id"])["output"]
    engine.json("engine", "restart")
    assert engine.json("action", "show", action["id"])["output"] == before
    engine.kill()
    (project.path / "go").touch()
    said = engine.run("run", "wait", action["id"]).stdout
    assert said == f"{RESTARTED}last\n[It exited with 3.]\n"


def test_ctrl_c_ends_the_command(engine, project, sandbox):
    terminal = sandbox.terminal(["wherry", "run", "--", "echo $$ >pid; sleep 99"], cwd=project.path)
    pid = pid_in(project.path / "pid")
    terminal.send("\x03")
    assert is_gone(pid)


@pytest.mark.slow
def test_a_real_agent_is_asked_about_once_and_only_by_wherry(claude, engine, model, project):
    claude.trust(project.path)
    model.on(
        "mend it",
        CallTool("mcp__wherry__edit", {"path": "a.sh", "content": "echo mended\n"}),
        CallTool("mcp__wherry__run", {"command": ["sh a.sh | tr a-z A-Z; echo b >b.txt"]}),
        Say("That is done."),
    )
    pane = engine.open("--agent", "claude", "--prompt", "mend it")
    for summary in ("create a.sh (+1 -0)", "run: sh a.sh | tr a-z A-Z; echo b >b.txt"):
        (asked,) = eventually(lambda: engine.json("approval", "list"), summary, 90)
        assert asked["summary"] == summary
        engine.json("approval", "approve", asked["id"])
    engine.wait_text(pane, "That is done.")
    assert "MENDED" in model.turns[-1].results[-1]
    assert Path(pane["dir"], "b.txt").exists()
    eventually(lambda: engine.json("pane", "show", pane["id"])["added"] == 2, "both to be its own")
