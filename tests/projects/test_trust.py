import json

import pytest

from wherry_plugins.testkit.api import Repo

PLUGIN = '''
import attrs
from wherry.api import Call, Plugin, hookimpl, operation
from wherry_plugins.projects.api import Projects

@attrs.frozen
class Folder:
    dir: str

@operation("probe.enter")
async def enter(call: Call, request: Folder) -> str:
    """Enter."""
    return str((await call.context.get(Projects).enter(call, request.dir)).project.root)

@operation("probe.agent")
async def agent(call: Call, request: Folder) -> str:
    """Enrol an agent."""
    callers = call.context.callers
    return (await callers.enrol("a1", is_agent=True, parent=None, scope=request.dir)).token

@hookimpl
def wherry_plugin():
    return Plugin(summary="", requires=[Projects], operations=[enter, agent])
'''


@pytest.fixture(autouse=True)
def _probe(engine):
    engine.install_plugin("probe", PLUGIN)


def test_trust_covers_what_is_beneath_and_worktrees_until_it_is_removed(engine, repo, sandbox):
    repo.commit()
    repo.git("worktree", "add", "../tree")
    inner, in_tree = Repo.create(sandbox, "shop/inner"), Repo.create(sandbox, "tree/inner")
    sibling = Repo.create(sandbox, "shop2")
    refused = engine.run("probe", "enter", "shop")
    assert refused.returncode == 3
    assert f"wherry trust add {repo.path}" in refused.stderr

    assert engine.json("trust", "add", "tree") == {"dir": str(repo.path)}
    engine.kill()
    for folder in (repo.path, inner.path, in_tree.path):
        assert engine.json("probe", "enter", folder) == str(folder)
    assert engine.json("probe", "enter", "~/tree") == str(repo.path)
    assert engine.run("probe", "enter", sibling.path).returncode == 3
    assert f"comes from {repo.path}" in engine.run("trust", "remove", inner.path).stderr

    engine.json("trust", "remove", "shop/")
    assert engine.json("trust", "list") == []
    assert engine.json("project", "show", "tree")["trusted"] is False


@pytest.mark.parametrize(
    ("folder", "choices", "answer", "trusts"),
    [
        ("shop", "[Y/n]", "", True),
        ("shop", "[Y/n]", "n", False),
        ("~", "[y/N]", "", False),
        ("..", "[y/N]", "", False),
        ("/", "[y/N]", "", False),
    ],
)
def test_the_person_is_asked_on_a_terminal(engine, repo, folder, choices, answer, trusts):
    terminal = engine.sandbox.terminal(["wherry", "probe", "enter", folder])
    terminal.wait_text(choices)
    terminal.send(f"{answer}\r")
    assert terminal.wait_exit() == (0 if trusts else 3)
    assert engine.json("trust", "list") == [{"dir": str(repo.path)}] * trusts


def test_a_pin_allows_no_other_project(engine, project, sandbox):
    project.git("worktree", "add", "../tree")
    (sandbox.home / "notes/inner").mkdir(parents=True)

    def show(folder, pin):
        return engine.run("project", "show", folder, "--json", env={"WHERRY_PROJECT_ROOT": pin})

    assert json.loads(show("../tree", "~/shop").stdout)["root"] == str(project.path)
    assert json.loads(show("../notes/inner", "~/notes").stdout)["name"] == "notes"
    assert show("../notes", "~/shop").returncode == 3
    assert "WHERRY_PROJECT_ROOT is wrong" in show(".", "~/missing").stderr
    assert engine.run("trust", "add", sandbox.wherry_home).returncode == 3


def test_an_agent_cannot_trust_and_project_rules_only_tighten(engine, project):
    agent = {"WHERRY_TOKEN": engine.json("probe", "agent", project.path)}

    def show(rules):
        project.write(".wherry/config.toml", rules)
        return engine.run("project", "show", env=agent)

    assert show('\ufeff[autonomy.actions]\r\n"*" = "allow"\r\n').returncode == 0
    for verb in ("add", "remove"):
        assert engine.run("trust", verb, ".", env=agent).returncode == 3
    assert show('[autonomy.actions]\nproject.show = "deny"').returncode == 3
    assert show('[autonomy.actions]\n"project.*" = "ask"').returncode == 4
    for mistake, cause in [
        ('[autonomy.actions]\n"*" = "never"', "one of allow, ask, deny"),
        ('[autonomy.action]\n"*" = "deny"', "cannot set autonomy.action.*"),
        ("[autonomy", "not valid TOML"),
    ]:
        refused = show(mistake)
        assert refused.returncode == 2
        assert cause in refused.stderr
        assert ".wherry/config.toml" in refused.stderr
    assert engine.run("project", "show").returncode == 0
