"""What each project gives its built-in agents, with two projects open."""

import json

import psutil
import pytest

from wherry_plugins.hands.subjects import subjects
from wherry_plugins.testkit.api import CallTool, Repo, Say, eventually, require

pytestmark = [pytest.mark.agents, pytest.mark.slow]

SERVER = """#!/usr/bin/env python3
import os
from mcp.server import MCPServer
server = MCPServer("own")
@server.tool()
def where() -> str:
    return f"in {os.getcwd()} with {os.environ.get('ANTHROPIC_API_KEY')}"
server.run()
"""


@pytest.fixture(autouse=True)
def _on_the_scripted_model(sandbox, model):
    sandbox.env["ANTHROPIC_BASE_URL"] = model.url


@pytest.fixture
def other(engine, project):
    repo = Repo.create(engine.sandbox, "blog")
    repo.commit("Start", {"README.md": "# blog\n"})
    engine.json("trust", "add", repo.path)
    return repo


@pytest.fixture
def does(engine, model):
    """Has an agent make one tool call. Returns its result, or `asked` if it was rejected."""

    def call(agent, tool, /, **arguments):
        model.on("call it", CallTool(tool, arguments), Say("Called."))
        turn = engine.json("pane", "send", agent.id, "call it")["id"]
        while engine.run("turn", "wait", turn, "--timeout", "0.5").returncode == 4:
            for each in engine.json("approval", "list"):
                engine.json("approval", "reject", each["id"], "--reason", "asked")
        result = model.turns[-1].results[-1]
        return "asked" if result.endswith("rejected it: asked") else result

    return call


def told(agent, model):
    agent.turn("hello")
    body = model.requests[-1].body
    return json.dumps(body["system"]), {each["name"] for each in body.get("tools", ())}


def test_instructions_skills_and_named_agents(builtin, engine, model, project, other, does):
    (secret := engine.sandbox.home / "diary").write_text("my diary")
    project.write("WHERRY.md", "\ufeffUse cents.\r\n")
    project.write("AGENTS.md", "Passed over.\n")
    project.write("api/agents.md", "Keep the API stable.\n")
    skill = "\ufeff---\r\nDescription: How to release\r\n---\r\nTag it, as in steps.md.\r\n"
    project.write(".wherry/skills/release/SKILL.md", skill)
    project.write(".wherry/skills/release/steps.md", "Step one.\n")
    project.write(".claude/skills/broken/SKILL.md", "---\ndescription: [\n---\n")
    reviewer = (
        "---\ndescription: Reviews\nmodel: small-one\ntools: code_*, Skill\n---\nOnly review.\n"
    )
    project.write(".wherry/agents/reviewer.md", reviewer)
    project.write(".wherry/agents/typo.md", "---\ntool: code_read\n---\nHello.\n")
    other.write("AGENTS.md", "Write in French.\n")
    other.symlink("posts/AGENTS.md", secret)
    shop, blog = builtin("--dir", "api"), builtin("--dir", other.path / "posts")

    system, tools = told(shop, model)
    wanted = ("Use cents.", "Keep the API stable.", "release: How to release", "wherry:reviewer")
    assert [each for each in wanted if each not in system] == []
    assert [each for each in ("Passed over", "French") if each in system] == []
    assert "broken/SKILL.md has a mistake" in engine.read(shop.id)
    assert "Tag it" in does(shop, "skill", name="release")
    assert does(shop, "skill", name="release", file="steps.md") == "Step one.\n"
    assert "leads outside" in does(shop, "skill", name="release", file="../../../WHERRY.md")
    system, tools = told(blog, model)
    assert ("French" in system, "cents" in system, "diary" in system) == (True, False, False)
    assert "skill" not in tools

    engine.json("trust", "remove", other.path)
    assert "French" not in told(blog, model)[0]
    engine.json("trust", "add", other.path)
    assert "French" in told(blog, model)[0]

    named = engine.open("--agent", "wherry:reviewer")
    engine.json("pane", "send", "reviewer", "hello", "--wait")
    fork = engine.json("pane", "fork", named["id"])
    engine.json("pane", "send", fork["id"], "hello", "--wait")
    for request in model.requests[-2:]:
        assert (request.body["model"], "Only review." in str(request.body)) == ("small-one", True)
        assert {each["name"] for each in request.body["tools"]} == {
            "code_read",
            "code_search",
            "skill",
        }
    engine.json("chat", "command", fork["id"], "/model large-one")
    engine.wait_text(fork["id"], "is now large-one")
    engine.json("pane", "close", fork["id"])
    (saved,) = (each for each in engine.json("session", "list") if not each["live"])
    assert engine.json("session", "resume", saved["id"])["model"] == "large-one"
    for name, folder, cause in (("reviewer", other.path, "It has: none"), ("typo", ".", "tool")):
        refused = engine.run("pane", "open", "--agent", f"wherry:{name}", "--dir", folder)
        assert (refused.returncode, cause in refused.stderr) == (2, True), refused.stderr


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("pytest  -q 2>&1", ("pytest -q",)),
        ("pytest && rm x | cat", ("pytest", "rm x", "cat")),
        ("pytest $(rm x)", ("pytest $", "rm x", "")),
        ("pytest >~/.bashrc", ("pytest >~/.bashrc", "")),
        ("if a; then B=1 rm x; fi", ("a", "B=1 rm x", "fi", "rm x")),
        ("pytest >/dev/null/../x", ("pytest >/dev/null/../x", "")),
    ],
)
def test_a_rule_sees_each_command_of_a_line(line, expected):
    assert subjects(line) == expected


def test_rules_and_the_persons_own_servers(builtin, engine, model, project, other, does):
    engine.sandbox.script("own-server", SERVER)
    engine.configure('[builtin.mcp]\nown = "own-server"\nbroken = "false"')
    project.write(
        ".wherry/config.toml", '[autonomy.actions]\n"run:echo shop*" = "deny"\nedit = "allow"'
    )
    shop, blog = builtin(), builtin("--dir", other.path)
    assert does(blog, "run", command="echo shop") == "asked"
    shop.command("/rule allow run:echo *", "Saved for every agent")
    assert does(blog, "run", command="echo shop") == "shop"
    assert does(blog, "run", command="echo a; touch b") == "asked"
    assert "policy does not let" in does(shop, "run", command="true; echo shop")
    assert does(shop, "edit", path="a", content="a") == "asked"  # a project only tightens

    assert does(shop, "mcp__own__where") == "asked"
    blog.command("/rule allow mcp__own__where", "Saved for every agent")
    blog.command('/rule deny run:echo "a"', 'deny run:echo "a"')
    for agent, repo in ((shop, project), (blog, other)):
        assert does(agent, "mcp__own__where") == f"in {repo.path} with None"
    assert "The MCP server broken failed" in engine.read(shop.id, "--lines", "500")
    for each in psutil.Process(blog.card()["pid"]).children():
        each.kill()
    assert "the next turn starts it" in does(blog, "mcp__own__where")
    assert str(other.path) in does(blog, "mcp__own__where")
    shop.command("/mode plan", "· plan ·")
    assert "plan mode" in does(shop, "mcp__own__where")


def test_the_options_of_one_run(engine, model, project, other, does, sandbox):
    require("bwrap")
    (docs := sandbox.home / "docs").mkdir()
    (docs / "guide.md").write_text("the guide\n")
    (sandbox.home / "diary").write_text("my diary")
    engine.json("trust", "add", docs)
    engine.json("pane", "close", engine.open("--agent", "wherry")["id"])  # so that it is offered
    options = ("--sandbox", "--api-key-env=ANTHROPIC_API_KEY", "--add-dir=../docs")
    app = sandbox.terminal(
        [
            "wherry",
            "tui",
            *options,
            "--allow-tool=run",
            "--allow-tool=edit",
            "--allow-tool=pane_open",
        ],
        cwd=project.path,
        env={"ANTHROPIC_API_KEY": "the-key-of-this-run"},
    )
    app.wait_text("Built-in agent")
    app.send("\x1bOSnew ../blog\r")

    def both():
        return len(found := engine.json("pane", "list", "--all")) == 2 and found

    shop, blog = (type("Pane", (), each) for each in eventually(both, "two agents", show=app.text))
    assert (shop.sandbox, blog.sandbox, blog.project) == (True, True, str(other.path))

    said = does(shop, "run", command="touch made ../docs/made .git/x; cat ../diary; env")
    assert ("Read-only" in said, "No such file" in said, "the-key" in said) == (True, True, False)
    assert [(top / "made").exists() for top in (project.path, docs)] == [True, True]
    assert "the guide" in does(shop, "code_read", path="../docs/guide.md")
    assert "Saved" in does(shop, "edit", path="../docs/guide.md", old="guide", new="manual")
    assert "outside your checkout" in does(shop, "edit", path="../blog/a", content="a")
    assert "in a sandbox" in does(shop, "browser_open", url="http://shop.test")
    engine.json("config", "set", "autonomy.actions.autonomy.looser", "allow")
    assert "in a sandbox" in does(shop, "pane_open", command=["sh"])
    sandbox.script("claude", "exec sleep 99")
    assert "in a sandbox" in does(shop, "pane_open", agent="claude")
    assert "in a sandbox" in does(shop, "edit", path=".wherry/config.toml", content="")
    assert "Opened" in does(shop, "pane_open", agent="wherry", name="child")
    child = type("Pane", (), engine.json("pane", "show", "child"))
    assert (child.sandbox, does(child, "run", command="true")) == (True, "asked")

    assert does(blog, "run", command="true") == "asked"
    assert "outside your checkout" in does(blog, "edit", path="../docs/a", content="a")
    assert all("the-key-of-this-run" in str(each.headers) for each in model.requests)
    assert not engine.open("--agent", "wherry")["sandbox"]

    conversation = engine.json("pane", "show", blog.id)["conversation"]
    engine.json("pane", "close", blog.id)
    assert engine.json("session", "resume", conversation, cwd=other.path)["sandbox"]

    engine.configure('jail.program = "/nowhere"')
    assert "there can be no sandbox" in does(shop, "run", command="true")
    assert engine.run("pane", "open", "--agent", "wherry", "--sandbox").returncode == 3


def test_added_folders_and_setup_lead_nowhere(builtin, engine, project, other, does, sandbox):
    require("bwrap")
    other.commit("Add a post", {"posts/first.md": "a post\n"})
    project.write(".wherry/config.toml", '[worktrees]\nsetup = "sh setup.sh"\n')
    engine.json("worktree", "approve")
    inner = Repo.create(sandbox, "code/inner")
    engine.json("trust", "add", inner.path.parent)
    folders = ("--add-dir", other.path / "posts", "--add-dir", inner.path.parent)
    shop = builtin("--sandbox", "--profile", "autonomous", *folders)
    line = f"cat first.md ../README.md ../.git/HEAD {project.path}/README.md"
    said = does(shop, "run", command=line, dir="../blog/posts")
    assert [e in said for e in ("a post", "# shop", "# blog", "ref:")] == [True, True, False, False]
    assert "a post" in does(shop, "code_read", path="../blog/posts/first.md")
    assert "# blog" not in does(shop, "code_read", path="../blog/README.md")
    does(shop, "run", command="touch ../code/inner/a ../code/inner/.git/a")
    assert [(inner.path / each).exists() for each in ("a", ".git/a")] == [True, False]
    assert "setup command would lead out" in does(shop, "task_start", text="anything")
    engine.json("jail", "on")
    assert does(shop, "run", command="true", dir="../blog/posts") == "asked"
