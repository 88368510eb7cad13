"""Giving each pane its conversation back after a reboot."""

from typing import Annotated

import attrs
import trio

from wherry.api import Arg, Call, Nothing, Offer, Refused, WherryError, operation, table
from wherry_plugins.agents.api import Agents, Known
from wherry_plugins.panes.api import Card, Open, Pane, Panes, Resume, State, like, start_pane
from wherry_plugins.projects.api import Projects
from wherry_plugins.sessions.finding import live_panes, refuse_if_live

_LONGEST_STEM = 40


@attrs.frozen
class Resuming:
    lock: trio.Lock = attrs.Factory(trio.Lock)
    """Held from seeing that a conversation is not live until its pane has started."""


@attrs.frozen
class Restore:
    dismiss: Annotated[bool, Arg("restore none, and offer them no more")] = False
    size: Annotated[str, Arg("until someone attaches (default 120x40)", "COLSxROWS")] = "120x40"


@attrs.frozen
class Outcome:
    name: str
    conversation: str
    pane: Card | None = None
    """The one that has taken its place."""
    problem: str | None = None


def _show(outcomes: list[Outcome]) -> str:
    def words(each: Outcome) -> str:
        if each.pane:
            return f"restored in {each.pane.dir}"
        later = f"dismissed. `wherry session resume {each.conversation}` still brings it back."
        return f"not restored: {each.problem}" if each.problem else later

    return table((), [(each.name, words(each)) for each in outcomes]) or "Nothing to restore."


@operation("session.restore", show=_show, passed=lambda done: not any(one.problem for one in done))
async def restore(call: Call, request: Restore) -> list[Outcome]:
    """After a reboot, start each of this project's agents again on its own conversation.

    Each keeps its folder, name, profile, account and model. No worktree is removed.
    """
    outcomes = []
    async with call.context.get(Resuming).lock:
        for pane, known in await _lost(call, again=True):
            outcome = Outcome(pane.name, known.conversation or "")
            try:
                if request.dismiss:
                    await call.context.store.execute(
                        "INSERT OR REPLACE INTO offers VALUES (?, 1)", pane.id
                    )
                else:
                    outcome = attrs.evolve(outcome, pane=await _replace(call, pane, known, request))
            except WherryError as error:
                outcome = attrs.evolve(outcome, problem=str(error))
            outcomes.append(outcome)
    return outcomes


@operation("session.offer", surfaces=())
async def offer(call: Call, request: Nothing) -> None:
    """For frontends: refuses with an offer to restore, the first time that there is any to."""
    lost = [pane for pane, _ in await _lost(call, again=False)]
    for pane in lost:
        await call.context.store.execute("INSERT OR IGNORE INTO offers VALUES (?, 0)", pane.id)
    if names := ", ".join(pane.name for pane in lost):
        question = f"These agents ended with their terminals, as in a reboot: {names}."
        raise Refused(
            f"`wherry session restore` brings back {names}.",
            offer=Offer(question, "Give each its conversation back?", True, "session.restore", {}),
        )


async def _lost(call: Call, *, again: bool) -> list[tuple[Pane, Known]]:
    """The project's agents that have no terminal, and a conversation to go back to."""
    context = call.context
    panes, agents = context.get(Panes), context.get(Agents)
    root = (await context.get(Projects).locate(call)).project.root
    rows = await context.store.execute("SELECT pane FROM offers WHERE dismissed OR NOT ?", again)
    settled, live, lost = {name for (name,) in rows}, await live_panes(call), []
    for pane in panes:
        adapter = agents.adapters().get(pane.agent or "")
        if not (adapter and adapter.resumes) or pane.headless or pane.project != root:
            continue
        card, known = panes.refresh(pane), await agents.known(pane)
        is_gone = card.state is State.EXITED and card.pid is None and pane.id not in settled
        is_saved = known.transcript is None or await trio.Path(known.transcript).exists()
        if is_gone and is_saved and known.conversation and known.conversation not in live:
            lost.append((pane, known))
    return lost


async def _replace(call: Call, old: Pane, known: Known, request: Restore) -> Card:
    """The old pane stays until the new one runs, so that a failure loses nothing."""
    panes, conversation = call.context.get(Panes), known.conversation or ""
    await refuse_if_live(call, conversation)
    opening = Open(
        agent=old.agent,
        dir=str(old.dir),
        worktree=False,
        name=old.name,
        model=known.model,
        profile=old.profile,
        account=known.signed_in,
        chat=known.is_chat,
        size=request.size,
    )
    await panes.save(attrs.evolve(old, name=f"{old.name[:_LONGEST_STEM]}-was-{old.id}"))
    try:
        card = await start_pane(
            call,
            like(old, opening, by_person=True),
            resume=Resume(conversation, known.transcript),
            port=old.port,
        )
    except BaseException:
        with trio.CancelScope(shield=True):
            await panes.save(old)
        raise
    await panes.close(old)  # its worktree goes to the new pane
    return card
