"""The policy engine's decision: allow, ask or deny. It is a pure function."""

import enum
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

import attrs

from wherry.core.callers import Caller, Role


class Verdict(enum.StrEnum):
    ALLOW = "allow"
    ASK = "ask"
    DENY = "deny"


class Preset(enum.StrEnum):
    AUTONOMOUS = "autonomous"
    GUARDED = "guarded"
    MANUAL = "manual"


class Reach(enum.StrEnum):
    """How far a target is from the agent that asks."""

    OWN = "own"
    PEER = "peer"
    FOREIGN = "foreign"
    """The person's, or in another scope. No preset or rule allows it without asking."""


Rules = Mapping[str, Verdict]
"""Verdicts by capability. A key may have wildcards, as in `pane.*`, and a subject after a colon."""


@attrs.frozen
class Access:
    """What an agent gets by default: on its own things, and under each preset on the rest."""

    own: Verdict
    autonomous: Verdict
    guarded: Verdict
    manual: Verdict
    fixed: bool = False
    """No rule applies and nothing is logged: for what an agent needs just to take part."""

    @classmethod
    def always(cls, verdict: Verdict) -> "Access":
        return cls(verdict, verdict, verdict, verdict)


UNGOVERNED = attrs.evolve(Access.always(Verdict.ALLOW), fixed=True)

LOOSER = "autonomy.looser"
"""The capability that a `looser` target needs, as well as its operation's."""
LOOSER_ACCESS = Access(Verdict.ASK, Verdict.ALLOW, guarded=Verdict.ASK, manual=Verdict.ASK)


@attrs.frozen
class Limit:
    """At most `most` uses of `counter`: in any `seconds`, or else until they are released."""

    counter: str
    most: int
    seconds: float | None
    refusal: str
    """Says what the limit is, and how to raise it."""


@attrs.frozen
class Target:
    """What an operation acts on."""

    id: str
    """Stable, so that an approval is void if the same words come to mean something else."""
    summary: str
    """The exact action, as the person is asked about it: `close pane api`."""
    reach: Reach = Reach.PEER
    limits: tuple[Limit, ...] = ()
    looser: bool = False
    """It would get something done with looser permissions than the caller's own."""
    also: tuple[str, ...] = ()
    """Capabilities that it leads to the use of. Their rules apply too, but not their defaults."""
    subjects: tuple[str, ...] = ()
    """What a finer rule can name, as `run:pytest*` does. Each of them must pass."""
    holds_back: bool = False
    """An *ask* stores no approval: the handler runs with `call.held`, and waits for the person in
    a way of its own."""
    detail: str = ""
    """What the person must see to judge it, such as a diff, where the summary cannot hold that."""


def decide(
    caller: Caller,
    capability: str,
    access: Access | None,
    reach: Reach,
    *,
    preset: Preset,
    saved: Rules,
    restrictions: Iterable[Rules] = (),
) -> Verdict:
    """The person's `saved` rules replace the default; `restrictions` can only tighten it."""
    if caller.is_person:
        return Verdict.ALLOW
    if caller.role is not Role.AGENT or access is None:
        return Verdict.DENY
    default: Verdict = access.own if reach is Reach.OWN else getattr(access, preset)
    verdicts = _matching(saved, capability) or [default]
    for rules in restrictions:
        verdicts += _matching(rules, capability)
    if reach is Reach.FOREIGN:
        verdicts.append(Verdict.ASK)
    return strictest(verdicts)


def strictest(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=list(Verdict).index)


def _matching(rules: Rules, capability: str) -> list[Verdict]:
    names = {capability, capability.partition(":")[0]}
    return [v for pattern, v in rules.items() if any(fnmatchcase(n, pattern) for n in names)]
