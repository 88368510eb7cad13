import pytest
from hypothesis import given
from hypothesis import strategies as st

from wherry.api import PERSON, Access, Caller, Preset, Reach, Role, Verdict
from wherry.core.callers import STRANGER
from wherry.core.policy import decide

ALLOW, ASK, DENY = Verdict
AGENT = Caller(Role.AGENT, "p1")
CLOSE = Access(own=ALLOW, autonomous=ALLOW, guarded=ASK, manual=DENY)


@pytest.mark.parametrize(
    ("reach", "preset", "saved", "project", "verdict"),
    [
        ("peer", "autonomous", {}, {}, ALLOW),
        ("peer", "guarded", {}, {}, ASK),
        ("peer", "manual", {}, {}, DENY),
        ("own", "manual", {}, {}, ALLOW),
        ("foreign", "autonomous", {}, {}, ASK),
        ("foreign", "autonomous", {"pane.close": ALLOW}, {}, ASK),
        ("peer", "guarded", {"pane.close": ALLOW}, {}, ALLOW),
        ("peer", "autonomous", {"pane.close": ALLOW, "pane.*": DENY}, {}, DENY),
        ("peer", "autonomous", {"pane.open": DENY}, {}, ALLOW),
        ("peer", "guarded", {}, {"*": ALLOW}, ASK),
        ("own", "autonomous", {"pane.close": ALLOW}, {"pane.close": ASK}, ASK),
    ],
)
def test_verdicts(reach, preset, saved, project, verdict):
    got = decide(
        AGENT,
        "pane.close",
        CLOSE,
        Reach(reach),
        preset=Preset(preset),
        saved=saved,
        restrictions=[project],
    )
    assert got is verdict


verdicts = st.sampled_from(Verdict)
rules = st.dictionaries(st.sampled_from(["*", "pane.*", "pane.close", "note.add"]), verdicts)
situations = st.fixed_dictionaries(
    {"reach": st.sampled_from(Reach), "preset": st.sampled_from(Preset), "saved": rules}
)
accesses = st.builds(Access, verdicts, verdicts, verdicts, verdicts)


@given(accesses, situations, rules)
def test_a_project_can_only_tighten(access, situation, project):
    without = decide(AGENT, "pane.close", access, **situation)
    tightened = decide(AGENT, "pane.close", access, **situation, restrictions=[project])
    assert list(Verdict).index(tightened) >= list(Verdict).index(without)


@given(accesses, situations)
def test_no_rule_stops_the_person_admits_a_stranger_or_opens_an_undeclared_operation(
    access, situation
):
    assert decide(PERSON, "pane.close", None, **situation) is ALLOW
    assert decide(STRANGER, "pane.close", access, **situation) is DENY
    assert decide(AGENT, "pane.close", None, **situation) is DENY
