"""Finds the caller's checkout, and the indexer of its project."""

import hashlib
import shutil
import time
from pathlib import Path

from wherry.api import Call, Context, Refused
from wherry_plugins.code.indexer import Indexer
from wherry_plugins.projects.api import Place, Projects

UNUSED_SECONDS = 30 * 86400


class Indexers:
    def __init__(self, context: Context) -> None:
        self._context, self._folder = context, context.folder()
        self._by_root: dict[Path, Indexer] = {}

    async def enter(self, call: Call, added: Path | None = None) -> tuple[Place, Indexer]:
        """Raises `Refused` in an untrusted project, and to another project's agent unless
        it was given the folder `added`."""
        place = await self._context.get(Projects).enter(call, str(added or "."))
        root, scope = place.project.root, call.caller.scope
        if not (call.caller.is_person or added) and str(root) != scope:
            if not scope or place.project.git_dir or not root.is_relative_to(scope):
                raise Refused(f"{root} is not your project. Search from your own checkout.")
            root = Path(scope)  # without git, nothing else marks the top
            place = Place(place.project, root, place.folder)
        if (indexer := self._by_root.get(root)) is None:
            folder = self._folder / f"index-{hashlib.sha256(bytes(root)).hexdigest()[:16]}"
            indexer = self._by_root[root] = Indexer(self._context, root, folder)
            self._context.nursery.start_soon(indexer.run)
        return place, indexer

    def sweep(self) -> None:
        """Delete the indexes that have not been opened for a month. It blocks."""
        for folder in self._folder.glob("index-*"):
            if folder.stat().st_mtime < time.time() - UNUSED_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
