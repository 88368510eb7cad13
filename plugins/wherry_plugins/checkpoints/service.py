"""Takes checkpoints, and makes changes that a rewind can take back."""

import hashlib
import logging
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress
from pathlib import Path
from weakref import WeakValueDictionary

import attrs
import trio

from wherry.api import Context, WherryError
from wherry_plugins.agents.api import Agents, Moment, Phase
from wherry_plugins.changes.api import Edits, Followed
from wherry_plugins.checkpoints.records import Checkpoint, CheckpointChanged, Kind, Records
from wherry_plugins.panes.api import Pane
from wherry_plugins.secrets.api import redact
from wherry_plugins.snapshots.api import Changes, Snapshots, Tracker, afters, befores
from wherry_plugins.turns.api import Turns

log = logging.getLogger(__name__)

LONGEST_TITLE = 100
KEPT_SECONDS = 7 * 86400
_WRAPPING = re.compile(r"\A\s*(<pasted_content[^>]*>\s*)?(\[wherry turn [^\]]*\])?")


@attrs.frozen
class Subject:
    """Whose checkpoints: a pane's, or the person's own in one checkout."""

    owner: str
    pane: Pane | None
    tracker: Tracker
    followed: Followed | None

    def now(self) -> int:
        return self.followed.ledger.now() if self.followed else time.time_ns()


class Checkpoints:
    def __init__(self, context: Context, records: Records, latest: dict[str, Checkpoint]) -> None:
        self.records = records
        self._context, self._latest = context, latest
        self._locks: WeakValueDictionary[str, trio.Lock] = WeakValueDictionary()

    async def apply(self, top: Path, changes: Changes, *, pane: Pane | None, title: str) -> None:
        """Make all of `changes` in the checkout at `top`, or none, even across a crash.

        They count as the edits of `pane`, and as part of its turn if it is in one. Raises `Blocked`
        unless each file is as `before` or `after` says.
        """
        pane = pane if pane and pane.agent and pane.checkout == top else None
        async with self.writing(top, pane) as subject:
            latest = self._latest.get(subject.owner)
            in_turn = pane and self._context.get(Agents).moments.is_in_turn(pane.id)
            is_part = in_turn and latest and latest.after is None
            await self.write(subject, changes, None if is_part else Kind.APPLY, title)

    def in_progress(self, pane: Pane) -> Checkpoint | None:
        """That of the turn which `pane` is in."""
        latest = self._latest.get(self._context.get(Edits).author(pane))
        return latest if latest and latest.after is None else None

    async def of(self, pane: Pane) -> list[Checkpoint]:
        return await self.records.of(self._context.get(Edits).author(pane))

    @asynccontextmanager
    async def subject(self, top: Path, pane: Pane | None) -> AsyncIterator[Subject]:
        edits = self._context.get(Edits)
        followed = edits.followed(pane) if pane else edits.following(top)
        if followed:
            await followed.refresh()
        owner = (
            edits.author(pane) if pane else f"person-{hashlib.sha256(bytes(top)).hexdigest()[:16]}"
        )
        async with self._context.get(Snapshots).tracking(top) as tracker:
            yield Subject(owner, pane, tracker, followed)

    @asynccontextmanager
    async def writing(self, top: Path, pane: Pane | None) -> AsyncIterator[Subject]:
        """With the checkout's lease."""
        leases = self._context.get(Snapshots).leases
        async with (
            leases.holding(top, pane.id if pane else "person"),
            self.subject(top, pane) as found,
        ):
            yield found

    async def write(
        self, subject: Subject, changes: Changes, kind: Kind | None, title: str
    ) -> Checkpoint | None:
        """Inside `writing`. The checkpoint is stored first, so that even a crash can be undone."""
        snapshots, tracker = self._context.get(Snapshots), subject.tracker
        changes = await snapshots.unmade(tracker, changes)
        if not changes:
            return None
        blame = subject.followed.blame if subject.followed else None
        author = subject.owner if subject.pane else None
        tracker.shelf.keep(f"checkpoints-{subject.owner}", *afters(changes).values())
        async with self._lock(subject.owner):
            before = await tracker.shelf.edit(tracker.tree, befores(changes))
            aim = await tracker.shelf.edit(before, afters(changes))
            made = await self._begin(subject, kind, title, before, aim=aim) if kind else None
            try:
                with blame.acting_for(author, changes) if blame else nullcontext():
                    await snapshots.write(tracker, changes)
            finally:
                with trio.CancelScope(shield=True):
                    if made:
                        await self._end(subject)
                    if subject.followed:
                        await subject.followed.save()
        if kind and subject.pane and self._context.get(Agents).moments.is_in_turn(subject.pane.id):
            await self.take(subject, Kind.TURN, "(the rest of its turn)")
        return made

    async def take(self, subject: Subject, kind: Kind, title: str | None) -> Checkpoint:
        async with self._lock(subject.owner):
            return await self._begin(subject, kind, title, subject.tracker.tree)

    async def hear(self, pane: Pane, moment: Moment) -> None:
        if moment.write or pane.checkout is None:
            return
        try:
            async with self.subject(pane.checkout, pane) as subject, self._lock(subject.owner):
                await (
                    self._turn(subject, moment)
                    if moment.phase is Phase.BEGAN
                    else self._end(subject)
                )
        except WherryError as error:
            log.warning("no checkpoint for %s: %s", pane.id, error)

    async def prune(self) -> None:
        authors, oldest = self._context.get(Edits).authors, time.time() - KEPT_SECONDS
        for owner, latest in list(self._latest.items()):
            if owner not in authors.by_id and latest.time / 1e9 < oldest:
                del self._latest[owner]
                await self.records.delete(owner)
                with suppress(WherryError):
                    shelf = await self._context.get(Snapshots).shelf(Path(latest.root))
                    shelf.forget(f"checkpoints-{owner}")

    async def _turn(self, subject: Subject, moment: Moment) -> None:
        latest, tree = self._latest.get(subject.owner), subject.tracker.tree
        title = None if moment.prompt is None else title_of(moment.prompt)
        if latest and latest.after is None and latest.kind is Kind.TURN:
            if moment.prompt is None:
                return  # it began before the engine restarted
            if latest.title is None or (latest.title == title and latest.before == tree):
                await self._save(subject, attrs.evolve(latest, title=title))
                return
        began = None
        if moment.is_late and latest and latest.after:  # the last that was seen of it
            tree, began = latest.after, latest.ended
        if title is None and subject.pane and (turns := self._context.find(Turns)):
            title = (text := turns.in_hand(subject.pane)) and title_of(text)
        await self._begin(subject, Kind.TURN, title, tree, began)

    async def _begin(
        self,
        subject: Subject,
        kind: Kind,
        title: str | None,
        tree: str,
        began: int | None = None,
        aim: str | None = None,
    ) -> Checkpoint:
        began = began or subject.now()
        await self._end(subject)
        latest, shelf = self._latest.get(subject.owner), subject.tracker.shelf
        number = latest.number + 1 if latest else 1
        made = Checkpoint(
            number=number,
            kind=kind,
            title=title,
            root=str(shelf.root),
            time=began,
            before=tree,
            aim=aim,
        )
        return await self._save(subject, made)

    async def _end(self, subject: Subject) -> None:
        if (latest := self._latest.get(subject.owner)) and latest.after is None:
            ended = attrs.evolve(latest, after=subject.tracker.tree, ended=subject.now())
            await self._save(subject, ended)

    async def _save(self, subject: Subject, checkpoint: Checkpoint) -> Checkpoint:
        shelf, keeper = subject.tracker.shelf, f"checkpoints-{subject.owner}"
        shelf.keep(keeper, *checkpoint.trees)
        if await self.records.save(subject.owner, checkpoint) and checkpoint.number % 10 == 0:
            left = await self.records.of(subject.owner)
            shelf.keep_only(keeper, *(tree for each in left for tree in each.trees))
        self._latest[subject.owner] = checkpoint
        pane = subject.pane.id if subject.pane else None
        self._context.bus.publish(CheckpointChanged(pane, checkpoint.number))
        return checkpoint

    def _lock(self, owner: str) -> trio.Lock:
        return self._locks.setdefault(owner, trio.Lock())


def title_of(prompt: str) -> str:
    if prompt.startswith("<task-notification>"):
        return "(its background work has finished)"
    start = redact(_WRAPPING.sub("", prompt[:4096], count=1))
    return " ".join(start.replace("</pasted_content>", "").split())[:LONGEST_TITLE]
