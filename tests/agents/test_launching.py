"""Finding and starting a stand-in agent."""

import json

import pytest

from wherry_plugins.testkit.api import eventually

pytestmark = pytest.mark.usefixtures("stub_program")


def move(program, folder):
    folder.mkdir()
    return program.rename(folder / program.name)


def found(engine):
    return next(each for each in engine.json("agent", "list") if each["name"] == "stub")


def test_l1_an_agent_is_found_as_the_users_shell_finds_it(stub_program, engine, project):
    home = engine.sandbox.home
    program = move(stub_program, home / "hidden")
    missing = engine.run("pane", "open", "--agent", "stub")
    assert missing.returncode == 2
    for words in ("`get-stub`", "agents.paths.stub", "your PATH", "your shell", "~/.stub/stub"):
        assert words in missing.stderr
    assert engine.json("pane", "list") == []

    with (home / ".bashrc").open("a") as rc:
        rc.write("echo Welcome; case $- in *i*) PATH=$HOME/hidden:$PATH;; esac\n")
    assert found(engine)["path"] == str(program)
    engine.wait_text(engine.open("--agent", "stub"), "> []")

    program = move(program, home / ".stub")
    assert found(engine)["path"] == str(program)


def test_l1_an_explicit_path_wins_even_when_it_is_wrong(engine, project):
    chosen = engine.sandbox.script("other", "echo the chosen one; sleep 600")
    engine.json("config", "set", "agents.paths.stub", chosen)
    engine.wait_text(engine.open("--agent", "stub"), "the chosen one")
    chosen.unlink()
    missing = engine.run("pane", "open", "--agent", "stub")
    assert f"{chosen}, as agents.paths.stub says" in missing.stderr


def test_a_projects_own_file_never_passes_for_the_agent(stub_program, engine, project):
    stub_program.rename(project.path / "stub")
    path = f".::{engine.sandbox.env['PATH']}"
    assert engine.run("pane", "open", "--agent", "stub", env={"PATH": path}).returncode == 2


def test_l2_an_agent_gets_the_callers_environment_and_shows_its_account(engine, project):
    engine.json("engine", "stop")
    engine.json("engine", "start", env={"STUB_KEY": "stale", "CLAUDECODE": "1"})
    written = engine.sandbox.home / "stub.env"
    for env, account in [({}, "signed in"), ({"STUB_KEY": "fresh"}, "key in STUB_KEY")]:
        pane = engine.open("--agent", "stub", env=env | {"CLAUDECODE": "1"})
        engine.wait_text(pane, "> []")
        inside = json.loads(written.read_text())
        assert (inside.get("STUB_KEY"), inside.get("CLAUDECODE")) == (env.get("STUB_KEY"), None)
        assert pane["account"] == account


def test_a_launchs_files_go_when_it_fails_or_is_closed(engine, project):
    folder = engine.sandbox.wherry_home / "data/agents"
    assert engine.run("pane", "open", "--agent", "stub", "--", "--fail").returncode == 1
    pane = engine.open("--agent", "stub")
    assert (folder / pane["id"]).is_dir()
    engine.json("pane", "close", pane["id"])
    eventually(lambda: [each.name for each in folder.iterdir()] == ["hook"], "only the hook")


def test_an_unknown_agent_is_refused_with_the_known_ones(engine, project):
    done = engine.run("pane", "open", "--agent", "clod")
    assert (done.returncode, "claude, codex, cursor, gemini" in done.stderr) == (2, True)
