"""`wherry agent`, and the operation that hooks call."""

import time
from pathlib import Path

import attrs

from wherry.api import Access, Call, Nothing, Verdict, operation, table
from wherry_plugins.agents.finding import Finder
from wherry_plugins.agents.judge import Heard
from wherry_plugins.agents.screens import sights
from wherry_plugins.agents.service import Agents
from wherry_plugins.agents.versions import versions_of
from wherry_plugins.panes.api import OnePane, Panes, State, the_pane
from wherry_plugins.terminals.api import Status


@attrs.frozen
class Listed:
    name: str
    title: str
    installed: bool
    path: Path | None
    install: str
    looked: tuple[str, ...]
    version: str | None
    latest: str | None
    outdated: bool | None
    checking: bool
    """A version is being found out in the background."""
    terminal: bool
    chat: bool
    """The kinds of pane that it runs in."""


def _show_list(agents: list[Listed]) -> str:
    def version(agent: Listed) -> str | None:
        if agent.outdated:
            return f"{agent.version} ({agent.latest} is out)"
        return agent.version or ("checking" if agent.checking else None)

    rows = [
        (each.name, each.title, version(each), each.path or f"not found: {each.install}")
        for each in agents
    ]
    return table(("NAME", "AGENT", "VERSION", "PROGRAM"), rows)


@operation("agent.list", access=Access.always(Verdict.ALLOW), show=_show_list, reads=True)
async def list_agents(call: Call, request: Nothing) -> list[Listed]:
    """List the agent CLIs that wherry knows: where each is, and whether a newer one is out."""
    # An agent's variables must not choose which shell the engine runs.
    finder = Finder(call.context.settings, call.origin.env if call.caller.is_person else None)
    listed = []
    for each in call.context.get(Agents).adapters().values():
        found = await finder.find(each)
        known, checking = await versions_of(call, each, found)
        listed.append(
            Listed(
                name=each.name,
                title=each.title,
                installed=bool(found.program),
                path=found.program,
                install=each.install,
                looked=found.looked,
                version=known.installed,
                latest=known.latest,
                outdated=known.is_behind,
                checking=checking,
                terminal=not (each.chat and each.chat.is_only),
                chat=each.chat is not None,
            )
        )
    return listed


@attrs.frozen
class Explanation:
    name: str
    state: State
    reason: str
    pid: int | None = None
    title: str = ""
    status: tuple[Status, ...] = ()
    hook: Heard | None = None
    screen: dict[str, str] = attrs.Factory(dict)
    """The rule that matched, for each kind."""


def _show_explanation(why: Explanation) -> str:
    def ago(when: float) -> str:
        return f"{time.time() - when:.0f} s ago"

    rows = [("process", f"running, pid {why.pid}"), ("title", why.title or None)]
    for each in why.status:
        words = filter(None, (each.id, each.state, each.kind, each.message, ago(each.since)))
        rows.append(("status", ", ".join(words)))
    rows.append(("last hook", f"{why.hook.event}, {ago(why.hook.time)}" if why.hook else None))
    rows += [("screen", f"{kind}: {rule}") for kind, rule in why.screen.items()] or [
        ("screen", "no rule matches. The setting agents.rules adds your own.")
    ]
    verdict = f"{why.name} is {why.state}: {why.reason}."
    return f"{verdict}\n\n{table((), rows)}" if why.pid else verdict


@operation(
    "pane.explain",
    access=Access.always(Verdict.ALLOW),
    capability="pane.show",
    target=the_pane("look at"),
    show=_show_explanation,
    reads=True,
)
async def explain(call: Call, request: OnePane) -> Explanation:
    """Say why a pane is in its state."""
    panes, agents = call.context.get(Panes), call.context.get(Agents)
    pane = panes.judged(call)
    card, judgement = panes.refresh(pane), agents.judgement(pane)
    adapter = agents.adapter_of(pane)
    evidence = adapter and agents.evidence(pane, adapter)
    if not (adapter and evidence and judgement):
        reasons = {
            State.STARTING: "it has shown nothing yet",
            State.IDLE: "the shell itself is in the foreground",
            State.WORKING: f"{card.activity or 'a program'} is in the foreground",
            State.NEEDS_YOU: "its program reports that it is blocked",
            State.UNKNOWN: f"the adapter for {pane.agent} is not running",
        }
        return Explanation(pane.name, card.state, reasons.get(card.state, card.activity or ""))
    seen = sights(agents.rules(adapter), evidence.screen, evidence.title)
    return Explanation(
        name=pane.name,
        state=judgement.state,
        reason=judgement.reason,
        pid=card.pid,
        title=evidence.title,
        status=tuple(evidence.status),
        hook=evidence.heard,
        screen={sight.value: each.name for sight, each in seen.items()},
    )


OPERATIONS = (list_agents, explain)
