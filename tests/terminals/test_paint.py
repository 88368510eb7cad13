"""A repaint from state must leave another terminal just as the program's own bytes did."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from wherry_plugins.terminals.host.ghostty.screen import GhosttyScreen
from wherry_plugins.terminals.host.screen import Deaf
from wherry_plugins.terminals.protocol import LEAVE
from wherry_plugins.testkit.screen import new_screen, read_cells

COLS, ROWS = 12, 5
MODES = (1, 6, 7, 25, 66, 1000, 1002, 1003, 1004, 1006, 1049, 2004)


def restored(screen, size=(COLS, ROWS)):
    copy = new_screen(size)
    if alternate := screen.is_alternate():
        copy.feed(screen.paint_primary(*size, history=True) + b"\x1b[?1049h")
    copy.feed(screen.paint(*size, history=not alternate) + screen.modes())
    return copy


def visible(cell):
    marked = cell.text != " " or cell.inverse or cell.underline or cell.strikethrough
    return cell if marked else cell.bg


def looks(terminal):
    modes = {number: terminal.mode(number) for number in MODES}
    cells = [[visible(cell) for cell in row] for row in read_cells(terminal)]
    return cells, terminal.cursor, modes, terminal.get("kitty_keyboard_flags", "uint8_t")


@pytest.fixture
def screen():
    made = GhosttyScreen(COLS, ROWS, 1000, Deaf())
    yield made
    made.close()


def csi(template, *numbers):
    return st.tuples(*numbers).map(lambda values: "\x1b[" + template % values)


PENS = ["0", "1", "2;3", "4", "4:3", "7", "9", "31", "92", "44", "38;5;200", "48;2;1;2;3", "58;5;9"]
pieces = st.one_of(
    st.sampled_from(
        ["a", "hello ", "x" * 15, "日本", "e\u0301", "✅", "\r\n", "\r\n\r\n", "\t", "\b"]
    ),
    csi("%sm", st.sampled_from(PENS)),
    csi("%d;%dH", st.integers(1, ROWS), st.integers(1, COLS)),
    csi("%d%s", st.integers(0, 2), st.sampled_from("JKLMPX@ST")),
    csi("%d;%dr", st.integers(1, 2), st.integers(3, ROWS)),
    csi("?%d%s", st.sampled_from(MODES), st.sampled_from("hl")),
    csi(">%du", st.integers(1, 31)),
    st.sampled_from(["\x1b(0lqk\x1b(B", "\x1bM", "\x1b[4h", "\x1b[4l"]),
)


@settings(max_examples=400)
@given(st.lists(pieces, max_size=30).map("".join))
@example("\x1b[44m\x1b[2J")
@example("\x1b(0lq")
@example("x" * COLS)
@example("x" * (COLS - 1) + "日本")
@example("a\r\n" * 9 + "\r\n" * 7)
def test_a_repaint_looks_and_carries_on_the_same(output):
    screen, original = GhosttyScreen(COLS, ROWS, 1000, Deaf()), new_screen((COLS, ROWS))
    screen.feed(output.encode())
    original.feed(output)
    copy = restored(screen)
    screen.close()
    assert looks(copy) == looks(original)
    for terminal in (copy, original):
        terminal.feed("more q\r\n\n\ntext")
    assert looks(copy) == looks(original)


def test_history_comes_back_with_its_blank_and_wrapped_lines(screen):
    lines = [*(f"line {n}" for n in range(300)), "", "w" * 70, "", "", "", "", "", "", "end"]
    screen.feed("\r\n".join(lines).encode())
    assert restored(screen).contents().split("\n") == lines


def test_the_primary_screen_waits_under_the_alternate_one(screen):
    screen.feed(b"$ vim\r\n\x1b[?1049h\x1b[Hediting")
    copy = restored(screen)
    assert copy.text() == "editing"
    copy.feed(b"\x1b[?1049l$ ")
    assert copy.text() == "$ vim\n$"


def test_links_and_the_cursor_shape_come_back(screen):
    assert b" q" not in screen.modes()
    screen.feed(b"\x1b]8;;https://example.com\x1b\\here\x1b]8;;\x1b\\\x1b[5 q")
    assert b"\x1b]8;;https://example.com\x1b\\here" in screen.paint(COLS, ROWS)
    assert b"\x1b[5 q" in screen.modes()


def test_a_smaller_viewer_sees_the_left_of_the_last_rows(screen):
    screen.feed("one\r\ntwo\r\nthree333\r\nfour日本\r\n$ ".encode())
    copy = restored(screen, (5, 3))
    assert (copy.text(), copy.cursor) == ("three\nfour\n$", (2, 2))


def test_leaving_undoes_every_mode():
    terminal = new_screen((COLS, ROWS))
    before = looks(terminal)[2:]
    flipped = "".join(f"\x1b[?{number}{'hl'[number in (7, 25)]}" for number in MODES)
    terminal.feed(f"\x1b[>1u{flipped}\x1b[>5u")
    terminal.feed(LEAVE)
    assert looks(terminal)[2:] == before


@pytest.mark.parametrize("cols", [40, 80, 200])
def test_history_holds_at_least_what_the_setting_says(cols):
    screen = GhosttyScreen(cols, 24, 10_000, Deaf())
    screen.feed(b"".join(b"%d\r\n" % number for number in range(30_000)))
    while not screen.compress():
        pass
    kept = screen.lines(30_000).split("\n")
    screen.close()
    assert 10_000 <= len(kept) < 16_000
    assert kept == [str(number) for number in range(30_000 - len(kept), 30_000)]


def test_the_last_lines_join_wrapped_rows(screen):
    screen.feed(b"old\r\n" + b"w" * 100 + b"\r\nnew\r\n")
    assert screen.lines(2) == "w" * 100 + "\nnew"


def test_a_screen_wakes_from_sleep_just_as_it_was():
    replies = []
    listener = Deaf()
    listener.on_reply = replies.append
    slept, awake = (GhosttyScreen(COLS, ROWS, 3000, listener) for _ in range(2))
    lines = b"".join(b"\x1b[3%dm%d\r\n" % (number % 8, number) for number in range(20_000))
    seen = []
    for screen in (slept, awake):
        screen.feed(lines + b"\x1b]2;title\x07\x1b[?1049h\x1b[?1002h\x1b[>1u\x1b[5 q\x1b[2;4rhi")
    slept.sleep()
    for screen in (slept, awake):
        screen.set_colours((1, 1, 1), (2, 2, 2))
        facts = screen.title(), screen.text()
        assert (screen is slept) == bool(screen._asleep)
        picture = (
            screen.paint_primary(COLS, ROWS, history=True),
            screen.paint(COLS, ROWS),
            screen.modes(),
        )
        screen.feed(b"\x1b]11;?\x07\x1b[0 q\x1b[r\x1b[?1049l" + lines)
        seen.append((facts, picture, screen.modes(), screen.lines(3000)))
        assert len(screen.lines(99_999).split()) < 10_000
        screen.close()
    assert seen[0] == seen[1]
    assert replies == [b"\x1b]11;rgb:0202/0202/0202\x07"] * 2
