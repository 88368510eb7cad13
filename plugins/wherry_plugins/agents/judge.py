"""An agent's state, from its own signals, checked against its screen. A pure function.

The CLI's status records (OSC 7501) are the best evidence, since they come in order with its output.
Hooks have gaps, so their word lasts only a moment unless the screen agrees. `idle` always needs the
input box on screen: what is not recognised is `unknown`.
"""

import re
from collections.abc import Sequence

import attrs

from wherry_plugins.agents.adapter import Rule, Sight
from wherry_plugins.panes.api import State
from wherry_plugins.terminals.api import Status

START_SECONDS = 30.0
"""How long a CLI may take to show anything that is recognised."""
SETTLE_SECONDS = 2.0
"""How long the screen may lag behind a signal, and how long it must be still to count as idle."""
SILENT_SECONDS = 10.0
"""After this, a CLI that should report its status is taken to be a version that does not."""


@attrs.frozen
class Heard:
    """The latest hook event that implied a state."""

    event: str
    state: State
    time: float
    activity: str | None = None


@attrs.frozen
class Evidence:
    screen: str
    title: str
    status: Sequence[Status]
    heard: Heard | None
    opened_at: float
    screen_changed_at: float
    expects_status: bool


@attrs.frozen
class Judgement:
    state: State
    reason: str
    activity: str | None = None
    until: float | None = None
    """When the same evidence would give another answer."""


def sights(rules: Sequence[Rule], screen: str, title: str) -> dict[Sight, Rule]:
    """The first rule of each kind that matches."""
    lines = [line for line in screen.split("\n") if line.strip()]
    found: dict[Sight, Rule] = {}
    for rule in rules:
        text = title if rule.in_title else "\n".join(lines[-(rule.last_lines or len(lines)) :])
        if rule.sight not in found and re.search(rule.pattern, text, re.MULTILINE):
            found[rule.sight] = rule
    return found


def judge(evidence: Evidence, rules: Sequence[Rule], now: float) -> Judgement:
    seen = sights(rules, evidence.screen, evidence.title)
    dialog = seen.get(Sight.DIALOG)
    if dialog and Sight.READY in seen and not dialog.in_title:
        dialog = None
    blocked = next((record for record in evidence.status if record.state == "blocked"), None)
    if blocked:
        return _blocked(blocked, evidence, Sight.READY in seen and not dialog, now)
    if dialog:
        return Judgement(State.NEEDS_YOU, f"the screen shows {dialog.name}", dialog.name)
    own = next((record for record in evidence.status if not record.id), None)
    if own:
        return _by_status(own, evidence, seen, rules, now)
    return _by_hooks_and_screen(evidence, seen, now)


def _blocked(record: Status, evidence: Evidence, at_input_box: bool, now: float) -> Judgement:
    who = f"its child {record.id}" if record.id else "it"
    reason = f"{who} reports that it is blocked on a {record.kind or 'question'}"
    asking = Judgement(State.NEEDS_YOU, reason, record.message or record.title or record.kind)
    if record.id or not at_input_box:
        return asking
    if now < (settled := max(record.since, evidence.screen_changed_at) + SETTLE_SECONDS):
        return attrs.evolve(asking, until=settled)
    return Judgement(State.UNKNOWN, f"{reason}, but the screen shows its input box and no question")


def _by_status(
    own: Status, evidence: Evidence, seen: dict[Sight, Rule], rules: Sequence[Rule], now: float
) -> Judgement:
    heard, reason = evidence.heard, f"it reports the status {own.state}"
    if own.state == "working":
        doing = heard.activity if heard and heard.state is State.WORKING else None
        return Judgement(State.WORKING, reason, doing or own.message or None)
    if own.state == "error":
        # Its own account of the failure beats the screen, which may still show an older one.
        limit = Sight.LIMIT in (sights(rules, own.message, "") if own.message else seen)
        told = heard if heard and heard.state in (State.FAILED, State.LIMITED) else None
        limit = limit or (told is not None and told.state is State.LIMITED)
        why = own.message or (told and told.activity) or ("usage limit" if limit else "error")
        return Judgement(State.LIMITED if limit else State.FAILED, reason, why)
    if own.state not in ("idle", "done"):
        return Judgement(State.UNKNOWN, f"{reason}, which wherry does not know")
    settled = own.since + SETTLE_SECONDS
    if Sight.WORKING in seen and now >= settled:
        return Judgement(
            State.WORKING, f"{reason}, but the screen shows {seen[Sight.WORKING].name}"
        )
    if ready := seen.get(Sight.READY):
        until = settled if Sight.WORKING in seen else None
        return Judgement(State.IDLE, f"{reason}, and the screen shows {ready.name}", None, until)
    if now < settled:
        state = State.WORKING if own.state == "done" else State.STARTING
        state = State.UNKNOWN if now > evidence.opened_at + START_SECONDS else state
        return Judgement(state, f"{reason}, and its input box has yet to appear", None, settled)
    return Judgement(State.UNKNOWN, f"{reason}, but its input box is not on screen")


def _by_hooks_and_screen(evidence: Evidence, seen: dict[Sight, Rule], now: float) -> Judgement:
    heard = evidence.heard
    said = f"its last hook event was {heard.event}" if heard else "it has sent no signal"
    if heard and heard.state is not State.IDLE and now < heard.time + SETTLE_SECONDS:
        return Judgement(heard.state, said, heard.activity, heard.time + SETTLE_SECONDS)
    if working := seen.get(Sight.WORKING):
        doing = heard.activity if heard and heard.state is State.WORKING else None
        return Judgement(State.WORKING, f"the screen shows {working.name}", doing)
    if heard and heard.state in (State.FAILED, State.LIMITED):
        return Judgement(heard.state, said, heard.activity)
    started = evidence.opened_at + START_SECONDS
    unsure = State.STARTING if heard is None and now < started else State.UNKNOWN
    if (ready := seen.get(Sight.READY)) is None:
        until = started if unsure is State.STARTING else None
        return Judgement(unsure, f"{said}, and the screen is not recognised", None, until)
    still = evidence.screen_changed_at + SETTLE_SECONDS
    if now < still:
        return Judgement(unsure, f"{said}, and the screen is changing", None, still)
    silent = evidence.opened_at + SILENT_SECONDS
    if evidence.expects_status and heard is None and now < silent:
        return Judgement(State.STARTING, "it has yet to report a status", None, silent)
    return Judgement(State.IDLE, f"{said}, and the screen is still and shows {ready.name}")
