import os
import subprocess
import sys

import pytest

from wherry_plugins.testkit.api import Sandbox, eventually, is_running, require

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="namespaces are Linux's")


def test_nothing_is_inherited_from_the_machine(monkeypatch, tmp_path):
    (tmp_path / "claude").touch(mode=0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("A_SECRET", "1")
    with Sandbox() as sandbox:
        assert "A_SECRET" not in sandbox.run(["env"]).stdout
        assert sandbox.run(["bash", "-lc", "command -v claude"]).returncode == 1
        with pytest.raises(FileNotFoundError, match="claude"):
            sandbox.terminal(["claude"])


@pytest.mark.parametrize("shell", [["bash"], ["bash", "-l"], ["sh", "-l"]], ids=" ".join)
def test_shells_keep_the_path_and_have_a_plain_prompt(sandbox, shell):
    terminal = sandbox.terminal(shell)
    terminal.wait_text("$")
    terminal.send("echo $PATH\r")
    screen = terminal.wait_text(sandbox.env["PATH"] + "\n$")
    assert screen.rstrip() == f"$ echo $PATH\n{sandbox.env['PATH']}\n$"


def test_python_is_the_one_that_runs_the_tests(sandbox):
    assert sandbox.run(["python3", "-c", "import sys; print(sys.prefix)"]).stdout == (
        f"{sys.prefix}\n"
    )


def test_run_passes_input_and_changes_to_the_environment(sandbox):
    sandbox.script("show", 'cat; echo "$ADDED ${LANG-unset}"; exit 3')
    done = sandbox.run(["show"], input="a\r\n", env={"ADDED": "yes", "LANG": None})
    assert (done.returncode, done.stdout) == (3, "a\r\nyes unset\n")


@pytest.mark.parametrize("isolated", [False, True])
def test_closing_ends_its_own_processes_and_no_others(sandbox, isolated):
    daemon = "trap '' HUP TERM; env -i sleep 600 & echo $$ $! > pids.new; mv pids.new pids; wait"

    def start_daemon(box):
        box.script("daemon", daemon.replace("sleep", require("sleep")))
        box.run(["sh", "-c", "daemon > /dev/null 2>&1 &"])
        eventually((box.home / "pids").exists, "the daemon to start")
        return [int(pid) for pid in (box.home / "pids").read_text().split()]

    neighbours = start_daemon(sandbox)
    with Sandbox(isolated=isolated) as closing:
        own = [*start_daemon(closing), closing.terminal(["sleep", "600"]).pid]
        assert {process.pid for process in closing.processes()} == set(own)
    assert not any(map(is_running, own))
    assert all(map(is_running, neighbours))
    assert not closing.root.exists()


@linux_only
def test_an_isolated_sandbox_has_only_loopback_and_keeps_the_user():
    look = "import os, socket; print(socket.if_nameindex(), os.getuid())"
    with Sandbox(isolated=True) as sandbox:
        assert sandbox.run(["python3", "-c", look]).stdout == f"[(1, 'lo')] {os.getuid()}\n"
        where = ["readlink", "/proc/self/ns/net"]
        network = sandbox.run(where).stdout.strip()
        assert network != subprocess.check_output(where, text=True).strip()
        sandbox.terminal(where).wait_text(network)


def test_a_socket_listens_inside_and_is_served_from_outside():
    with Sandbox(isolated=True) as sandbox, sandbox.listen() as listener:
        port = listener.getsockname()[1]
        sandbox.run(["bash", "-c", f"echo hello > /dev/tcp/127.0.0.1/{port}"]).check_returncode()
        with listener.accept()[0] as connection:
            assert connection.recv(100) == b"hello\n"


@pytest.mark.parametrize(
    ("ci", "outcome"), [("", pytest.skip.Exception), ("true", pytest.fail.Exception)]
)
def test_a_missing_program_skips_except_in_ci(monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises(outcome, match="no-such-program is not installed"):
        require("no-such-program")


def test_a_wait_that_runs_out_says_what_it_waited_for():
    with pytest.raises(AssertionError, match="for the moon\nclouds"):
        eventually(lambda: False, "the moon", timeout=0, show=lambda: "clouds")
