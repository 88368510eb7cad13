import pytest

from wherry_plugins.agents.api import Ending, News
from wherry_plugins.agents.exchange import advance

OURS, THEIRS = News("", prompt="[wherry turn t1 from x]\nhi"), News("", prompt="mine")
WOKEN = News("", prompt="<task-notification>done")


def said(answer, ending=Ending.ANSWERED):
    return News("", ending=ending, answer=answer)


@pytest.mark.parametrize(
    ("events", "answer", "joined"),
    [
        ([said("earlier"), OURS, said("a"), THEIRS, said("later")], "a", False),
        ([OURS, said("before a Stop hook"), said("a")], "a", False),
        ([OURS, said("started", Ending.PAUSED), WOKEN, said("a")], "a", False),
        ([OURS, said("a", Ending.PAUSED), THEIRS, said("later")], "a", False),
        ([OURS, said(None, Ending.INTERRUPTED), THEIRS, said("later")], None, False),
        ([OURS, THEIRS, said("a")], "a", True),
    ],
)
def test_whose_answer_it_is(events, answer, joined):
    exchange = None
    for time, news in enumerate(events):
        exchange = advance(exchange, news, time)
    assert (exchange.turn, exchange.answer, exchange.joined) == ("t1", answer, joined)
