"""Closing ends a pane's own processes, leaks nothing, and idling costs nothing."""

import os
import re
import subprocess
import time

import psutil
import pytest

from wherry_plugins.testkit.api import eventually, is_running, require


def test_g1_the_whole_tree_ends_politely_first(engine, project):
    project.write(
        "tree.sh",
        """
        stay() { echo "trap '' HUP TERM; echo \\$\\$ >>pids; while :; do sleep 1; done"; }
        sh -c "$(stay)" &
        setsid sh -c "$(stay)" &
        (env -i PATH="$PATH" setsid sh -c "$(stay)" </dev/null >/dev/null 2>&1 &)
        sh -c 'echo $$ >>pids; kill -STOP $$' &
        trap 'echo tidied >farewell; exit' HUP TERM
        echo $$ >>pids; wait
        """,
    )
    pane, pids = engine.open("--", "sh", "tree.sh"), project.path / "pids"
    eventually(lambda: pids.exists() and len(pids.read_text().split()) == 5, "five processes")
    engine.kill()
    assert engine.json("pane", "close", pane["id"])["survivors"] == []
    assert not [pid for pid in pids.read_text().split() if is_running(int(pid))]
    assert (project.path / "farewell").read_text() == "tidied\n"


def test_g1_what_an_exited_program_left_behind_ends_too(engine, project):
    pane = engine.open(
        "--",
        "sh",
        "-c",
        "setsid sh -c 'echo $$ >pid; exec sleep 600' & until [ -s pid ]; do :; done",
    )
    engine.wait_state(pane, "exited")
    orphan = int((project.path / "pid").read_text())
    assert is_running(orphan)
    engine.json("pane", "close", pane["id"])
    assert not is_running(orphan)


def test_g2_nothing_else_ends_whatever_it_is_called(engine, project):
    daemon = "(setsid sh -c 'echo $$ >$WHERRY_PANE; exec sleep 600' &); exec sleep 600"
    closed, other = (engine.open("--", "sh", "-c", daemon) for _ in range(2))
    env = engine.sandbox.environment({"WHERRY_PANE": closed["id"]})
    with subprocess.Popen(engine.sandbox.command(["sleep", "600"]), env=env) as outside:
        file = project.path / other["id"]
        others_daemon = int(eventually(lambda: file.exists() and file.read_text(), "its daemon"))
        engine.json("pane", "close", closed["id"])
        assert [is_running(pid) for pid in (outside.pid, other["pid"], others_daemon)] == [True] * 3
        outside.kill()


@pytest.mark.slow
def test_g3_descriptors_return_to_the_baseline_on_every_path(engine, project):
    project.write("broken", b"\0\1", mode=0o755)
    program = """
import signal, socket, sys
from wherry.client import Client, WherryError
with Client() as wherry:
    for n in range(int(sys.argv[1])):
        command = [["true"], ["sleep", "600"], ["sh", "-c", "kill -9 $$"], ["./broken"]][n % 4]
        try:
            pane = wherry.call(dict, "pane.open", command=command)["id"]
        except WherryError:
            continue
        stream = wherry.call(dict, "pane.attach", pane=pane)
        host, (ours, theirs) = socket.socket(socket.AF_UNIX), socket.socketpair()
        host.connect(stream["address"])
        ticket = stream["ticket"] if n % 3 else "wrong"
        request = b'{"ticket": "%b", "size": [80, 24]}\\n' % ticket.encode()
        socket.send_fds(host, [request], [theirs.fileno()])
        wherry.call(dict, "pane.close", pane=pane)
"""

    def churn(count):
        done = engine.sandbox.run(["python3", "-c", program, str(count)], cwd=project.path)
        assert done.returncode == 0, done.stderr

    processes = [psutil.Process(engine.pid), psutil.Process(engine.host_pid)]
    baseline = [process.num_fds() for process in processes]
    churn(100)
    eventually(
        lambda: all(each.num_fds() <= most for each, most in zip(processes, baseline, strict=True)),
        f"the counts to return to {baseline}",
        show=lambda: (
            engine.sandbox.run(["ls", "-l", *(f"/proc/{p.pid}/fd" for p in processes)]).stdout
        ),
    )
    assert processes[1].children() == []
    assert "Traceback" not in engine.logs()


@pytest.mark.slow
def test_g4_idle_panes_wake_nothing(engine, project):
    for _ in range(28):
        engine.wait_state(engine.open(), "idle")
    processes = [psutil.Process(engine.pid), psutil.Process(engine.host_pid)]

    def wakes():
        return [(each.num_ctx_switches(), each.cpu_times()[:4]) for each in processes]

    def sleeps_through():
        before = wakes()
        time.sleep(5)  # the span that is observed, not a wait for something
        return wakes() == before

    eventually(sleeps_through, "a spell with no wake-up and no child process")


def test_g1_a_setgid_daemon_ends_too(engine, project):
    pane = engine.open("--", "sh", "-c", '"$0" -s; read line', require("ssh-agent"))
    daemon = int(re.search(r"SSH_AGENT_PID=(\d+)", engine.wait_text(pane, "Agent pid"))[1])
    eventually(lambda: os.getsid(daemon) == daemon, "it to be out of a hang-up's reach")
    engine.type(pane, "", "--enter")
    engine.wait_state(pane, "exited")
    assert is_running(daemon)
    engine.json("pane", "close", pane["id"])
    assert not is_running(daemon)
