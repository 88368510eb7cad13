import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wherry_plugins.agents.api import Rule, Sight, State
from wherry_plugins.agents.judge import SETTLE_SECONDS, Evidence, Heard, Judgement, judge
from wherry_plugins.claude.plugin import ADAPTER as CLAUDE
from wherry_plugins.codex.plugin import read_hook as read_codex_hook
from wherry_plugins.terminals.api import Status

NOW, FRESH, OLD = 1000.0, 999.5, 900.0
RULES = [
    *(Rule(sight.value, sight, f"<{sight}>") for sight in Sight),
    Rule("title", Sight.DIALOG, "<asks>", in_title=True),
]


def status(state, since=OLD, *, child="", kind=None, message=""):
    return Status(child, state, kind, "", message, since)


def heard(state, time=OLD, activity=None):
    return Heard("Event", State(state), time, activity)


def was(state, activity=None):
    return Judgement(State(state), "", activity)


def case(state, screen, *records, activity=None, **changes):
    evidence = attrs.evolve(Evidence(screen, "", records, None, OLD, OLD, False), **changes)
    return evidence, state, activity


CASES = {
    "idle at its box": case("idle", "<ready>", status("done")),
    "idle without its box": case("unknown", "", status("idle")),
    "the box is on its way": case("working", "", status("done", FRESH), previous=was("working")),
    "an old idle is not kept": case("unknown", "", status("done", FRESH), previous=was("idle")),
    "a spinner lags": case("idle", "<ready> <working>", status("done", FRESH)),
    "a spinner stays": case("working", "<ready> <working>", status("done")),
    "a quoted dialog": case("idle", "<dialog> <menu> <suspended> <ready>", status("done")),
    "a quoted limit": case("idle", "<limit> <error> <ready>", status("done")),
    "an unreported dialog": case("needs_you", "<dialog>", status("idle"), activity="dialog"),
    "a menu at rest": case("needs_you", "<menu>", status("idle"), activity="menu"),
    "a menu at work": case("working", "<menu>", status("working")),
    "a dialog just answered": case("working", "<dialog>", status("working", FRESH)),
    "the title asks": case(
        "needs_you", "<dialog> <ready>", status("working"), title="<asks>", activity="title"
    ),
    "blocked over a draft": case(
        "needs_you", "<ready>", status("blocked", message="which?"), activity="which?"
    ),
    "a blocked child": case("needs_you", "", status("working"), status("blocked", child="a")),
    "a hook says what is asked": case(
        "needs_you",
        "<dialog>",
        status("blocked", kind="permission"),
        heard=heard("needs_you", activity="Bash: make"),
        activity="approve Bash: make",
    ),
    "an approved command runs": case(
        "working", "", status("working"), heard=heard("needs_you", activity="a"), activity="a"
    ),
    "a limit on screen": case("limited", "<limit> <error>", status("error"), activity="limit"),
    "its own words beat an old limit": case(
        "failed", "<limit>", status("error", message="broke"), activity="broke"
    ),
    "the cause is on its way": case("working", "", status("error", FRESH), previous=was("working")),
    "no cause is given": case("failed", "", status("error"), previous=was("working")),
    "the limit has scrolled away": case(
        "limited", "", status("error"), previous=was("limited", "spent"), activity="spent"
    ),
    "an unknown status": case("unknown", "<ready>", status("napping")),
    "suspended": case("unknown", "<suspended>", status("working")),
    "a first prompt is due": case(
        "starting", "<ready>", status("idle", FRESH), may_have_prompt=True
    ),
    "no first prompt came": case("idle", "<ready>", status("idle"), may_have_prompt=True),
    "nothing yet": case("starting", "", opened_at=FRESH),
    "nothing, ever": case("unknown", ""),
    "a box before its first status": case(
        "starting", "<ready>", opened_at=NOW - 5, expects_status=True
    ),
    "a version with no status": case("idle", "<ready>", expects_status=True),
    "a fresh hook": case("needs_you", "<ready>", heard=heard("needs_you", FRESH)),
    "a stale hook": case("idle", "<ready>", heard=heard("needs_you")),
    "a failure lasts": case("failed", "<ready>", heard=heard("failed")),
    "a moving screen": case("unknown", "<ready>", heard=heard("idle"), screen_changed_at=FRESH),
    "it starts only once": case("unknown", "", opened_at=FRESH, previous=was("idle")),
}


@pytest.mark.parametrize(("evidence", "state", "activity"), CASES.values(), ids=CASES)
def test_judgements(evidence, state, activity):
    judgement = judge(evidence, RULES, NOW)
    assert (judgement.state, judgement.activity) == (state, activity)


times = st.sampled_from([OLD, NOW - 29, NOW - 9, NOW - SETTLE_SECONDS, FRESH, NOW])
running = st.sampled_from([state for state in State if state is not State.EXITED])
words = st.sampled_from(["idle", "done", "working", "blocked", "error", "napping"])
evidences = st.builds(
    Evidence,
    screen=st.sets(st.sampled_from(Sight)).map(lambda s: " ".join(f"<{x}>" for x in sorted(s))),
    title=st.sampled_from(["", "", "<asks>"]),
    status=st.lists(
        st.builds(status, words, times, child=st.sampled_from(["", "a"])),
        unique_by=lambda record: record.id,
    ),
    heard=st.none() | st.builds(heard, running, times),
    opened_at=times,
    screen_changed_at=times,
    expects_status=st.booleans(),
    may_have_prompt=st.booleans(),
    previous=st.none() | st.builds(was, running),
)


@given(evidences)
def test_idle_needs_the_input_box_and_no_sign_of_anything_else(evidence):
    if judge(evidence, RULES, NOW).state is State.IDLE:
        assert "<ready>" in evidence.screen
        assert not evidence.title
        assert all(each.state in ("idle", "done") for each in evidence.status if not each.id)


@given(evidences, st.sampled_from(["", "child"]))
def test_any_blocked_record_needs_the_person(evidence, child):
    blocked = attrs.evolve(evidence, status=[*evidence.status, status("blocked", child=child)])
    judgement = judge(blocked, RULES, NOW)
    assert judgement.state is State.NEEDS_YOU or judgement.suspended


@given(evidences)
def test_quoting_above_the_input_box_changes_nothing_unless_it_has_failed(evidence):
    records = [each for each in evidence.status if each.state != "error"]
    plain = attrs.evolve(evidence, screen="<ready>", status=records)
    quoting = attrs.evolve(plain, screen="<dialog> <menu> <limit> <error> <suspended>\n<ready>")
    assert judge(quoting, RULES, NOW) == judge(plain, RULES, NOW)


@given(evidences, st.sampled_from([0.1, 1, 3, 20, 100]))
def test_a_judgement_holds_until_it_says_and_then_settles(evidence, later):
    judgement = judge(evidence, RULES, NOW)
    if judgement.until is None or NOW + later < judgement.until:
        assert judge(evidence, RULES, NOW + later).state is judgement.state
    assert judgement.until is None or judgement.until > NOW
    assert judge(evidence, RULES, NOW + 60).until is None


keys = st.sampled_from(
    [
        "hook_event_name",
        "session_id",
        "model",
        "to_model",
        "tool_name",
        "tool_input",
        "command",
        "questions",
        "title",
        "cwd",
        "error",
        "last_assistant_message",
        "agent_id",
    ]
)
texts = st.sampled_from(["", "StopFailure", "PostModelSwitch", "apply_patch", "request_user_input"])
values = st.recursive(
    st.none() | st.integers() | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=4,
)


@pytest.mark.parametrize("read", [CLAUDE.read_hook, read_codex_hook], ids=["claude", "codex"])
@given(event=st.dictionaries(keys, values))
def test_an_event_of_any_shape_gives_only_text(read, event):
    assert all(isinstance(value, str | None) for value in attrs.astuple(read(event)))
