"""The engine's life, its socket, and what it does with bad input."""

import json
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from wherry_plugins.testkit.api import eventually, is_running


def engines(sandbox):
    found = []
    for process in sandbox.processes():
        with suppress(psutil.Error):
            found += [process.pid] * ("wherry.engine" in process.cmdline())
    return found


def unharmed(engine, pane):
    engine.type(pane, "echo $((6 * 7))\r")
    engine.wait_text(pane, "42")
    return engine.json("pane", "show", pane["id"])["pid"] == pane["pid"]


def test_status_and_stop_start_nothing(engine):
    assert engine.json("engine", "status")["running"] is False
    assert engine.json("engine", "stop")["running"] is False
    assert engine.sandbox.processes() == []


def test_ten_commands_at_once_start_one_engine(engine):
    with ThreadPoolExecutor(10) as pool:
        statuses = list(pool.map(lambda _: engine.json("engine", "start"), range(10)))
    assert len({(each["pid"], each["host_pid"]) for each in statuses}) == 1
    eventually(lambda: engines(engine.sandbox) == [statuses[0]["pid"]], "the rivals to leave")


def test_stopping_with_no_panes_leaves_no_process(engine):
    engine.json("engine", "start")
    engine.json("engine", "stop")
    eventually(lambda: not engine.sandbox.processes(), "every process to end")


def test_panes_outlive_a_stop_a_restart_and_a_crash(engine, project):
    pane, host, seen = engine.open(), engine.host_pid, {engine.pid}
    assert engine.json("engine", "stop") == {
        "running": False,
        "pid": None,
        "host_pid": host,
        "version": None,
    }
    seen.add(engine.json("engine", "start")["pid"])
    seen.add(engine.json("engine", "restart")["pid"])
    engine.kill()
    assert unharmed(engine, pane)
    assert (len(seen | {engine.pid}), engine.host_pid) == (4, host)


def test_a_crashed_engine_comes_back_by_itself(engine, project):
    engine.open()
    first = engine.pid
    engine.kill()
    eventually(lambda: engine.json("engine", "status")["pid"] not in (None, first), "a new engine")


def test_an_engine_wanted_inside_a_pane_starts_outside_it(engine, project):
    pane = engine.open()
    engine.wait_state(pane, "idle")
    engine.type(pane, "export ONLY_IN_PANE=1; wherry engine restart && touch restarted\r")
    eventually((engine.cwd / "restarted").exists, "the restart", show=engine.logs)
    process = psutil.Process(engine.pid)
    assert process.ppid() == engine.host_pid
    assert not {"ONLY_IN_PANE", "WHERRY_PANE"} & process.environ().keys()
    engine.json("pane", "close", pane["id"])
    assert process.is_running()


@pytest.mark.parametrize("how", ["--close-panes", "stop", "crash"])
def test_panes_end_when_told_to(engine, project, how):
    pane = engine.open()
    if how == "--close-panes":
        engine.json("engine", "stop")
        engine.json("engine", "stop", how)
    else:
        engine.json("config", "set", "terminals.keep_running", "false")
        engine.kill() if how == "crash" else engine.json("engine", "stop")
    eventually(lambda: not is_running(pane["pid"]), "the pane to end")


@pytest.mark.parametrize("crash", [True, False])
def test_a_wait_outlasts_a_crash_and_a_restart(engine, project, crash):
    pane = engine.open("--", "sh", "-c", "read line")
    before = psutil.Process(engine.pid).num_fds()
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(engine.run, "pane", "wait", pane["id"], "--state", "exited")
        process = psutil.Process(engine.pid)
        eventually(lambda: process.num_fds() > before, "the wait to connect")
        engine.kill() if crash else engine.json("engine", "restart")
        engine.type(pane, "\r")
        assert waiting.result().returncode == 0


def test_when_the_host_dies_its_panes_show_as_exited_and_new_ones_work(engine, project):
    pane = engine.open("--", "sh", "-c", "trap '' HUP; echo ready; sleep 600")
    engine.wait_text(pane, "ready")
    host = engine.host_pid
    os.kill(host, signal.SIGKILL)
    eventually(lambda: "is gone" in engine.run("pane", "list").stdout, "the pane to show as lost")
    assert unharmed(engine, engine.open())
    assert is_running(pane["pid"])
    engine.json("pane", "close", pane["id"])
    assert not is_running(pane["pid"])


def test_stale_sockets_are_replaced(engine):
    run = engine.sandbox.wherry_home / "run"
    run.mkdir(parents=True, mode=0o700)
    for name in ("engine", "host"):
        with socket.socket(socket.AF_UNIX) as stale:
            stale.bind(str(run / f"{name}.sock"))
    (run / "keeper.sock").write_text("not even a socket")
    assert engine.json("engine", "start")["host_pid"]


@pytest.mark.parametrize("name", ["engine", "host"])
def test_garbage_on_a_socket_gets_an_error_and_harms_nothing(engine, project, name):
    pane, pids = engine.open(), (engine.pid, engine.host_pid)
    messages = [b"\xff\x00junk\n", b"[]\n", b"null\n", b'{"protocol": 1}\n', b"[" * 99_999 + b"\n"]
    for message in [*messages, b"x" * (33 << 20)]:
        with socket.socket(socket.AF_UNIX) as peer:
            peer.connect(str(engine.sandbox.wherry_home / "run" / f"{name}.sock"))
            replies = peer.makefile("rb")
            if name == "engine":
                assert json.loads(replies.readline())["protocol"] == 1
            with suppress(ConnectionError):
                peer.sendall(message)
            error = json.loads(replies.readline())["error"]
            assert len(message) < 1 << 20 or "over the limit of 32 MiB" in str(error)
    assert unharmed(engine, pane)
    assert (engine.pid, engine.host_pid) == pids


def test_a_typo_in_the_settings_is_named_and_harms_nothing(engine, project):
    pane = engine.open()
    engine.configure("[autonomy]\nprest = 'manual'\n")
    for _ in range(2):
        done = engine.run("pane", "list")
        assert (done.returncode, "Did you mean autonomy.preset?" in done.stderr) == (2, True)
        doctor = engine.run("doctor")
        assert (doctor.returncode, "autonomy.prest" in doctor.stdout) == (1, True)
        engine.json("engine", "restart")
    engine.configure("")
    assert unharmed(engine, pane)


def test_a_damaged_kernel_store_is_named_and_kept(engine):
    store = engine.sandbox.wherry_home / "data" / "kernel.db"
    store.parent.mkdir(parents=True)
    store.write_text("damaged" * 99)
    done = engine.run("pane", "list")
    assert (done.returncode, str(store) in done.stderr, "Traceback" in done.stderr) == (
        1,
        True,
        False,
    )
    assert store.read_text() == "damaged" * 99


@pytest.mark.parametrize("home", [None, "é " + "long" * 30], ids=["platform", "long"])
def test_folders_are_owner_only_wherever_they_are(engine, repo, home):
    env = {"WHERRY_HOME": home and str(engine.sandbox.root / home), "LANG": "C"}
    engine.json("trust", "add", repo.path, env=env)
    pane = engine.open("--", "echo", "é", env=env, cwd=repo.path)
    eventually(lambda: engine.run("pane", "read", pane["id"], env=env).stdout == "é\n", "output")
    stores = list(engine.sandbox.root.rglob("*.db"))
    assert {each.stat().st_mode & 0o077 for store in stores for each in (store, store.parent)} == {
        0
    }
    assert engine.json("engine", "stop", "--close-panes", env=env)["running"] is False


@pytest.mark.slow
def test_closing_everything_names_kept_worktrees_and_says_when_it_cannot(engine, project):
    pane = engine.open("--worktree", "--", "touch", "work")
    engine.wait_state(pane, "exited")
    engine.configure("plugins.disabled = ['panes']")
    engine.json("engine", "restart")
    assert engine.run("engine", "stop", "--close-panes").returncode == 1
    engine.configure("plugins.disabled = ['worktrees']")
    done = engine.run("engine", "stop", "--close-panes")
    assert (done.returncode, pane["dir"] in done.stderr, pane["branch"] in done.stderr) == (
        0,
        True,
        True,
    )
