"""A worktree's life: made, held, then removed or kept.

Its record is stored before anything is made and deleted after everything is gone, so the next
start can finish whatever a crash interrupts.
"""

import logging
import os
from pathlib import Path
from weakref import WeakValueDictionary

import attrs
import trio

from wherry.api import Failed, WherryError
from wherry_plugins.git.api import Git
from wherry_plugins.projects.api import Checkout, Place
from wherry_plugins.worktrees import creation, proof, recovery, removal
from wherry_plugins.worktrees.records import Record, Records, Released, State, Worktree
from wherry_plugins.worktrees.seeding import Seeder

log = logging.getLogger(__name__)


class Worktrees:
    def __init__(self, git: Git, records: Records, folder: Path, storage: tuple[Path, ...]) -> None:
        self._git = git
        self._records = records
        self._folder = folder
        self._storage = storage
        self._locks: WeakValueDictionary[str | Path, trio.Lock] = WeakValueDictionary()

    async def create_fleet(
        self, place: Place, *, label: str, holder: str, notices: list[str]
    ) -> Worktree:
        """Make a worktree with an exact copy of every file in `place.checkout` that git does not
        ignore, on a new branch named after `label`. What could not be copied is added to `notices`.

        Raises `BadInput` without git or a first commit, `Refused` without trust, and otherwise
        `Failed`. A failure or cancellation leaves nothing behind. A holder has one at most.
        """
        try:
            async with self._lock(holder):
                if held := await self._records.held_by(holder):
                    raise Failed(f"{holder} already holds {held.dir}.")
                source, commit = await creation.source_of(self._git, place)
                record = await creation.plan(
                    self._git, place, source, commit, self._folder, label, holder
                )
                await self._records.add(record)
                notices += await self._create(source, record)
        except (Failed, OSError) as error:
            raise Failed(
                f"cannot make a worktree: {_cause(error)}. Nothing was changed."
            ) from error
        return Worktree(record.name, record.dir, record.branch, holder)

    async def release(self, holder: str) -> Released | None:
        """Give back the holder's worktree, if it has one, once its processes have ended.

        It is removed, with its branch, only if it is provably untouched.
        """
        async with self._lock(holder):
            record = await self._records.held_by(holder)
            if record is None or record.state is not State.HELD:
                return None
            if await trio.Path(record.trash).exists():  # a crash cut its removal short
                return await self._removed(record, [])
            try:
                baseline = await self._records.baseline(record)
                if reason := await proof.objection(self._git, record, baseline):
                    return await self._keep(record, reason)
                saved_in = await recovery.save(self._git, record, baseline)
                await trio.Path(record.dir).rename(record.trash)
            except (WherryError, OSError) as error:
                return await self._keep(record, f"it could not be checked: {_cause(error)}")
            return await self._removed(record, saved_in)

    async def holders(self) -> list[str]:
        """Everyone who holds a worktree, in any project."""
        records = await self._records.all()
        return [each.holder for each in records if each.holder and each.state is State.HELD]

    async def of_project(self, root: Path) -> list[Record]:
        records = [each for each in await self._records.all() if each.project == root]
        made = [each for each in records if each.state is not State.CREATING]
        return [each for each in made if not await self._was_cleared(each)]

    async def tidy(self) -> None:
        """Finish what a crash interrupted, and forget what the person has cleared away."""
        for listed in await self._records.all():
            async with self._lock(listed.holder or listed.name):
                if listed not in await self._records.all():
                    continue
                try:
                    await self._tidy(listed)
                except (WherryError, OSError) as error:
                    log.warning("cannot tidy %s yet: %s", listed.dir, error)

    async def _tidy(self, record: Record) -> None:
        if await trio.Path(record.trash).exists():
            await self._discard(record)
        elif record.state is State.CREATING:
            if reason := await trio.to_thread.run_sync(proof.objection_to_half_made, record):
                await self._keep(record, f"a crash left it half made, and {reason}")
            else:
                await self._discard(record)
        elif await self._was_cleared(record):
            await recovery.retire_baseline(self._git, record)
            await self._records.delete(record)

    async def _create(self, source: Checkout, record: Record) -> list[str]:
        seeder = Seeder(self._git, self._storage, record.baseline_ref, [])
        try:
            async with self._lock(record.common_dir):
                await creation.register(self._git, source, record)
            copied = await seeder.copy(source, record.dir)
            if copied.commit != record.commit:  # the person committed meanwhile
                if copied.commit is None:
                    raise Failed(f"{source.top} moved to a branch with no commits.")
                record = attrs.evolve(record, commit=copied.commit)
                await self._records.update(record)
            await creation.start_branch(self._git, record)
            baseline = await seeder.finish(copied, record.git_dir)
            await self._records.update(attrs.evolve(record, state=State.HELD), baseline)
        except BaseException:
            await self._discard(record)
            raise
        return seeder.notices

    async def _keep(self, record: Record, reason: str) -> Released:
        kept = attrs.evolve(record, state=State.KEPT, holder=None, reason=reason)
        await self._records.update(kept)
        return Released(False, record.dir, record.branch, reason)

    async def _removed(self, record: Record, with_recovery_refs: list[Path]) -> Released:
        await self._discard(record, *with_recovery_refs)
        return Released(True, record.dir, record.branch, "it was untouched")

    async def _discard(self, record: Record, *with_recovery_refs: Path) -> None:
        """What fails here is tried again at the next start."""
        with trio.CancelScope(shield=True):
            try:
                if record.state is State.CREATING:
                    await trio.to_thread.run_sync(removal.delete, record.dir)
                async with self._lock(record.common_dir):
                    await removal.unregister(self._git, record)
                await trio.to_thread.run_sync(removal.delete, record.trash)
                await self._records.delete(record)
                async with self._lock(record.common_dir):
                    for repository in with_recovery_refs:
                        await recovery.prune(self._git, repository)
            except (WherryError, OSError) as error:
                log.warning("cannot finish removing %s yet: %s", record.dir, error)

    async def _was_cleared(self, record: Record) -> bool:
        """Whether the person has removed both the folder and the branch of a kept worktree."""
        if record.state is not State.KEPT or await trio.Path(record.dir).exists():
            return False
        try:
            return not (await self._git.run(record.root, "for-each-ref", record.branch_ref)).data
        except WherryError:
            return False

    def _lock(self, key: str | Path) -> trio.Lock:
        """A holder's, or a repository's: git's list of worktrees is not safe to change at once."""
        return self._locks.setdefault(key, trio.Lock())


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{os.fsdecode(error.filename)}: {error.strerror}"
    return str(error).removesuffix(".")
