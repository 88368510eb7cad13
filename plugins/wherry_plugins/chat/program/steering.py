"""What the person does to a chat, from its own screen or through the engine."""

import trio

from wherry.api import WherryError
from wherry_plugins.chat.program.driver import Driver
from wherry_plugins.chat.program.talk import Talk

OWN_COMMANDS = {"help": "List the commands", "exit": "End the agent"}


class Steering:
    def __init__(self, talk: Talk, driver: Driver, nursery: trio.Nursery) -> None:
        self.talk = talk
        self.is_ready = self.is_commanding = False
        self._driver, self._nursery = driver, nursery

    @property
    def is_busy(self) -> bool:
        facts = self.talk.facts
        return facts.is_working or self.is_commanding or bool(facts.queued)

    def submit(self, text: str) -> None:
        """A prompt or a slash command. It waits for the turn that is under way."""
        if text := text.strip():
            self.talk.follow_up(text)

    def interrupt(self) -> list[str]:
        """Returns what was queued, and now is not."""
        queued = self.talk.facts.queued
        self.talk.tell(queued=())
        if self.talk.facts.is_working or self.is_commanding:
            self.talk.is_interrupted = True
            self._nursery.start_soon(self._interrupt)
        else:
            self.talk.withdraw()  # what work in the background asks
        return list(queued)

    def end(self) -> None:
        self._nursery.cancel_scope.cancel()

    async def serve(self) -> None:
        talk, self.is_ready = self.talk, True
        talk.tell(commands={**self._driver.commands, **OWN_COMMANDS})
        while True:
            if (queued := talk.facts.queued) and not talk.facts.is_working:
                talk.tell(queued=queued[1:])
                await self._take(queued[0])
            else:
                await talk.next_change()

    async def _take(self, text: str) -> None:
        talk, (word, *rest) = self.talk, text.split(None, 1)
        name = word[1:].lower() if word[0] == "/" else ""
        try:
            if name == "exit":
                self.end()
            elif name == "help":
                talk.notice("\n".join(f"/{k}: {v}" for k, v in talk.facts.commands.items()))
            elif name in self._driver.commands:
                self.is_commanding = True
                await self._driver.command(name, "".join(rest))
            else:
                talk.begin(text)
                prompt = text if self._driver.has_hooks else await self._told(text)
                await (talk.finish() if talk.is_interrupted else self._driver.send(prompt))
        except WherryError as error:
            if talk.facts.is_working:
                await talk.finish(str(error))
            else:
                talk.notice(str(error), failed=True)
        finally:
            self.is_commanding = False
            talk.tell()

    async def _interrupt(self) -> None:
        try:
            await self._driver.interrupt()
        except WherryError as error:
            self.talk.notice(str(error), failed=True)

    async def _told(self, prompt: str) -> str:
        remark = await self.talk.report("UserPromptSubmit", prompt=prompt)
        return f"{prompt}\n\n{remark}" if remark else prompt
