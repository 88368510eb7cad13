"""The MCP project's own inspector accepts the server."""

import json

import pytest

from wherry_plugins.testkit import install
from wherry_plugins.testkit.programs import require, unavailable


@pytest.mark.slow
@pytest.mark.agents
def test_the_inspector_lists_and_calls_tools(installed_agents, project, sandbox):
    require("node")
    if not (inspector := install.program(installed_agents.resolve(), "mcp-inspector")).exists():
        unavailable("the MCP inspector is not installed.")

    def inspect(*method):
        command = [inspector, "--cli", sandbox.wherry_home / "data/mcp/relay", "--method", *method]
        done = sandbox.run(command, cwd=project.path)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    assert "pane_open" in [tool["name"] for tool in inspect("tools/list")["tools"]]
    opened = inspect("tools/call", "--tool-name", "pane_open", "--tool-arg", "name=probe")
    assert opened["content"][0]["text"].startswith("Opened probe (p1)")
