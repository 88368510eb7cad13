"""Building git repositories with the real git."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from wherry_plugins.testkit.programs import require
from wherry_plugins.testkit.sandbox import Sandbox, Word


class Repo:
    """A checkout at `path`: a repository, one of its worktrees or a submodule."""

    def __init__(self, sandbox: Sandbox, path: Word) -> None:
        require("git")
        self.sandbox = sandbox
        self.path = Path(path)

    @classmethod
    def create(cls, sandbox: Sandbox, name: str = "shop") -> Self:
        """A repository in the sandbox's home, on the branch `main`, with no commits yet."""
        repo = cls(sandbox, sandbox.home / name)
        repo.path.mkdir(parents=True)
        repo.git("init", "--quiet")
        return repo

    def git(self, *args: Word) -> str:
        """Run git here, and return its output without the last line end. It must succeed."""
        done = self.sandbox.run(["git", *args], cwd=self.path)
        if done.returncode:
            raise AssertionError(f"{done.args} failed:\n{done.stdout}{done.stderr}")
        return done.stdout.removesuffix("\n")

    def write(self, path: Word, content: str | bytes, mode: int | None = None) -> Path:
        """Write a file byte for byte, making its folders."""
        file = self._place(path)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        if mode is not None:
            file.chmod(mode)
        return file

    def symlink(self, path: Word, target: Word) -> Path:
        """Make `path` a link to `target`, which need not exist."""
        link = self._place(path)
        link.symlink_to(target)
        return link

    def commit(
        self, message: str = "Change", files: Mapping[str, str | bytes] | None = None
    ) -> str:
        """Write `files`, commit all that has changed, and return the commit's id."""
        for path, content in (files or {}).items():
            self.write(path, content)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def add_submodule(self, path: Word, source: "Repo") -> "Repo":
        """Add and commit `source` as a submodule at `path`, and return that checkout."""
        self.git("-c", "protocol.file.allow=always", "submodule", "add", "--", source.path, path)
        self.git("commit", "--quiet", "--message", f"Add {os.fspath(path)}", ".gitmodules", path)
        return Repo(self.sandbox, self.path / path)

    def _place(self, path: Word) -> Path:
        place = self.path / path
        place.parent.mkdir(parents=True, exist_ok=True)
        return place
