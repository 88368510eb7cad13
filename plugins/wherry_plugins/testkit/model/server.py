"""The scripted model's server."""

import json
import socket
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Self
from urllib.parse import urlsplit

from wherry_plugins.testkit.model import completions, gemini, messages, responses, script
from wherry_plugins.testkit.model.exchange import NOT_FOUND, Exchange
from wherry_plugins.testkit.model.steps import Fail, Failure, Hold, Say, Step, ToolStep
from wherry_plugins.testkit.model.wire import Refusal, Request, Turn, Wire
from wherry_plugins.testkit.sandbox import Sandbox

_WIRES: tuple[Wire, ...] = (messages, responses, completions, gemini)

# Side requests ask for a title, and take anything else that they get as no answer.
_ASIDE: script.Reply = (Say('{"title": "Scripted work"}'),)


class ScriptedModel:
    """A model at `url` in the sandbox's network, served by threads of this process.

    A fault in serving is raised when it closes, since the CLI would only retry.
    """

    def __init__(self, sandbox: Sandbox) -> None:
        self.requests: list[Request] = []
        self._scripts: dict[str, list[script.Reply]] = {}
        self._failed: Counter[Fail] = Counter()
        self._faults: list[Exception] = []
        self._closed = threading.Event()
        self._listener = sandbox.listen()
        self._listener.settimeout(0.05)  # closing a socket does not wake a thread that accepts
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def on(self, phrase: str, *steps: Step) -> None:
        """Answer every prompt that contains `phrase` with these steps.

        The longest matching phrase wins, so "" is a default. Giving a phrase again replaces it.
        """
        self._scripts = self._scripts | {phrase: script.split_replies(steps)}

    @property
    def turns(self) -> list[Turn]:
        """The prompt and tool results of each request so far, without the side requests."""
        return [request.turn for request in self.requests if request.turn]

    def _reply_to(self, turn: Turn | None) -> script.Reply:
        if turn is None:
            return _ASIDE
        phrase = script.best_phrase(self._scripts, turn.prompt)
        if phrase is None:
            return script.UNSCRIPTED
        remaining = self._scripts[phrase][len(turn.results) :]
        return remaining[0] if remaining else script.FINISHED

    def _play(self, reply: script.Reply) -> Iterator[Say | ToolStep]:
        for step in reply:
            if isinstance(step, Hold):
                step.reached.set()
                while not step.gate.wait(0.05):
                    if self._closed.is_set():
                        raise ConnectionAbortedError
            elif not isinstance(step, Failure):
                yield step
            elif self._is_due(step):
                raise _Refused(step)

    def _is_due(self, failure: Failure) -> bool:
        if isinstance(failure, Fail) and failure.times is not None:
            self._failed[failure] += 1
            return self._failed[failure] <= failure.times
        return True

    def _answer(self, path: str, headers: dict[str, str], data: bytes) -> Refusal | Iterator[bytes]:
        """Record one POST, and return its error or its events. It blocks while a step holds."""
        wire = next((each for each in _WIRES if each.serves(urlsplit(path).path)), None)
        if wire is None:
            return NOT_FOUND
        body = json.loads(data)
        request = Request(path, headers, body, wire.read_turn(body))
        self.requests.append(request)
        if not (body.get("stream") or ":streamGenerateContent" in path):
            return wire.refuse(Fail(400, "The scripted model only streams."))
        steps = self._play(self._reply_to(request.turn))
        try:
            first = next(steps)
        except _Refused as refused:
            return wire.refuse(refused.args[0])
        return wire.stream(body, chain([first], steps))

    def _accept(self) -> None:
        while not self._closed.is_set():
            with suppress(TimeoutError):
                connection, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=[connection], daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        with connection:
            try:
                Exchange(connection, self._answer)
            except ConnectionError:  # an interrupted agent hangs up
                pass
            except Exception as fault:
                self._faults.append(fault)

    def close(self) -> None:
        self._closed.set()
        self._thread.join()
        self._listener.close()
        if self._faults:
            raise ExceptionGroup("the scripted model could not answer", self._faults)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Refused(Exception):
    """A failure step was reached."""
