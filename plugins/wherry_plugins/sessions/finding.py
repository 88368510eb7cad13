"""A project's saved conversations, in every account and worktree, and which of them are live."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import attrs
import trio

from wherry.api import BadInput, Call, Refused
from wherry_plugins.accounts.api import Account, Accounts
from wherry_plugins.agents.api import Agents
from wherry_plugins.panes.api import Pane, Panes, State
from wherry_plugins.projects.api import Projects
from wherry_plugins.sessions.catalogue import Catalogue
from wherry_plugins.sessions.records import Transcripts


@attrs.frozen
class Session:
    id: str
    agent: str
    account: str
    title: str
    updated: float
    dir: Path
    branch: str | None
    tokens: int
    cost: float | None
    """In US dollars."""
    live: bool
    pane: str | None
    """The name of the pane that it is live in."""
    pid: int | None
    transcript: Path


async def saved(call: Call) -> list[Session]:
    """Those of the caller's project, newest first."""
    catalogue = call.context.get(Catalogue)
    root = (await call.context.get(Projects).locate(call)).project.root
    sessions: dict[str, Session] = {}
    panes, seen = await live_panes(call), set()
    for source, account in await _accounts(call):
        files = await trio.to_thread.run_sync(list, source.find(account.dir))
        seen.update(files)
        starts = await catalogue.summaries(source, files, whole=False)
        ours = await _within(call, root, {each.folder for each in starts.values() if each.folder})
        files = [file for file, start in starts.items() if start.folder in ours]
        running = await trio.to_thread.run_sync(source.running, account.dir) if files else {}
        for file, summary in (await catalogue.summaries(source, files)).items():
            name = source.id_of(file)
            if not (summary.title and summary.folder):
                continue
            pane, (tokens, cost) = panes.get(name), catalogue.spent(name, summary)
            session = Session(
                id=name,
                agent=source.agent,
                account=account.name,
                title=summary.title,
                updated=summary.updated,
                dir=Path(summary.folder),
                branch=summary.branch,
                tokens=tokens,
                cost=cost,
                live=bool(pane) or name in running,
                pane=pane.name if pane else None,
                pid=running.get(name),
                transcript=file,
            )
            # The same conversation is in two accounts when one folder began as a copy.
            rivals = filter(None, [sessions.get(name), session])
            sessions[name] = max(rivals, key=lambda each: (each.live, each.updated))
    await catalogue.forget_deleted(seen)
    return sorted(sessions.values(), key=lambda each: -each.updated)


async def named(call: Call, prefix: str) -> Session:
    word = prefix.strip().lower()
    matches = [each for each in await saved(call) if word and each.id.lower().startswith(word)]
    if not matches:
        raise BadInput(
            f"this project has no conversation {prefix}. `wherry session list` shows them."
        )
    if len(matches) > 1:
        some = "".join(f"\n  {each.id}  {each.title}" for each in matches[:10])
        raise BadInput(
            f"{len(matches)} conversations start with {prefix}. Give more of the id:{some}"
        )
    return matches[0]


async def live_panes(call: Call) -> dict[str, Pane]:
    """By each one's latest conversation."""
    panes, agents, found = call.context.get(Panes), call.context.get(Agents), {}
    for pane in panes:
        if pane.agent in agents.adapters() and panes.refresh(pane).state is not State.EXITED:
            found[(await agents.known(pane)).conversation or ""] = pane
    return found


async def refuse_if_live(call: Call, conversation: str) -> None:
    """Two processes on one conversation would each miss the other's turns."""
    if pane := (await live_panes(call)).get(conversation):
        raise Refused(
            f"that conversation is live in pane {pane.name}."
            f" `wherry pane attach {pane.id}` shows it.",
            pane=pane.id,
        )
    for source, account in await _accounts(call):
        if pid := (await trio.to_thread.run_sync(source.running, account.dir)).get(conversation):
            raise Refused(
                f"that conversation is live outside wherry, in process {pid}. End that first."
            )


async def _accounts(call: Call) -> list[tuple[Transcripts, Account]]:
    accounts, sources = call.context.get(Accounts), call.context.get(Catalogue).sources()
    return [
        (sources[agent], account)
        for agent, kind in accounts.kinds().items()
        if agent in sources
        for account in await accounts.of(kind, call.origin.env)
    ]


async def _within(call: Call, root: Path, folders: Collection[str]) -> set[str]:
    """Those that are the project's, or were when they were last seen."""
    store, projects = call.context.store, call.context.get(Projects)
    rows = await store.execute("SELECT folder FROM folders WHERE project = ?", os.fsencode(root))
    remembered = {os.fsdecode(folder) for (folder,) in rows}
    ours = set()
    for folder in folders:
        try:
            if (await projects.locate(call, folder)).project.root == root:
                ours.add(folder)
        except (BadInput, Refused):  # it is gone, or is one that this caller is pinned away from
            if folder in remembered or Path(folder).is_relative_to(root):
                ours.add(folder)
    for folder in ours - remembered:
        with suppress(UnicodeError):
            row = (os.fsencode(folder), os.fsencode(root))
            await store.execute("INSERT OR REPLACE INTO folders VALUES (?, ?)", *row)
    return ours
