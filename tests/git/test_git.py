import os
import shutil

import pytest

from wherry.api import Failed, Refused
from wherry_plugins.git.api import Git
from wherry_plugins.projects.api import Projects
from wherry_plugins.testkit.api import Repo, eventually, is_running


@pytest.fixture
def projects(sandbox, repo, monkeypatch):
    for name in os.environ.keys() - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in sandbox.env.items():
        monkeypatch.setenv(name, value)
    repo.commit("Start", {"a.txt": "a\n", "web/WHERRY.md": ""})
    return Projects(None, (), (repo.path,))


@pytest.fixture
def git(projects):
    return Git(projects)


def leave_markers(sandbox, repo):
    """Have every program that the repository names write a marker file, which is returned."""
    marker = sandbox.root / "marker"
    program = sandbox.script("mark", f"echo ran >> {marker}; cat")
    repo.write(".gitattributes", "* filter=mark\n")
    repo.write("a.txt", "b\n")
    for key in ("core.fsmonitor", "filter.mark.clean", "filter.mark.smudge"):
        repo.git("config", key, program)
    return marker


@pytest.mark.parametrize("trusted", ["elsewhere", "shop/web"])
async def test_nothing_runs_until_the_whole_repository_is_trusted(
    git, projects, repo, sandbox, trusted
):
    marker = leave_markers(sandbox, repo)
    projects.trusted = (sandbox.home / trusted,)
    with pytest.raises(Refused, match=f"{repo.path} is not trusted"):
        await git.run(repo.path / "web", "status")
    assert not marker.exists()
    projects.trusted = (repo.path,)
    await git.run(repo.path / "web", "status")
    assert marker.exists()


async def test_git_does_not_wander_up_to_an_untrusted_repository(git, projects, repo):
    repo.write("inner/.git/empty", "")
    projects.trusted = (repo.path / "inner",)
    with pytest.raises(Failed, match=r"git status failed: fatal: not a git repository"):
        await git.run(repo.path / "inner", "status")


def test_no_command_starts_git_in_an_untrusted_project(engine, repo, sandbox):
    repo.commit("Start", {"a.txt": "a\n"})
    marker, calls = leave_markers(sandbox, repo), sandbox.root / "calls"
    sandbox.script("git", f'echo "$PWD $*" >> {calls}; exec {shutil.which("git")} "$@"')
    for command in (["project", "show"], ["worktree", "list"]):
        engine.json(*command, cwd=repo.path)
    engine.run("doctor", cwd=repo.path)
    assert calls.read_text() == "/ --version\n"
    assert not marker.exists()


async def test_g5_status_leaves_the_index_alone(git, repo):
    index = repo.path / ".git/index"
    os.utime(repo.path / "a.txt", (1, 1))
    before = index.read_bytes()
    await git.run(repo.path, "status")
    assert index.read_bytes() == before
    repo.git("status")
    assert index.read_bytes() != before


async def test_f7_names_are_exact(git, repo):
    names = ["new\nline", "é notes.md", "\udcff"]
    for name in names:
        repo.write(name, "")
    assert (await git.run(repo.path, "ls-files", "-z", "--others")).fields == names


async def test_another_commands_variables_are_not_inherited(git, repo, sandbox, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(Repo.create(sandbox, "other").path / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(sandbox.root / "index"))
    assert (await git.run(repo.path, "ls-files", "-z", "a.txt")).fields == ["a.txt"]


async def test_the_deadline_ends_git_and_what_it_started(git, repo, sandbox):
    pid = sandbox.root / "pid"
    stall = sandbox.script("stall", f"echo $$ > {pid}; exec sleep 600")
    with pytest.raises(Failed, match="git wait gave no answer in 1 seconds"):
        await git.run(repo.path, "wait", config={"alias.wait": f"!{stall}"}, seconds=1)
    eventually(lambda: not is_running(int(pid.read_text())), "git's child to end")


def test_the_doctor_says_what_is_wrong_with_git(engine, sandbox):
    def finding():
        return next(
            line for line in engine.run("doctor").stdout.splitlines() if line.split()[1] == "git"
        )

    assert finding().startswith("ok")
    old = sandbox.script("git", "echo git version 2.25.1")
    assert "2.25.1 is too old" in finding()
    old.unlink()
    (sandbox.root / "tools/git").unlink()
    assert "git is not on the PATH" in finding()
    assert "cannot have worktrees" in finding()
