import itertools
import os
import stat
from pathlib import Path

import pytest

from wherry.api import Store
from wherry_plugins.git.api import Git
from wherry_plugins.projects import service as projects_service
from wherry_plugins.projects.api import Projects
from wherry_plugins.projects.places import discover
from wherry_plugins.testkit.api import Repo
from wherry_plugins.worktrees.api import Worktrees
from wherry_plugins.worktrees.records import SCHEMA, Records


class Yard:
    """The three services in this process, in a sandbox whose home folder is trusted."""

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.folder = sandbox.wherry_home / "worktrees"
        self.folder.mkdir(parents=True)
        self.notices = []
        self._numbers = itertools.count()
        self._holders = {}

    async def open(self):
        home = self.sandbox.wherry_home
        self.stores = [
            await Store.open(home / "projects.db", [projects_service.SCHEMA], durable=False),
            await Store.open(home / "worktrees.db", [SCHEMA], durable=False),
        ]
        self.projects = Projects(self.stores[0], (home,), (self.sandbox.home,))
        self.git = Git(self.projects)
        self.worktrees = Worktrees(self.git, Records(self.stores[1]), self.folder, (home,))

    async def create(self, source, label="task"):
        holder = f"pane{next(self._numbers)}"
        place, _ = discover(source.path, self.projects.storage)
        made = await self.worktrees.create_fleet(
            place, label=label, holder=holder, notices=self.notices
        )
        self._holders[made.dir] = holder
        return Repo(self.sandbox, made.dir)

    async def release(self, tree):
        return await self.worktrees.release(self._holders[tree.path])

    def files(self, top):
        """The mode and bytes of everything under `top`, but for git's own files."""
        found = {}
        for folder, folders, names in os.walk(top):
            folders[:] = [name for name in folders if name != ".git"]
            for path in (Path(folder, name) for name in {*folders, *names} - {".git"}):
                mode = path.lstat().st_mode
                if not stat.S_ISDIR(mode):
                    content = os.readlink(path) if path.is_symlink() else path.read_bytes()
                    found[str(path.relative_to(top))] = (mode, content)
        return found

    def traces(self, repo):
        """Whatever a worktree has left behind, other than recovery refs."""
        refs = repo.git("for-each-ref", "refs/heads/wherry", "refs/wherry/baseline").splitlines()
        return [*refs, *self.folder.iterdir(), *repo.path.glob(".git/worktrees/fleet*")]

    def recovery_refs(self, repo):
        return repo.git("for-each-ref", "--format=%(refname)", "refs/wherry/recovery").split()


@pytest.fixture
async def yard(sandbox, monkeypatch):
    for name in os.environ.keys() - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in sandbox.env.items():
        monkeypatch.setenv(name, value)
    made = Yard(sandbox)
    await made.open()
    yield made
    for store in made.stores:
        store.close()


@pytest.fixture
def shop(repo):
    repo.commit("Start", {"a.txt": "a\n", "src/b.py": "b\n", ".gitignore": ".env\nbuild/\n"})
    return repo


@pytest.fixture
def library(sandbox, shop):
    """A submodule of `shop`."""
    origin = Repo.create(sandbox, "library")
    origin.commit("Start", {"lib.py": "lib\n"})
    return shop.add_submodule("vendor/library", origin)
