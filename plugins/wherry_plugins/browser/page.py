"""One open page: what is known of it, and waiting on it."""

import json
from collections import deque
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import attrs
import trio

from wherry.api import BadInput, Failed
from wherry_plugins.browser.addresses import Site
from wherry_plugins.browser.devtools import ANSWER_SECONDS, Data, Declined, DevTools, Unanswered
from wherry_plugins.browser.journal import GATE_ERROR, Journal
from wherry_plugins.browser.records import BrowserChanged
from wherry_plugins.browser.screencast import Screencast
from wherry_plugins.browser.visitor import Visitor

SIZE = (1280, 800)
WORLD = "wherry"
ARRIVAL_SECONDS = 20.0
"""For a server to begin its answer. A dev server may be compiling."""
LOAD_SECONDS = 5.0
FETCH_SECONDS = 2.0
MOST_HELD = 20

_CAUSES = {
    GATE_ERROR: "its server cannot be reached",
    "net::ERR_INVALID_AUTH_CREDENTIALS": "it wants a user and a password, in its address",
    "net::ERR_ABORTED": "its server sent no page, or the page that is open went elsewhere",
}


@attrs.define
class Held:
    """A request that was not sent, for want of approval."""

    url: str
    frame: str | None = None
    """That which it would have filled, if it is for a document."""
    method: str = "GET"
    approval: str | None = None
    is_told: bool = False


@cache
def _reader() -> str:
    files = map(Path(__file__).with_name, ("outline.js", "reader.js"))
    return "".join(file.read_text("utf-8") for file in files)


class Page:
    def __init__(
        self, name: str, visitor: Visitor, devtools: DevTools, session: str, target: str
    ) -> None:
        self.id, self.visitor, self.devtools, self.session = name, visitor, devtools, session
        self.target = target
        """Also the id of its main frame."""
        self.url, self.title = "about:blank", ""
        self.site: Site | None = None
        self.realm: Data | None = None
        """Where its own scripts run."""
        self.size = SIZE
        self.journal = Journal()
        self.screencast = Screencast(self.post)
        self.held: dict[Site, Held] = {}
        self.notes: deque[str] = deque(maxlen=10)
        self.popups: list[Page] = []
        """Those that the agent has not been told of."""
        self.dialogs: deque[tuple[str, str]] = deque(maxlen=5)
        """What it has asked since the last report, and each answer."""
        self.dialog: str | None = None
        """What it is asking the person."""
        self.accepts = False
        """Whether the action under way says OK to what the page asks."""
        self.is_taken = self.is_closed = self.is_loading = self.is_leaving = False
        self.documents = self.stopped = 0
        """How many have loaded in it, and how many were not let."""
        self.questions = 0
        self.refs = 0
        """How many it has given out. None is used twice, so an old one cannot hit a new page."""
        self.acting = trio.Lock()
        self._stirred = trio.Event()

    def post(self, method: str, /, **params: object) -> None:
        self.devtools.post(self.session, method, **params)

    async def send(self, method: str, seconds: float = ANSWER_SECONDS, /, **params: object) -> Data:
        try:
            return await self.devtools.send(self.session, method, seconds, **params)
        except Unanswered:
            if self.is_leaving:
                raise self._slow() from None
            self.post("Runtime.terminateExecution")
            raise Unanswered(
                f"page {self.id} gave no answer in {seconds:g} seconds, so any script that was"
                " running was stopped. Look for an endless loop."
            ) from None

    async def read(self, function: str, *arguments: object) -> Any:
        """Call one of reader.js's functions, where the page's scripts cannot see or change it."""
        world = await self.send("Page.createIsolatedWorld", frameId=self.target, worldName=WORLD)
        reply = await self.send(
            "Runtime.evaluate",
            expression=f"{_reader()}\nreader.{function}(...{json.dumps(arguments)})",
            contextId=world["executionContextId"],
            awaitPromise=True,
            returnByValue=True,
        )
        if "exceptionDetails" in reply:
            cause = self.visitor.secrets.quote(reply["result"].get("description", ""), 200)
            raise Failed(f"cannot read page {self.id}: {cause}")
        value = reply["result"].get("value")
        if isinstance(value, dict) and "problem" in value:
            words = (self.visitor.secrets.quote(each, 60) for each in value["words"])
            raise BadInput(value["problem"].format(", ".join(words)))
        return value

    async def navigate(self, url: str) -> None:
        """Returns once the new document is there, or has been held back."""
        if "#" in url and url == self.url:  # going there would only scroll
            await self.send("Page.reload", ARRIVAL_SECONDS)
            return
        documents, stopped = self.documents, self.stopped
        reply = await self.send("Page.navigate", ARRIVAL_SECONDS, url=url)
        cause = reply.get("errorText")
        if cause == "net::ERR_ABORTED":
            if self.stopped > stopped or reply.get("isDownload"):
                return
        elif "loaderId" in reply:  # even a failure brings a document, which would cut off the next
            deadline = trio.current_time() + ARRIVAL_SECONDS
            await self.until(lambda: self.documents > documents, deadline)
        if cause and cause != "net::ERR_HTTP_RESPONSE_CODE_FAILURE":  # the console has its status
            raise Failed(
                f"cannot open {self.visitor.secrets.url(url)}: {_CAUSES.get(cause, cause)}."
            )

    def resize(self, width: int, height: int) -> None:
        self.size = width, height
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.post("Emulation.setDeviceMetricsOverride", **metrics)

    def hold(self, site: Site, held: Held) -> None:
        if site in self.held or len(self.held) < MOST_HELD or held.frame == self.target:
            self.held[site] = held
            self.announce()

    def close(self) -> None:
        self.devtools.post(None, "Target.closeTarget", targetId=self.target)
        self.forget()

    def forget(self, loss: str = "") -> None:
        if not self.is_closed:
            self.is_closed, self.visitor.loss = True, loss
            self.visitor.pages.remove(self)
            self.devtools.abandon(self.session)
            self.screencast.end()
            self.announce()

    def stir(self) -> None:
        """Wake those who wait on it."""
        self._stirred.set()
        self._stirred = trio.Event()

    def announce(self) -> None:
        self.stir()
        self.visitor.context.bus.publish(BrowserChanged())

    async def until(self, is_so: Callable[[], bool], deadline: float) -> bool:
        with trio.move_on_at(deadline):
            while not (is_so() or self.is_closed):
                await self._stirred.wait()
        return is_so()

    async def arrive(self) -> None:
        """Between two documents, a page answers nothing."""
        await self.until(lambda: not self.is_leaving, trio.current_time() + ARRIVAL_SECONDS)
        if self.is_closed:
            raise Declined(f"page {self.id} has closed. {self.visitor.loss}".rstrip())
        if self.is_leaving:
            raise self._slow()

    async def settle(self, since: float) -> None:
        """Wait for what an action set going: a load, the requests it made, and their drawing."""

        def is_still() -> bool:
            return not (self.is_loading or self.journal.is_fetching(since))

        await self.arrive()
        began = trio.current_time()
        for _ in range(5):  # one may set off the next
            await self.until(lambda: not self.is_loading, began + LOAD_SECONDS)
            await self.until(is_still, began + FETCH_SECONDS)
            try:
                await self.read("quiet")
            except Declined:  # it has gone on to another document
                await self.arrive()
                continue
            await self.arrive()
            if is_still() or trio.current_time() > began + LOAD_SECONDS:
                return

    def _slow(self) -> Unanswered:
        return Unanswered(
            f"page {self.id} still waits for its server. Take a snapshot later, or open another"
            " address."
        )
