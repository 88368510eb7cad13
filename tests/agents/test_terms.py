"""Launch options, as the real CLIs take them."""

import pytest

from wherry_plugins.testkit.api import Run, Say, require

pytestmark = pytest.mark.slow


def test_the_sandbox_holds_and_an_added_folder_is_open(agent_cli, engine, model, project, sandbox):
    for program in ("bwrap", "socat"):
        (sandbox.bin / program).symlink_to(require(program))
    (docs := sandbox.home / "docs").mkdir()
    for folder in (project.path, docs):
        agent_cli.trust(folder)
    outside = sandbox.root.parent.parent / "var/tmp" / sandbox.root.name  # Codex may write /tmp
    line = f"touch inside {docs}/added {outside}"
    model.on("try it", Run(line, ask=False), Say("It was tried."))
    options = ("--sandbox", "--add-dir", docs, "--allow-tool", "Bash", "--prompt", "try it")
    pane = engine.open("--agent", agent_cli.name, *options)
    try:
        engine.wait_text(pane, "It was tried.", 90)
        made = [each.exists() for each in (project.path / "inside", docs / "added", outside)]
        assert made == [True, True, False], model.turns[-1].results
    finally:
        outside.unlink(missing_ok=True)


def test_a_key_goes_only_to_its_own_vendor(engine, project, sandbox):
    for name in ("claude", "gemini", "aider"):
        sandbox.script(name, 'echo "$ANTHROPIC_API_KEY $GEMINI_API_KEY $*"; exec sleep 99')
    options, env = ("--api-key-env", "WORK", "--allow-tool", "T"), {"WORK": "sk-ant-work"}
    for name in ("claude", "gemini", "aider"):
        opened = engine.run("pane", "open", "--agent", name, *options, "--size=999x9", env=env)
        shown = engine.wait_text(name, "dummy")
        assert ("sk-ant-work" in shown) == (name == "claude")
        assert ("is a key for Claude Code" in opened.stderr) == (name == "gemini")
        assert ("has nothing for --allow-tool" in opened.stderr) == (name == "aider")
    sandbox.script("codex", "exit 1")
    opened = engine.run("pane", "open", "--agent", "codex", *options, env={"WORK": "sk-proj-a"})
    assert "only when headless" in opened.stderr
    for name in ("gemini", "aider"):
        refused = engine.run("pane", "open", "--agent", name, "--sandbox")
        assert (refused.returncode, "cannot be confined" in refused.stderr) == (3, True)
