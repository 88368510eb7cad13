"""What the loop, the commands, the prompt's parts and the tools' sources all work with."""

import trio

from wherry.api import BadInput, Failed, decode
from wherry_plugins.builtin.endpoints import HOW_TO_CONNECT, Api, Link, checked_key
from wherry_plugins.builtin.operations import Standing
from wherry_plugins.builtin.program.engine import Engine
from wherry_plugins.builtin.program.history import History
from wherry_plugins.builtin.program.model import Model
from wherry_plugins.builtin.program.wire import Reply, Request
from wherry_plugins.chat.api import Spec, Talk


class Agent:
    standing: Standing
    history: History
    nursery: trio.Nursery
    """It lasts as long as the agent."""

    def __init__(self, talk: Talk, spec: Spec, engine: Engine) -> None:
        self.talk, self.spec, self.engine = talk, spec, engine
        self.latest = Reply()
        """The last try's, even if that was cut short."""
        self._keys = {engine.env.get(api.key_variable, "") for api in Api}
        self._model: Model | None = None
        self._connecting = trio.Lock()

    async def refresh(self) -> None:
        """Take the mode, model and settings from the engine, which holds them."""
        self.standing = decode(await self.engine.call("builtin.standing"), Standing, "the engine")
        seat = self.standing.seat
        self.talk.tell(mode=seat.mode.value, model=seat.link.model if seat.link else "")

    def begin_history(self) -> None:
        file = self.standing.folder / f"{self.standing.seat.conversation}.jsonl"
        self.history = History(file, self.standing.branch, self._keys)

    async def announce(self) -> None:
        """Put the conversation and the model on the pane's card."""
        await self.talk.report(
            "SessionStart",
            session_id=self.standing.seat.conversation,
            transcript_path=str(self.history.file),
            model=self.talk.facts.model,
        )

    async def model(self) -> Model:
        async with self._connecting:
            if (link := self.standing.seat.link) is None:
                raise BadInput(HOW_TO_CONNECT)
            if self._model is None or self._model.link != link:
                self._keys.add((key := await self._key_for(link)) or "")
                self._model = await trio.to_thread.run_sync(
                    Model, link, key, self.engine.env, abandon_on_cancel=True
                )
            return self._model

    async def ask(self, request: Request, *, is_shown: bool = True) -> Reply:
        """Raises `ModelFailed`. Every try's tokens are counted."""
        self.latest, model = Reply(), await self.model()
        show = self.talk.stream if is_shown else lambda kind, text: None
        tries: list[Reply] = []

        def begin() -> Reply:
            tries.append(Reply())
            self.latest = tries[-1] if is_shown else self.latest
            return tries[-1]

        try:
            return await model.ask(request, begin, show, self.talk.notice)
        finally:
            self.talk.end_stream()
            for each in tries:
                if any(each.tokens):
                    self.history.spend(model.link.model, each.tokens)

    async def _key_for(self, link: Link) -> str | None:
        if variable := link.endpoint.variable:
            if not self.engine.env.get(variable):
                raise BadInput(f"{variable} is not set in this pane. /connect takes a key.")
            return checked_key(self.engine.env[variable])
        if link.endpoint.secret is None:
            return None
        if (key := await self.engine.call("builtin.key")) is None:
            raise Failed("the keyring did not give the saved key. Unlock it, or /connect again.")
        return str(key)
