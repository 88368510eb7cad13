"""An agent's state, from its own signals, checked against its screen. A pure function.

The CLI's status records (OSC 7501) are the best evidence, since they come in order with its output.
Hooks have gaps, so their word lasts only a moment unless the screen agrees. `idle` always needs the
input box on screen: what is not recognised is `unknown`.
"""

from collections.abc import Mapping, Sequence

import attrs

from wherry_plugins.agents.screens import Rule, Seen, Sight, sights
from wherry_plugins.panes.api import State
from wherry_plugins.terminals.api import Status

START_SECONDS = 30.0
"""How long a CLI may take to show anything that is recognised."""
SETTLE_SECONDS = 2.0
"""How long the screen may lag behind a signal, and how long it must be still to count as idle."""
SILENT_SECONDS = 10.0
"""After this, a CLI that should report its status is taken to be a version that does not."""
LINGER_SECONDS = 1.0
"""How long a state outlasts its signs. Less than a turn waits before it presses Enter again."""

_STOPPED = (State.FAILED, State.LIMITED)


@attrs.frozen
class Heard:
    """The latest hook event that implied a state."""

    event: str
    state: State
    time: float
    activity: str | None = None

    @property
    def lapses(self) -> float:
        return self.time + SETTLE_SECONDS


@attrs.frozen
class Judgement:
    state: State
    reason: str
    activity: str | None = None
    until: float | None = None
    """When the same evidence may give another answer."""
    suspended: bool = False


@attrs.frozen
class Evidence:
    screen: str
    title: str
    status: Sequence[Status]
    heard: Heard | None
    opened_at: float
    screen_changed_at: float
    expects_status: bool
    previous: Judgement | None = None
    """It stands while the screen catches up with a signal, so that the card does not flicker."""
    takes_pastes: bool = True
    may_have_prompt: bool = False
    """Its arguments may hold a first prompt, before which a CLI reports `idle` for a moment."""

    def told(self, *states: State) -> str | None:
        """The activity in the latest hook event, if that implied one of `states`."""
        return self.heard.activity if self.heard and self.heard.state in states else None


def judge(evidence: Evidence, rules: Sequence[Rule], now: float) -> Judgement:
    seen = sights(rules, evidence.screen, evidence.title)
    if Sight.SUSPENDED in seen:
        return Judgement(State.UNKNOWN, "it suspended itself, and is being resumed", suspended=True)
    # Whatever the screen shows: Claude Code keeps its input box up while that holds a draft.
    if blocked := next((each for each in evidence.status if each.state == "blocked"), None):
        return _blocked(blocked, evidence, seen)
    own = next((record for record in evidence.status if not record.id), None)
    if own and own.state == "working":
        stopped = evidence.heard is not None and evidence.heard.state is State.IDLE
        at_rest = stopped and Sight.READY in seen and Sight.WORKING not in seen
        if at_rest and Sight.BACKGROUND in sights(rules, own.message, ""):
            return Judgement(State.IDLE, "its turn has ended, and only shells run", own.message)
        return _working(own, evidence, seen, now)
    if own is None and (limit := seen.get(Sight.LIMIT)) and limit.sure:
        return Judgement(State.LIMITED, f"the screen shows {limit.name}", limit.detail)
    if asking := _asking(evidence, seen):
        return asking
    if own is None:
        return _by_hooks_and_screen(evidence, seen, now)
    if own.state == "error":
        # Its own account of the failure beats the screen, which may still show an older one.
        return _failed(own, evidence, sights(rules, own.message, "") if own.message else seen, now)
    if own.state in ("idle", "done"):
        return _resting(own, evidence, seen, now)
    return Judgement(State.UNKNOWN, f"it reports the status {own.state}, which is not known")


def _blocked(record: Status, evidence: Evidence, seen: Mapping[Sight, Seen]) -> Judgement:
    who = f"its child {record.id}" if record.id else "it"
    reason = f"{who} reports that it is blocked on a {record.kind or 'question'}"
    told = evidence.told(State.NEEDS_YOU)
    if told and record.kind == "permission":
        told = f"approve {told}"
    shown = seen[Sight.DIALOG].detail if Sight.DIALOG in seen else None
    return Judgement(State.NEEDS_YOU, reason, record.message or told or shown or record.kind)


def _asking(evidence: Evidence, seen: Mapping[Sight, Seen]) -> Judgement | None:
    if dialog := seen.get(Sight.DIALOG):
        told = evidence.told(State.NEEDS_YOU)
        asked = f"approve {told}" if told and dialog.answerable else told or dialog.detail
        return Judgement(State.NEEDS_YOU, f"the screen shows {dialog.name}", asked)
    if (menu := seen.get(Sight.MENU)) and Sight.WORKING not in seen:
        return Judgement(State.NEEDS_YOU, f"the screen shows {menu.name}", menu.detail)
    return None


def _working(own: Status, evidence: Evidence, seen: Mapping[Sight, Seen], now: float) -> Judgement:
    until = None
    if Sight.DIALOG in seen and (asking := _asking(evidence, seen)):
        until = own.since + SETTLE_SECONDS  # it may be the one that has just been answered
        if now >= until:
            return asking
    doing = evidence.told(State.WORKING, State.NEEDS_YOU) or own.message or None
    return Judgement(State.WORKING, "it reports the status working", doing, until)


def _failed(own: Status, evidence: Evidence, seen: Mapping[Sight, Seen], now: float) -> Judgement:
    reason, heard, previous = "it reports the status error", evidence.heard, evidence.previous
    shown = seen.get(Sight.LIMIT) or seen.get(Sight.ERROR)
    why = own.message or evidence.told(*_STOPPED) or (shown.detail if shown else None)
    if Sight.LIMIT in seen or (heard and heard.state is State.LIMITED):
        return Judgement(State.LIMITED, f"{reason}, for a usage limit", why)
    if why is None and previous and previous.state in _STOPPED:  # it has scrolled out of view
        return Judgement(previous.state, reason, previous.activity)
    if why is None and now < own.since + SETTLE_SECONDS:
        return _for_now(f"{reason}, and has yet to say why", own, evidence, now)
    return Judgement(State.FAILED, reason, why)


def _resting(own: Status, evidence: Evidence, seen: Mapping[Sight, Seen], now: float) -> Judgement:
    reason, settled = f"it reports the status {own.state}", own.since + SETTLE_SECONDS
    if (working := seen.get(Sight.WORKING)) and now >= settled:
        return Judgement(State.WORKING, f"{reason}, but the screen shows {working.name}")
    if evidence.may_have_prompt and own.state == "idle" and now < settled:
        return Judgement(State.STARTING, f"{reason}, but a first prompt may follow", None, settled)
    if ready := seen.get(Sight.READY):
        until = settled if working else None
        return Judgement(State.IDLE, f"{reason}, and the screen shows {ready.name}", None, until)
    if now < settled:
        return _for_now(f"{reason}, and its input box has yet to appear", own, evidence, now)
    return Judgement(State.UNKNOWN, f"{reason}, but its input box is not on screen")


def _for_now(reason: str, own: Status, evidence: Evidence, now: float) -> Judgement:
    previous, until = evidence.previous, own.since + SETTLE_SECONDS
    if previous and previous.state is not State.IDLE:
        return Judgement(previous.state, reason, previous.activity, until)
    fresh = previous is None and now < evidence.opened_at + START_SECONDS
    return Judgement(State.STARTING if fresh else State.UNKNOWN, reason, None, until)


def _by_hooks_and_screen(evidence: Evidence, seen: Mapping[Sight, Seen], now: float) -> Judgement:
    heard, ready = evidence.heard, seen.get(Sight.READY)
    said = f"its last hook event was {heard.event}" if heard else "it has sent no signal"
    if heard and heard.state is State.LIMITED:  # some CLIs look busy while they wait it out
        return Judgement(heard.state, said, heard.activity)
    answered = heard and heard.state is State.NEEDS_YOU and ready and ready.sure
    if heard and heard.state is not State.IDLE and not answered and now < heard.lapses:
        return Judgement(heard.state, said, heard.activity, heard.lapses)
    if working := seen.get(Sight.WORKING):
        doing = evidence.told(State.WORKING, State.NEEDS_YOU)
        return Judgement(State.WORKING, f"the screen shows {working.name}", doing)
    if heard and heard.state in _STOPPED:
        return Judgement(heard.state, said, heard.activity)
    if (error := seen.get(Sight.ERROR)) and error.sure:
        return Judgement(State.FAILED, f"the screen shows {error.name}", error.detail)
    return _by_its_box(evidence, ready, said, now)


def _by_its_box(evidence: Evidence, ready: Seen | None, said: str, now: float) -> Judgement:
    heard, previous = evidence.heard, evidence.previous
    was = previous.state if previous else State.STARTING
    started = evidence.opened_at + START_SECONDS
    has_run = heard or was in (State.IDLE, State.WORKING, State.UNKNOWN, *_STOPPED)
    unsure = State.UNKNOWN if has_run or now >= started else State.STARTING
    until = started if unsure is State.STARTING else None
    if ready is None:
        return Judgement(unsure, f"{said}, and the screen is not recognised", None, until)
    reason = f"{said}, and the screen shows {ready.name}"
    if ready.ambiguous and not evidence.takes_pastes:
        return Judgement(State.WORKING, f"{reason}, but it has stopped reading keys")
    if ready.sure and was not in (State.STARTING, State.UNKNOWN):
        ended = was is State.IDLE or (heard and heard.state is State.IDLE and now < heard.lapses)
        held = None if ended else _linger(previous, f"{reason}, but only just", now)
        return held or Judgement(State.IDLE, reason)
    still = evidence.screen_changed_at + SETTLE_SECONDS
    if now < still:
        return Judgement(unsure, f"{said}, and the screen is changing", None, still)
    silent = evidence.opened_at + SILENT_SECONDS
    if evidence.expects_status and heard is None and now < silent:
        return Judgement(unsure, "it has yet to report a status", None, silent)
    return Judgement(State.IDLE, f"{said}, and the screen is still and shows {ready.name}")


def _linger(previous: Judgement | None, reason: str, now: float) -> Judgement | None:
    """The previous state, for a moment from when `reason` was first given."""
    if previous is None:
        return None
    until = previous.until if previous.reason == reason else now + LINGER_SECONDS
    return attrs.evolve(previous, reason=reason, until=until) if until and now < until else None
