import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wherry_plugins.terminals.host.sequences import DETACH_KEY, for_viewers, whole_length
from wherry_plugins.terminals.host.signals import MOST_RECORDS, Signals

QUERIES = [
    *(b"\x1b[c", b"\x1b[0c", b"\x1b[>c", b"\x1b[=c", b"\x1b[5n", b"\x1b[6n", b"\x1b[?6n"),
    *(b"\x1b[?u", b"\x1b[>0q", b"\x1b[?2026$p", b"\x1b[4$p", b"\x1b[14t", b"\x1b[?996n"),
    *(b"\x1b]10;?\x07", b"\x1b]11;?\x1b\\", b"\x1b]4;1;?\x07", b"\x1b]52;c;?\x07"),
    *(b"\x1b]7501;?\x07", b"\x1bP$qm\x1b\\", b"\x1bP+q544e\x1b\\", b"\x1b_Gi=1,a=q;AAAA\x1b\\"),
]
OUTPUT = [
    *(
        b"text",
        "日本👩‍👩‍👧".encode(),
        b"\r\n",
        b"\x1b[1;31m",
        b"\x1b[?1049h",
        b"\x1b[>1u",
        b"\x1b[u",
    ),
    *(b"\x1b[5 q", b"\x1b[22;0t", b"\x1b[>4;2m", b"\x1b(B", b"\x1b7", b"\x1b[2S"),
    *(b"\x1b]0;why?\x07", b"\x1b]8;;https://a.example/?\x1b\\", b"\x1b]52;c;aGk=\x07"),
]


@given(
    st.lists(st.sampled_from(QUERIES + OUTPUT), min_size=1), st.lists(st.integers(1, 9), min_size=1)
)
def test_viewers_get_all_but_the_queries_however_reads_split(parts, sizes):
    stream, held, shown, turn = b"".join(parts), b"", [], 0
    while stream:
        size = sizes[(turn := turn + 1) % len(sizes)]
        data, stream = held + stream[:size], stream[size:]
        whole = whole_length(data)
        shown.append(for_viewers(data[:whole]).decode())  # raises if a character was split
        held = data[whole:]
    assert held == b""
    assert "".join(shown).encode() == b"".join(part for part in parts if part in OUTPUT)


def test_a_string_that_never_ends_is_not_held_for_ever():
    data = b"\x1b]0;" + b"x" * 100_000
    assert whole_length(data) == len(data)


@pytest.mark.parametrize("key", [b"\x1c", b"\x1b[92;5u", b"\x1b[92;133:1u", b"\x1b[27;5;92~"])
def test_the_detach_key_is_known_in_each_keyboard_protocol(key):
    assert DETACH_KEY.fullmatch(key)


@pytest.mark.parametrize(
    "key", [b"\\", b"\x1b[92u", b"\x1b[92;3u", b"\x1b[92;5:3u", b"\x1b[192;5u"]
)
def test_keys_like_it_are_not(key):
    assert not DETACH_KEY.search(key)


def test_status_records_are_kept_by_id_and_cleared():
    signals = Signals()
    message = base64.b64encode("approve Bash: ls é".encode())
    assert signals.take_status(b"7501;state=working")
    assert not signals.take_status(b"7501;state=working:msg=!!!")
    assert signals.take_status(b"7501;state=blocked:kind=permission:id=a/b:msg=" + message)
    own, child = signals.facts()["status"]
    assert (own["id"], own["state"]) == ("", "working")
    assert (child["kind"], child["message"]) == ("permission", "approve Bash: ls é")
    signals.take_status(b"7501;state=clear:id=a")
    assert [record["id"] for record in signals.facts()["status"]] == [""]
    signals.take_status(b"7501;state=clear")
    assert signals.facts()["status"] == []


def test_status_records_are_bounded():
    signals = Signals()
    for number in range(1000):
        signals.take_status(b"7501;state=working:id=%d" % number)
    assert len(signals.facts()["status"]) == MOST_RECORDS


def test_an_end_mark_counts_only_after_a_command_began():
    signals = Signals()
    signals.take_command_marks(b"\x1b]133;D;0\x07\x1b]133;A\x07\x1b]133;C\x07")
    assert (signals.facts()["commands"], signals.facts()["command_running"]) == (0, True)
    signals.take_command_marks(b"\x1b]133;D;127\x07\x1b]133;A\x07")
    assert (signals.facts()["commands"], signals.facts()["command_exit"]) == (1, 127)
