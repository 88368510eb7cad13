"""How far an agent has got with the last turn that wherry gave it, by its own hooks."""

import attrs

from wherry_plugins.agents.adapter import Ending, News
from wherry_plugins.agents.hook import turn_named


@attrs.frozen
class Exchange:
    turn: str
    began: float
    ending: Ending | None = None
    answer: str | None = None


def advance(exchange: Exchange | None, news: News, time: float) -> Exchange | None:
    """Once it has ended it stays as it is, whatever the person goes on to ask."""
    if (turn := turn_named(news.prompt)) and not (exchange and exchange.turn == turn):
        return Exchange(turn, time)
    is_open = exchange and exchange.ending in (None, Ending.PAUSED) and time >= exchange.began
    if exchange and is_open and news.ending:
        return attrs.evolve(exchange, ending=news.ending, answer=news.answer)
    return exchange
