"""How other plugins get a worktree for an agent, and give it back."""

from abc import ABC, abstractmethod
from pathlib import Path

import attrs

from wherry_plugins.projects.api import Place


@attrs.frozen
class Worktree:
    name: str
    dir: Path
    """Its top, which corresponds to the `checkout` of the place that it was made from."""
    branch: str
    holder: str


@attrs.frozen
class Released:
    removed: bool
    dir: Path
    branch: str
    reason: str
    """Why it was kept or removed, as a clause: `it has new commits`."""


class Worktrees(ABC):
    @abstractmethod
    async def create_fleet(
        self, place: Place, *, label: str, holder: str, notices: list[str]
    ) -> Worktree:
        """Make a worktree with an exact copy of every file in `place.checkout` that git does not
        ignore, on a new branch named after `label`. What could not be copied is added to `notices`.

        Raises `BadInput` without git or a first commit, `Refused` without trust, and otherwise
        `Failed`. A failure or cancellation leaves nothing behind. A holder has one at most.
        """

    @abstractmethod
    async def release(self, holder: str) -> Released | None:
        """Give back the holder's worktree, if it has one, once its processes have ended.

        It is removed, with its branch, only if it is provably untouched.
        """

    @abstractmethod
    async def holders(self) -> list[str]:
        """Everyone who holds a worktree, in any project."""
