"""The built-in agent as a chat pane's driver."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

import attrs
import trio

from wherry.api import Failed, WherryError
from wherry.runtime import RunFolder
from wherry_plugins.builtin.conversation import Entry, Role, clipped
from wherry_plugins.builtin.endpoints import HOW_TO_CONNECT
from wherry_plugins.builtin.program import prompting
from wherry_plugins.builtin.program.agent import Agent
from wherry_plugins.builtin.program.commands import COMMANDS
from wherry_plugins.builtin.program.engine import Engine
from wherry_plugins.builtin.program.failures import Cause, ModelFailed
from wherry_plugins.builtin.program.guiding import Guide
from wherry_plugins.builtin.program.loop import Turn
from wherry_plugins.builtin.program.operating import Operations
from wherry_plugins.builtin.program.servers import Servers
from wherry_plugins.builtin.program.tools import Source, Toolbox
from wherry_plugins.builtin.transcripts import read_entries
from wherry_plugins.chat.api import Spec, Talk

WITHDRAW_SECONDS = 8
LONGEST_PROMPT = 1 << 20


class BuiltinDriver:
    has_hooks: ClassVar[bool] = False
    commands: Mapping[str, str] = {name: each.summary for name, each in COMMANDS.items()}

    def __init__(self, talk: Talk, spec: Spec) -> None:
        self._agent = Agent(talk, spec, Engine(RunFolder(spec.run_folder)))
        guide = Guide(self._agent)
        self._sources: Sequence[Source] = (Operations(self._agent), guide, Servers(self._agent))
        self._parts: Sequence[prompting.Part] = (
            prompting.manner,
            prompting.place,
            guide.part,
            prompting.mode,
        )
        self._work = trio.CancelScope()

    async def serve(self, task_status: trio.TaskStatus[None]) -> None:
        agent = self._agent
        await agent.refresh()
        agent.begin_history()
        await trio.to_thread.run_sync(self._carry_on)
        if agent.standing.seat.link is None:
            agent.talk.notice(HOW_TO_CONNECT[0].upper() + HOW_TO_CONNECT[1:])
        async with trio.open_nursery() as agent.nursery:
            task_status.started()
            await agent.announce()
            with suppress(WherryError):  # the first turn says why
                await agent.model()  # its SDK loads while the person types
            await trio.sleep_forever()

    def _carry_on(self) -> None:
        resume, history = self._agent.spec.resume, self._agent.history
        if resume is None:
            return
        file = Path(resume.transcript or history.file.with_stem(resume.conversation))
        try:
            entries = read_entries(file)
        except OSError as error:
            raise Failed(f"cannot read the conversation in {file}: {error.strerror}.") from None
        if file == history.file:
            history.entries = entries
        else:
            for each in entries:
                history.add(attrs.evolve(each, checkpoint=None))

    async def send(self, prompt: str) -> None:
        talk, failure, prompt = self._agent.talk, None, clipped(prompt, LONGEST_PROMPT)
        entry = Entry(Role.PROMPT, prompt)
        with trio.CancelScope() as self._work:
            try:
                try:
                    await self._agent.refresh()
                    entry = attrs.evolve(entry, checkpoint=self._agent.standing.checkpoint)
                finally:
                    self._agent.history.add(entry)
                if not talk.is_interrupted:
                    await self._take_turn(prompt)
            except* WherryError as errors:
                failure = _first(errors)
        if self._work.cancel_called:
            with trio.move_on_after(WITHDRAW_SECONDS), suppress(WherryError):
                await self._agent.engine.call("builtin.withdraw")
        is_limit = isinstance(failure, ModelFailed) and failure.cause is Cause.LIMIT
        await talk.finish(str(failure).removesuffix(".") if failure else None, is_limit=is_limit)

    async def _take_turn(self, prompt: str) -> None:
        agent = self._agent
        system = "\n\n".join(filter(None, [await part(agent) for part in self._parts]))
        tools = [tool for source in self._sources for tool in await source.tools()]
        await Turn(agent, prompt, clipped(system, LONGEST_PROMPT), Toolbox(agent, tools)).run()

    async def interrupt(self) -> None:
        self._work.cancel()

    async def command(self, name: str, argument: str) -> None:
        with trio.CancelScope() as self._work:
            await self._agent.refresh()
            await COMMANDS[name].run(self._agent, argument.strip())


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
