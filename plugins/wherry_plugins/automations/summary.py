"""One summary for the person who comes back."""

from collections import Counter
from typing import Annotated

import attrs
import trio

from wherry.api import Arg, Call, Nothing, operation
from wherry_plugins.automations import parsing
from wherry_plugins.automations.clock import Clock
from wherry_plugins.automations.ledger import Ledger
from wherry_plugins.automations.records import Run, Stage, Standing
from wherry_plugins.automations.results import waiting_runs
from wherry_plugins.automations.scheduler import Scheduler
from wherry_plugins.terminals.api import Terminals

ABSENT_SECONDS = 15 * 60
MOST_NAMED = 4


@attrs.frozen
class Summary:
    """Each part counts runs by their automation's name."""

    since: float
    ran: dict[str, int]
    missed: dict[str, int]
    failed: dict[str, int]
    held_up: dict[str, int]
    """Limited, refused, stopped or skipped."""
    under_way: dict[str, int]
    inbox: dict[str, int]
    to_arm: dict[str, int]
    paused: dict[str, int]
    """Since then, and not by the person."""


def _counted(runs: list[Run], *states: Stage) -> dict[str, int]:
    counts = Counter[str]()
    for run in runs:
        counts[run.name] += run.times * (not states or run.state in states)
    return dict(+counts)


async def summarise(ledger: Ledger, since: float) -> Summary:
    runs = await ledger.finished_since(since)
    waiting = [run for run in waiting_runs(ledger) if await trio.Path(run.project).is_dir()]
    unarmed = [each for each in ledger.automations.values() if each.state is not Standing.ARMED]
    paused = (e for e in unarmed if e.state is Standing.PAUSED and e.since >= since)
    return Summary(
        since,
        _counted(runs, Stage.DONE),
        _counted(runs, Stage.MISSED),
        _counted(runs, Stage.FAILED),
        _counted(runs, Stage.LIMITED, Stage.REFUSED, Stage.STOPPED, Stage.SKIPPED),
        _counted(ledger.unfinished(), Stage.QUEUED, Stage.STARTING, Stage.RUNNING),
        _counted(waiting),
        dict(Counter(each.name for each in unarmed if each.state is Standing.WAITING)),
        dict(Counter(each.name for each in paused if not each.by_person)),
    )


def in_words(summary: Summary) -> str:
    def names(counts: dict[str, int]) -> str:
        words = [name + f" ({times})" * (times > 1) for name, times in counts.items()]
        more = len(words) - MOST_NAMED
        return ", ".join(words[:MOST_NAMED]) + f" and {more} more" * (more > 0)

    parts = {
        "Ran": summary.ran,
        "Missed": summary.missed,
        "Failed": summary.failed,
        "Paused": summary.paused,
        "Held up": summary.held_up,
        "Under way": summary.under_way,
        "In the inbox": summary.inbox,
        "To arm": summary.to_arm,
    }
    lines = [f"{title}: {names(counts)}." for title, counts in parts.items() if counts]
    return "\n".join(lines) or "Nothing has run, and nothing waits."


@attrs.frozen
class Period:
    last: Annotated[str, Arg("how far back to look (default 24h)", "LENGTH")] = "24h"


@operation("automation.summary", show=in_words, reads=True)
async def summary(call: Call, request: Period) -> Summary:
    """Say what ran, was missed, failed and waits, in every project."""
    seconds = parsing.parse_duration(request.last, "--last")
    await call.context.get(Scheduler).claim_due()
    return await summarise(call.context.get(Ledger), call.context.get(Clock).now() - seconds)


@operation("automation.seen", surfaces=(), reads=True)
async def seen(call: Call, request: Nothing) -> str | None:
    """Say that the person is using a frontend. After an absence, it returns the news, once."""
    context, ledger = call.context, call.context.get(Ledger)
    await context.get(Terminals).absence(is_over=True)
    if not (ledger.automations or ledger.runs):
        return None
    await context.get(Scheduler).claim_due()  # the machine may have woken this moment
    before = await ledger.swap_seen(now := context.get(Clock).now())
    if now - before < ABSENT_SECONDS:
        return None
    news = await summarise(ledger, before)
    is_news = news.ran or news.missed or news.failed or news.held_up or news.under_way
    return in_words(news).replace("\n", " ") if is_news or news.inbox else None
