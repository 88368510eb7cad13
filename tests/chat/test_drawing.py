import re

from hypothesis import given
from hypothesis import strategies as st

from wherry_plugins.chat.model import Item, Kind
from wherry_plugins.chat.program.drawing import drawn, last_lines, settled_length

PIECES = [
    "\x1b[2J",
    "&#27;",
    "&#x9b;",
    "\r",
    "\n",
    "\n\n",
    "────",
    "❯ ",
    "```",
    "# ",
    "[a](",
    ")",
    "x",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@given(st.sampled_from(Kind), TEXTS, st.booleans())
def test_an_agents_words_neither_drive_the_terminal_nor_forge_the_box(kind, text, is_whole):
    item = Item("a", kind, title=text, text=text, diff=text, choices=(text,))
    plain = re.sub(r"\x1b\[[0-9;]*m", "", drawn(item, 30, is_whole=is_whole))
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", plain)
    assert {line[:1] for line in plain.split("\n")} <= {"", " ", "›", "●", "◆"}


def test_html_stays_text():
    shown = drawn(Item("a", Kind.TEXT, text="A List<T>.\n\n<div>\nkept\n</div>"), 80)
    assert "A List<T>." in shown
    assert "<div> kept </div>" in shown


def test_the_end_of_a_long_fence_is_still_code():
    assert last_lines("```py\na\n# b\n# c", 2) == "```py\n# b\n# c"
    assert last_lines("```\na\n```\nb\nc", 2) == "b\nc"


def test_only_whole_blocks_are_printed_for_good():
    assert settled_length("one\n\ntwo\n\nthr") == len("one\n\n")
    assert settled_length("```\na\n\nb\n") == 0
    assert settled_length("- a\n\n  more of a\n") == 0
