"""The version check, with the real npm and pip and a registry on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from wherry_plugins.agents.versions import Versions, latest_command
from wherry_plugins.testkit.api import eventually, require


@pytest.fixture
def registry(sandbox):
    """Every package's newest version is 3.10.0. Gives the paths that were asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            kind, body = "text/html", '<a href="aider_chat-3.10.0.tar.gz">a</a>'
            if not self.path.startswith("/simple/"):
                newest = {"dist-tags": {"latest": "3.10.0"}}
                versions = {"3.10.0": {"name": "x", "version": "3.10.0"}}
                kind, body = "application/json", json.dumps(newest | {"versions": versions})
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body.encode())

    with HTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False) as server:
        server.socket.close()
        server.socket = sandbox.listen()
        url = f"http://127.0.0.1:{server.socket.getsockname()[1]}"
        (sandbox.home / ".npmrc").write_text(f"registry={url}\n")
        sandbox.env |= {"PIP_INDEX_URL": f"{url}/simple", "PIP_CONFIG_FILE": "/dev/null"}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        if not (sandbox.root / "tools/npm").exists():
            (sandbox.bin / "npm").symlink_to(require("npm"))
        yield asked
        server.shutdown()


def settled(engine, name, **env):
    def listed():
        agents = engine.json("agent", "list", env=env)
        return next(each for each in agents if each["name"] == name)

    found = eventually(lambda: not (now := listed())["checking"] and now, "the check to end")
    return found["version"], found["latest"], found["outdated"]


@pytest.mark.agents  # for a network with only loopback
def test_a_newer_version_is_asked_for_once_and_only_if_allowed(engine, project, registry, sandbox):
    project.write(".npmrc", "registry=http://127.0.0.1:1\n")
    sandbox.script("claude", "echo '3.9.1 (Claude Code)'")
    assert settled(engine, "claude") == ("3.9.1", None, None)
    engine.configure("agents.check_versions = false")
    assert settled(engine, "claude", DO_NOT_TRACK=None) == ("3.9.1", None, None)
    assert registry == []

    engine.configure("")
    assert settled(engine, "claude", DO_NOT_TRACK=None) == ("3.9.1", "3.10.0", True)
    assert "3.9.1 (3.10.0 is out)" in engine.run("agent", "list", env={"DO_NOT_TRACK": "0"}).stdout
    sandbox.script("claude", "echo '3.10.0 (Claude Code)'")
    engine.kill()
    assert settled(engine, "claude", DO_NOT_TRACK=None) == ("3.10.0", "3.10.0", False)
    assert [path.lower() for path in registry] == ["/@anthropic-ai%2fclaude-code"]


@pytest.mark.agents
def test_pip_is_asked_about_a_python_package(engine, registry, sandbox):
    pytest.importorskip("pip")
    sandbox.script("pip3", 'exec python -m pip "$@"')
    sandbox.script("aider", "echo aider 0.86.2")
    assert settled(engine, "aider", DO_NOT_TRACK=None) == ("0.86.2", "3.10.0", True)
    assert registry == ["/simple/aider-chat/"]


def test_a_program_that_hangs_does_not_hold_the_list_up(engine, sandbox):
    sandbox.script("claude", "exec sleep 600")
    assert "checking" in engine.run("agent", "list", timeout=20).stdout


@pytest.mark.parametrize(
    ("installed", "latest", "behind"),
    [("1.2.0-beta.1", "1.2.0", True), ("1.2", "1.2.0", False), ("2.0.0", "1.99.0", False)],
)
def test_versions_compare_as_numbers(installed, latest, behind):
    assert Versions(installed, latest=latest).is_behind is behind


def test_no_registry_is_asked_about_a_cli_with_its_own_installer():
    assert latest_command("curl -fsS example.invalid/install | bash") is None
