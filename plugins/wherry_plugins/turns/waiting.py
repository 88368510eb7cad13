"""Waiting for an answer, without ever waiting in a circle."""

from typing import Annotated

import attrs
import trio

from wherry.api import Arg, Call, Failed, Waiting
from wherry_plugins.turns.queues import Queues
from wherry_plugins.turns.records import Status, Turn, TurnChanged


@attrs.frozen(kw_only=True)
class Deadline:
    timeout: Annotated[float, Arg("stop waiting after this long (default 3600)", "SECONDS")] = (
        attrs.field(default=3600, validator=attrs.validators.ge(0))
    )


@attrs.frozen(kw_only=True)
class Patience(Deadline):
    wait: Annotated[bool, Arg("wait for the answer")] = False


def show_turn(turn: Turn) -> str:
    if turn.status is Status.ANSWERED and not turn.note:
        return turn.answer or ""
    about = f"Turn {turn.id} for {turn.pane} is {turn.status}" + f": {turn.note}" * bool(turn.note)
    return f"{turn.answer}\n\n{about}." if turn.answer else f"{about}."


class Waits:
    def __init__(self) -> None:
        self._edges: list[tuple[str, str]] = []

    def refuse_circle(self, waiter: str, pane: str) -> None:
        """An agent that waits is working, so it cannot take the turn that would free it."""
        reached, frontier = set(), [pane]
        while frontier:
            if (next_pane := frontier.pop()) == waiter:
                cause = "that is you" if pane == waiter else "it is waiting for you"
                raise Failed(f"cannot wait for {pane}: {cause}. Send without waiting, and finish.")
            reached.add(next_pane)
            frontier += [to for by, to in self._edges if by == next_pane and to not in reached]

    async def until_finished(self, call: Call, turn: Turn, seconds: float) -> Turn:
        """Raises `Waiting` after `seconds`, and the turn carries on."""
        if turn.finished:
            return turn
        self.refuse_circle(call.caller.id, turn.pane)
        queues = call.context.get(Queues)
        self._edges.append(edge := (call.caller.id, turn.pane))
        is_task = any(each.task and each.turn.id == turn.id for each in queues.unfinished())
        takes_report = (
            is_task and call.caller.id == turn.sender
        )  # so it need not come as a turn too
        try:
            if takes_report:
                await queues.change(turn.id, reports_back=False)
            with call.context.bus.subscribe(TurnChanged) as changes, trio.move_on_after(seconds):
                while not (turn := await queues.get(turn.id)).finished:
                    await anext(changes)
                return turn
        finally:
            self._edges.remove(edge)
            if takes_report and not turn.finished:
                with trio.CancelScope(shield=True):
                    await queues.change(turn.id, reports_back=True)
        raise Waiting(f"{show_turn(turn)} `wherry turn wait {turn.id}` waits on.", turn=turn.id)
