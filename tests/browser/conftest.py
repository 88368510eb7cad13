"""One engine and browser for each module, with only loopback, and a site that is not ours."""

import itertools
import json
import re
import runpy
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

import pytest

from wherry_plugins.testkit.api import Engine, Repo, Sandbox, eventually, require

SERVER = Path(__file__).with_name("dev_server.py")
ADAPTER = """
from wherry.api import Plugin, hookimpl
from wherry_plugins.agents.api import Adapter, Setup

async def setup(launch):
    return Setup([])

@hookimpl
def wherry_plugin():
    return Plugin(summary="An agent that runs a dev server.")

@hookimpl
def wherry_agent_adapter(context):
    return Adapter(name="stub", title="Stub", program="stub", install="get-stub", setup=setup)
"""
# From /, so that only its pane makes it the project's.
STUB = f"""[ $# = 0 ] || exit
echo $WHERRY_TOKEN > ~/$WHERRY_PANE.token; cd /; python3 -IS {SERVER} ~/$WHERRY_PANE.port
exec sleep 600"""


class Agent:
    """A pane with a dev server, and `wherry browser` as its agent."""

    def __init__(self, engine, cwd):
        self.engine, self.cwd, home = engine, cwd, engine.sandbox.home
        self.id = engine.open("--agent", "stub", "--no-worktree", cwd=cwd)["id"]
        eventually((home / f"{self.id}.port").exists, "the dev server", show=engine.logs)
        self.port = (home / f"{self.id}.port").read_text()
        self.url = f"http://localhost:{self.port}"
        self.env = {"WHERRY_TOKEN": (home / f"{self.id}.token").read_text().strip()}

    def __call__(self, *words, code=0):
        done = self.engine.run("browser", *words, env=self.env, cwd=self.cwd)
        assert done.returncode == code, done.stdout + done.stderr + self.engine.logs()
        self.said = done.stdout + done.stderr
        return self.said

    def show(self, html, *options, code=0):
        return self("open", f"{self.url}/html?{quote(html)}", *options, code=code)

    def ref(self, name):
        return re.search(rf'"{name}" \[(e\d+)\]', self("snapshot", "--find", name))[1]

    def value(self, script):
        return json.loads(json.loads(self("eval", script, "--json"))["value"])

    def questions(self):
        return [each for each in self.engine.json("approval", "list") if each["pane"] == self.id]

    def question(self):
        (asked,) = eventually(self.questions, "a question", show=self.engine.logs)
        return asked

    def approve(self):
        return self.engine.json("approval", "approve", self.question()["id"])["outcome"]


class Elsewhere(ThreadingHTTPServer):
    """Someone else's server. It counts connections, since even one would tell it something."""

    def __init__(self, sandbox):
        handler = runpy.run_path(SERVER)["Handler"]
        super().__init__(("127.0.0.1", 0), handler, bind_and_activate=False)
        self.socket.close()
        self.socket, self.connections = sandbox.listen(), 0
        self.port = self.socket.getsockname()[1]
        self.site = f"elsewhere.test:{self.port}"
        self.url = f"http://{self.site}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def verify_request(self, *_):
        self.connections += 1
        return True

    def handle_error(self, *_):
        pass


class World:
    def __init__(self, engine):
        self.engine, self.sandbox, self._numbers = engine, engine.sandbox, itertools.count()
        engine.install_plugin("stub", ADAPTER)
        self.sandbox.script("stub", STUB)
        self.configure()
        engine.cwd = self.project()

    def configure(self, more=""):
        self.engine.configure(
            f'[browser]\nprogram = "{require("chromium")}"\n'
            f'hosts = ["elsewhere.test=127.0.0.1"]\n{more}'
        )

    def project(self):
        repo = Repo.create(self.sandbox, f"shop{next(self._numbers)}")
        repo.commit("Start", {"README.md": "# shop\n"})
        self.engine.json("trust", "add", repo.path)
        return repo.path

    def agent(self, project=None):
        return Agent(self.engine, project or self.engine.cwd)

    def browsers(self):
        """The main process of each."""
        found = []
        for process in self.sandbox.processes():
            words = (
                " ".join(process.as_dict(["cmdline"])["cmdline"] or ())
                if process.is_running()
                else ""
            )
            found += [process] * ("--remote-debugging-pipe" in words and "--type=" not in words)
        return found


@pytest.fixture(scope="module")
def world():
    with Sandbox(isolated=True) as sandbox, Engine(sandbox) as engine:
        yield World(engine)
        assert "Traceback" not in engine.logs()


@pytest.fixture(scope="module")
def agent(world):
    return world.agent()


@pytest.fixture
def elsewhere(world):
    """On a new port each time, so that no test inherits another's approval."""
    with Elsewhere(world.sandbox) as server:
        yield server
        server.shutdown()
    for each in world.engine.json("approval", "list"):
        world.engine.json("approval", "reject", each["id"])
