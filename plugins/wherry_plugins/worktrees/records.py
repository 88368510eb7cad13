"""What is told and stored about each worktree."""

import enum
import json
from pathlib import Path

import attrs

from wherry.api import Store, decode, encode

SCHEMA = """
CREATE TABLE worktrees (
    name TEXT PRIMARY KEY, holder TEXT UNIQUE, record TEXT NOT NULL, baseline TEXT
)"""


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


class State(enum.StrEnum):
    CREATING = "creating"
    HELD = "held"
    KEPT = "kept"


@attrs.frozen(kw_only=True)
class Record:
    name: str
    kind: str = "fleet"
    state: State
    holder: str | None
    reason: str | None = None
    """Why it was kept."""
    project: Path
    source: Path
    """The checkout that it was copied from."""
    root: Path
    """The repository's main checkout, where git can run whatever becomes of `dir`."""
    common_dir: Path
    dir: Path
    branch: str
    commit: str
    """Where the branch began."""

    @property
    def branch_ref(self) -> str:
        return f"refs/heads/{self.branch}"

    @property
    def baseline_ref(self) -> str:
        return f"refs/wherry/baseline/{self.name}"

    @property
    def git_dir(self) -> Path:
        return self.common_dir / "worktrees" / self.dir.name

    @property
    def trash(self) -> Path:
        """Renaming `dir` to this is the one step that removes it. The rest can be done again."""
        return self.dir.with_name(f"{self.dir.name}.removed")


@attrs.frozen(kw_only=True)
class Baseline:
    """A repository as it was handed over: the worktree itself, or one nested in it."""

    source: Path
    commit: str | None
    """A nested repository may have none."""
    snapshot: str
    """A commit on top of that, with the files as they were copied."""
    is_dirty: bool
    algorithm: str
    """The hash that the repository names its objects by."""
    files: dict[str, str]
    """Fingerprints by path."""
    git_files: dict[str, str]
    """Those of its own git directory."""
    index: str
    """A digest of what is staged."""
    nested: "dict[str, Baseline]"


attrs.resolve_types(Baseline)


class Records:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def all(self) -> list[Record]:
        rows = await self._store.execute("SELECT record FROM worktrees ORDER BY rowid")
        return [decode(json.loads(text), Record, "a stored worktree") for (text,) in rows]

    async def held_by(self, holder: str) -> Record | None:
        return next((each for each in await self.all() if each.holder == holder), None)

    async def add(self, record: Record) -> None:
        sql = "INSERT INTO worktrees (holder, record, name) VALUES (?, ?, ?)"
        await self._store.execute(sql, *_row(record))

    async def update(self, record: Record, baseline: Baseline | None = None) -> None:
        """A baseline that is stored is never replaced."""
        sql = (
            "UPDATE worktrees SET baseline = coalesce(baseline, ?), holder = ?, record = ?"
            " WHERE name = ?"
        )
        await self._store.transact(
            lambda db: db.execute(sql, (baseline and json.dumps(encode(baseline)), *_row(record)))
        )

    async def baseline(self, record: Record) -> Baseline:
        sql = "SELECT baseline FROM worktrees WHERE name = ?"
        return await self._store.transact(
            lambda db: decode(
                json.loads(db.execute(sql, [record.name]).fetchone()[0]), Baseline, "its baseline"
            )
        )

    async def delete(self, record: Record) -> None:
        await self._store.execute("DELETE FROM worktrees WHERE name = ?", record.name)


def _row(record: Record) -> tuple[str | None, str, str]:
    return record.holder, json.dumps(encode(record)), record.name
