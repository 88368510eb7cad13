import attrs
import pytest

from wherry.api import BadInput, Verdict, decode, table
from wherry.text import inert


@attrs.frozen
class Request:
    name: str
    force: bool = False
    count: int | None = None
    seconds: float = 0
    words: tuple[str, ...] = ()
    verdict: Verdict = Verdict.ASK


def test_good_data_decodes():
    data = {"name": "a", "force": True, "count": 2, "seconds": 1, "words": ["x"], "verdict": "deny"}
    assert decode(data, Request, "op") == Request("a", True, 2, 1.0, ("x",), Verdict.DENY)


@pytest.mark.parametrize(
    ("field", "cause"),
    [
        ({"force": "false"}, "force: expected true or false, not 'false'"),
        ({"count": True}, "count: expected a whole number"),
        ({"count": "3"}, "count: expected a whole number"),
        ({"seconds": float("nan")}, "seconds: expected a number"),
        ({"name": 5}, "name: expected text"),
        ({"words": "ls"}, "words: expected a list"),
        ({"words": [1]}, "words: expected text"),
        ({"verdict": "yes"}, "verdict: expected one of allow, ask, deny"),
        ({"forse": True}, "forse"),
    ],
)
def test_nothing_is_coerced(field, cause):
    with pytest.raises(BadInput, match=cause):
        decode({"name": "a"} | field, Request, "op")


@pytest.mark.parametrize("data", [None, 5, "name", [], {}])
def test_what_is_not_the_record_is_bad_input(data):
    with pytest.raises(BadInput):
        decode(data, Request, "op")


def test_text_cannot_drive_the_terminal():
    assert inert("a\x1b[2J\x9b\u202e\r\n\té") == "a\\x1b[2J\\x9b\\u202e\\r\n\té"


def test_tables_line_up_wide_characters_and_keep_to_one_line_a_row():
    assert table(("A", "B"), [("日本", None), ("x\ny", 1)]) == "A     B\n日本  -\nx y   1"
