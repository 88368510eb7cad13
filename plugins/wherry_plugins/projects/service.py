"""The service that other plugins use: where a call is, and whether anything may run there."""

import os
from pathlib import Path
from typing import Self

import attrs
import trio

from wherry.api import BadInput, Call, Context, Offer, Refused, Store
from wherry_plugins.projects.places import Place, Project, discover, is_beneath, real_folder
from wherry_plugins.projects.repositories import checkout_at

SCHEMA = "CREATE TABLE trusted (dir BLOB PRIMARY KEY)"
PIN = "WHERRY_PROJECT_ROOT"


class Projects:
    def __init__(self, store: Store, storage: tuple[Path, ...], trusted: tuple[Path, ...]) -> None:
        self.storage = storage
        """The real paths of wherry's own folders."""
        self.trusted = trusted
        self._store = store

    @classmethod
    async def load(cls, context: Context) -> Self:
        rows = await context.store.execute("SELECT dir FROM trusted")
        storage = tuple(folder.resolve() for folder in context.folders.all())
        return cls(context.store, storage, tuple(Path(os.fsdecode(row[0])) for row in rows))

    async def locate(self, call: Call, folder: str = ".") -> Place:
        """The project that holds `folder`, trusted or not. It runs no program.

        Raises `BadInput` for what is no folder, and `Refused` for wherry's own storage or a
        project other than the one in the caller's `WHERRY_PROJECT_ROOT`.
        """
        pin = (call.origin.env or {}).get(PIN)
        return await trio.to_thread.run_sync(
            self._locate, call.path(folder), call.path(pin) if pin else None, abandon_on_cancel=True
        )

    async def enter(self, call: Call, folder: str = ".") -> Place:
        """`locate`, but an untrusted project is `Refused`, with an offer to trust it."""
        place = await self.locate(call, folder)
        if not await self.is_trusted(place.project.root):
            raise _untrusted(place.project.root, call.origin.env)
        return place

    async def admit_git(self, folder: Path) -> Path:
        """The top of the checkout that holds `folder`, or `Refused` if git may not run there.

        git obeys the repository's own settings, so trust in a part of it is not enough.
        """
        place, checkout = await trio.to_thread.run_sync(
            lambda: discover(real_folder(folder), self.storage), abandon_on_cancel=True
        )
        root = checkout.root if checkout else place.project.root
        if not await self.is_trusted(root):
            raise _untrusted(root, None)
        return place.checkout

    async def is_trusted(self, folder: Path) -> bool:
        """Whether the real path `folder` is in a trusted folder, or in a worktree of one."""
        return is_beneath(folder, self.trusted) or await trio.to_thread.run_sync(
            self._in_trusted_worktree, folder, abandon_on_cancel=True
        )

    async def trust(self, folder: Path) -> None:
        await self._store.execute("INSERT OR IGNORE INTO trusted VALUES (?)", os.fsencode(folder))
        self.trusted = tuple({*self.trusted, folder})

    async def distrust(self, folder: Path) -> None:
        await self._store.execute("DELETE FROM trusted WHERE dir = ?", os.fsencode(folder))
        self.trusted = tuple(each for each in self.trusted if each != folder)

    def _locate(self, path: Path, pin: Path | None) -> Place:
        place, _ = discover(real_folder(path), self.storage)
        if pin is None:
            return place
        try:
            pinned: Project = discover(real_folder(pin), self.storage)[0].project
        except BadInput as error:
            raise BadInput(f"{PIN} is wrong: {error}") from None
        if place.project == pinned:
            return place
        if place.project.git_dir is None and place.folder.is_relative_to(pinned.root):
            return attrs.evolve(place, project=pinned, checkout=pinned.root)
        raise Refused(
            f"cannot open {place.folder}: {PIN} pins wherry to {pinned.root}."
            " Unset it to work in another project."
        )

    def _in_trusted_worktree(self, folder: Path) -> bool:
        checkouts = map(checkout_at, (folder, *folder.parents))
        return any(each and is_beneath(each.root, self.trusted) for each in checkouts)


def _untrusted(root: Path, env: dict[str, str] | None) -> Refused:
    import shlex

    homes = filter(None, [os.path.expanduser("~"), (env or {}).get("HOME")])
    is_wide = any(Path(os.path.realpath(home)).is_relative_to(root) for home in homes)
    reach = "your whole home folder" if is_wide else "everything beneath it"
    question = (
        f"Do you trust {root}?\nAgents and git will run what its settings tell them to."
        f" Trust covers {reach}."
    )
    return Refused(
        f"{root} is not trusted, so nothing was run."
        f" If you trust it, run `wherry trust add {shlex.quote(str(root))}`.",
        offer=Offer(question, "Trust it and go on?", not is_wide, "trust.add", {"dir": str(root)}),
    )
