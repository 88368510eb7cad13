import json
import socket
import sys
from pathlib import Path

import pytest

from wherry_plugins.jail.api import Cell
from wherry_plugins.testkit.api import eventually, require

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")

FILES = {"same": "s\n", "edited": "e\n", "gone": "g\n", "mode": "m\n", "d/x": "x\n", "e/y": "y\n"}
WRECK = (
    "touch same; echo more >>edited; rm gone; chmod +x mode; rm -r d e; mkdir d; echo z >d/z;"
    " mkdir -p new/deep; chmod 0 new; ln -s /etc link; mkfifo pipe;"
    " git commit -qam wrecked && git log --format=%s"
)


def use_bwrap(engine, script):
    engine.sandbox.script("other-bwrap", script)
    engine.configure(f'jail.program = "{engine.sandbox.bin / "other-bwrap"}"')


@pytest.mark.parametrize("method", ["overlay", "copy"])
def test_writes_vanish_and_nothing_else_is_in_reach(method, stand_in, engine, project, sandbox):
    bwrap = require("bwrap")
    if method == "copy":  # as before 0.11
        use_bwrap(engine, f'case "$*" in *--overlay*) exit 1;; esac; exec {bwrap} "$@"')
    project.commit("More", FILES)
    agent = stand_in("--worktree")
    top = Path(agent.pane["dir"])
    assert agent.run("jail", "on")[0] == 3
    assert engine.json("jail", "on")["method"] == method

    def jailed(line):
        return json.loads(agent.run("run", "--json", "--", line)[1])

    done = jailed(WRECK)
    assert (done["exit_code"], done["output"].split()[:2]) == (0, ["wrecked", "More"])
    assert sorted(done["discarded"]) == [
        *("added d/z", "added link", "added new/", "added pipe"),
        *("changed .git/", "changed edited", "changed mode"),
        *("deleted d/x", "deleted e/", "deleted gone"),
    ]
    assert project.git("-C", top, "status", "--porcelain") == ""
    assert "wrecked" not in project.git("log", "--all", "--format=%s")
    assert jailed("git status --short")["discarded"] == []

    engine.run("run", "--timeout", "0", "--", "touch own; sleep 99", cwd=top)
    scratch = sandbox.wherry_home / "data/jail"
    eventually(lambda: list(scratch.glob("*/view-0/own")), "the command to start")
    (top / "edited").write_text("by someone else, meanwhile")
    (top / "gone").rename(top / "moved")
    stopped = engine.json("run", "stop", engine.json("action", "list")[0]["id"])
    assert stopped["discarded"] == ["added own"]

    project.git("init", "nested")
    done = engine.json("run", "--dir", "nested", "--", "touch x; git add x; git commit -m x")
    assert sorted(done["discarded"]) == ["added nested/x", "changed nested/.git/"]

    (outside := sandbox.home / "diary").write_text("private")
    for path in (outside, project.path / "same", sandbox.wherry_home / "run", "/etc/shadow"):
        assert "No such file" in jailed(f"ls {path}")["output"]
    assert "Read-only" in jailed("mount -o remount,rw /usr; touch /usr/made-in-jail")["output"]
    with socket.create_server(("127.0.0.1", 0)) as server:
        knock = f"echo hello >/dev/tcp/127.0.0.1/{server.getsockname()[1]}"
        assert "refused" in jailed(knock)["output"]
        assert engine.json("run", "--real", "--", knock)["exit_code"] == 0
    everyones = jailed("env; cat /proc/*/environ")["output"]
    assert "WHERRY_PORT" in everyones
    assert [word for word in ("dummy", "TOKEN", "WHERRY_HOME") if word in everyones] == []
    assert engine.json("approval", "list") == []
    eventually(lambda: not any(scratch.iterdir()), "the views to be thrown away")


def test_a_home_among_the_systems_folders_is_hidden(sandbox):
    cell = Cell(str(require("bwrap")), sandbox.root, (), (), (Path("/usr/share"),), True)
    done = sandbox.run(cell.around(["/bin/ls", "-A", "/usr/share"], Path("/")))
    assert (done.returncode, done.stdout) == (0, "")


def test_with_no_jail_it_says_so_and_asks_whatever_the_rules(stand_in, engine, project, sandbox):
    require("bwrap")
    agent = stand_in()
    engine.json("jail", "on")
    (sandbox.home / "tools").mkdir()
    (sandbox.home / "tools/x").write_text("a tool")
    allowed = '\n[autonomy.actions]\nrun = "allow"'
    engine.configure(f'jail.readable = ["~/tools"]{allowed}')
    assert "a tool" in agent.run("run", "--", f"cat {sandbox.home}/tools/x")[1]
    assert agent.run("run", "--real", "--", "touch made")[0] == 4

    sandbox.script("broken", "echo 'no permission to make a namespace' >&2; exit 1")
    for setting, cause in (
        (f'jail.program = "{sandbox.bin}/broken"', "no permission to make a namespace"),
        ('jail.program = "/nowhere/bwrap"', "there is no program /nowhere/bwrap"),
        ('jail.readable = ["~"]', "holds your home folder"),
    ):
        engine.configure(setting + allowed)
        assert agent.run("run", "--", "touch made")[0] == 4
        asked = engine.json("approval", "list")[-1]
        assert cause in asked["summary"]
        assert cause in engine.run("run", "--", "touch made").stderr
    assert not (project.path / "made").exists()
    engine.json("approval", "approve", asked["id"])
    eventually((project.path / "made").exists, "the approved command")
