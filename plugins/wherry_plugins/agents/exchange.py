"""How far an agent has got with the last turn that wherry gave it, by its own hooks."""

import attrs

from wherry_plugins.agents.adapter import Ending, News
from wherry_plugins.agents.hook import WOKEN, turn_named


@attrs.frozen
class Exchange:
    turn: str
    began: float
    ending: Ending | None = None
    answer: str | None = None
    joined: bool = False
    """Another message came while it was under way, so the answer may be to that."""
    closed: bool = False
    """The agent has gone on to something else."""


def advance(exchange: Exchange | None, news: News, time: float) -> Exchange | None:
    """A later ending replaces an earlier one, as after a Stop hook, until another prompt comes."""
    if turn := turn_named(news.prompt):
        return exchange if exchange and exchange.turn == turn else Exchange(turn, time)
    if exchange is None or exchange.closed or time < exchange.began:
        return exchange
    if news.prompt and not news.prompt.startswith(WOKEN):
        ended = exchange.ending is not None
        return attrs.evolve(exchange, closed=ended, joined=exchange.joined or not ended)
    if news.ending:
        closed = news.ending is Ending.INTERRUPTED
        return attrs.evolve(exchange, ending=news.ending, answer=news.answer, closed=closed)
    return exchange
