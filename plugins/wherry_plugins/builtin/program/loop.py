"""One turn: ask the model, carry out its calls, and ask again until it has answered."""

import trio

from wherry.api import Failed
from wherry_plugins.builtin.conversation import Entry, Role, clipped, in_view
from wherry_plugins.builtin.program.agent import Agent
from wherry_plugins.builtin.program.compacting import compact, estimate
from wherry_plugins.builtin.program.failures import Cause, ModelFailed
from wherry_plugins.builtin.program.tools import Toolbox
from wherry_plugins.builtin.program.wire import Reply, Request, Stop

MOST_NUDGES = 2
LONGEST_REPLY = 1 << 20
_CUT_OFF = "[wherry] Your reply hit its length limit. Go on from where it stopped."
_EMPTY = "[wherry] Your reply was empty. Go on, or give your answer."


class Turn:
    def __init__(self, agent: Agent, prompt: str, system: str, toolbox: Toolbox) -> None:
        self._agent, self._prompt, self._system, self._toolbox = agent, prompt, system, toolbox
        self._history = agent.history

    async def run(self) -> None:
        """Its prompt is in the history already. Raises `WherryError`."""
        nudges, most = 0, self._agent.standing.most_steps
        for _ in range(most):
            reply = await self._next_reply()
            if reply.stop is Stop.REFUSED:
                raise Failed("the model refused. /rewind takes the turn back, to put it otherwise.")
            text, is_cut_off = clipped(reply.text, LONGEST_REPLY), reply.stop is Stop.CUT_OFF
            if text.strip() or reply.calls:
                self._history.add(Entry(Role.REPLY, text, tuple(reply.calls)))
            self._history.measured = (len(self._history.entries), sum(reply.tokens))
            if reply.calls:
                await self._toolbox.carry_out(reply.calls, is_cut_off=is_cut_off)
                nudges = nudges + 1 if is_cut_off else 0
            elif text.strip() and not is_cut_off:
                return
            elif (nudges := nudges + 1) <= MOST_NUDGES:
                self._history.add(Entry(Role.NUDGE, _CUT_OFF if is_cut_off else _EMPTY))
            if nudges > MOST_NUDGES:
                what = "hit their length limit" if is_cut_off else "were empty"
                raise Failed(f"the model's last {nudges} replies {what}.")
        raise Failed(f"it stopped after {most} steps (builtin.most_steps). Tell it to go on.")

    async def _next_reply(self) -> Reply:
        if self._can_shrink() and self._size() > self._agent.standing.compact_at:
            await compact(self._agent, in_hand=self._prompt)
        while True:
            request = Request(
                self._system, in_view(self._history.entries), self._toolbox.definitions
            )
            try:
                return await self._agent.ask(request)
            except ModelFailed as error:
                if error.cause is not Cause.TOO_LONG:
                    raise
                if not self._can_shrink():
                    raise Failed(
                        f"{error} Compacting cannot help. Give the model a larger context, or"
                        " /rewind and say less."
                    ) from None
            except trio.Cancelled:
                if (said := self._agent.latest.text).strip():
                    self._history.add(Entry(Role.REPLY, clipped(said, LONGEST_REPLY)))
                raise
            await compact(self._agent, in_hand=self._prompt)

    def _can_shrink(self) -> bool:
        """The prompt stays whole, so it is no use where that is nearly all there is."""
        view, own = in_view(self._history.entries), estimate([Entry(Role.PROMPT, self._prompt)])
        return len(view) > 1 and estimate(view) - own > own // 4

    def _size(self) -> int:
        """The server's own count, where it gave one, and an estimate for what came after."""
        count, tokens = self._history.measured
        if not tokens:
            return estimate(in_view(self._history.entries))
        return tokens + estimate(self._history.entries[count:])
