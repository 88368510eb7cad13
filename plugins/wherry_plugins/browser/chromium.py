"""One run of the browser's process, and the pages that come and go in it."""

import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import trio

from wherry.api import Context, Failed
from wherry_plugins.browser import program
from wherry_plugins.browser.devtools import Data, DevTools
from wherry_plugins.browser.following import follow
from wherry_plugins.browser.page import SIZE, WORLD, Page
from wherry_plugins.browser.records import Seat
from wherry_plugins.browser.visitor import MOST_PAGES, Visitor

START_SECONDS = 30.0
STOP_SECONDS = 2.0

# Nothing new runs before it is followed.
_ATTACH = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}
_BODIES_KEPT = {"maxTotalBufferSize": 10 << 20, "maxResourceBufferSize": 1 << 20}
# DevTools has no event for a change of title.
_TITLES = """if (self === top) addEventListener("DOMContentLoaded", () => {
  const tell = () => tellTitle(document.title.slice(0, 1000));
  const changes = { subtree: true, childList: true, characterData: true };
  if (document.head) new MutationObserver(tell).observe(document.head, changes);
  tell();
})"""


class Chromium:
    def __init__(
        self, context: Context, visitors: Mapping[Seat, Visitor], numbers: Iterator[int]
    ) -> None:
        self.devtools = DevTools(self._hear)
        self.has_ended = False
        self._context, self._visitors, self._numbers = context, visitors, numbers
        self._sessions: dict[str, Page] = {}
        self._last_words = b""
        self._nursery: trio.Nursery

    async def start(self) -> None:
        profiles = self._context.folder() / "profiles"
        # Pages keep nothing on disk. A new profile cannot be locked by a browser that is dying.
        await trio.to_thread.run_sync(shutil.rmtree, profiles, True)
        try:
            profiles.mkdir(exist_ok=True)
            await self._context.nursery.start(self._run, Path(tempfile.mkdtemp(dir=profiles)))
            await self.devtools.send(None, "Target.setAutoAttach", START_SECONDS, **_ATTACH)
        except (OSError, Failed) as error:
            self.stop("")
            cause = self._last_words.decode(errors="replace").strip().splitlines()[-3:]
            raise Failed(f"cannot start the browser: {' '.join(cause) or error}") from None
        except BaseException:
            self.stop("")
            raise

    def stop(self, loss: str) -> None:
        if not self.has_ended:
            self.has_ended = True
            for visitor in self._visitors.values():
                for page in list(visitor.pages):
                    page.forget(loss)
                visitor.leave(self.devtools)
            with suppress(AttributeError):  # it never began
                self._nursery.cancel_scope.cancel()

    async def new_page(self, visitor: Visitor) -> Page:
        if visitor.partition is None:
            await visitor.enter(self.devtools, self._nursery)
        where = {"browserContextId": visitor.partition, "newWindow": True}
        made = await self.devtools.send(None, "Target.createTarget", url="about:blank", **where)
        for page in visitor.pages:
            if page.target == made["targetId"]:
                # Its renderer can crash if it is sent on while it is still starting.
                await page.send("Runtime.evaluate", START_SECONDS, expression="0")
                return page
        raise Failed("the new page closed at once. Try again.")

    async def _run(self, profile: Path, task_status: trio.TaskStatus[None]) -> None:
        pipe = subprocess.PIPE
        process = await trio.lowlevel.open_process(
            program.command(self._context, profile),
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env=program.environment(profile),
            cwd="/",
            start_new_session=True,
        )
        assert process.stdin
        assert process.stdout
        assert process.stderr
        try:
            async with trio.open_nursery() as self._nursery:
                self._nursery.start_soon(self._listen, process.stderr)
                task_status.started()
                await self.devtools.run(process.stdin, process.stdout)
                self.stop("The browser crashed.")
        finally:
            with trio.CancelScope(shield=True):
                await process.stdin.aclose()  # which ends it, as the engine's death would
                with trio.move_on_after(STOP_SECONDS):
                    await process.wait()
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.wait()
                await process.stdout.aclose()
                await process.stderr.aclose()
                await trio.to_thread.run_sync(shutil.rmtree, profile, True)

    async def _listen(self, complaints: trio.abc.ReceiveStream) -> None:
        async for chunk in complaints:
            self._last_words = (self._last_words + chunk)[-1000:]

    def _hear(self, session: str | None, event: str, data: Data) -> None:
        page = self._sessions.get(session or "")
        if event == "Target.attachedToTarget":
            self._attach(page, data["sessionId"], data["targetInfo"])
        elif event == "Target.detachedFromTarget":
            if (gone := self._sessions.get(data["sessionId"])) is None:
                return
            del self._sessions[data["sessionId"]]
            if gone.session == data["sessionId"]:
                gone.forget(f"Page {gone.id} closed itself.")
                self._sessions = {s: p for s, p in self._sessions.items() if p is not gone}
        elif session and page and not page.is_closed:
            follow(page, session, event, data)

    def _attach(self, parent: Page | None, session: str, about: Data) -> None:
        partition, post = about.get("browserContextId", ""), self.devtools.post
        visitor = next((e for e in self._visitors.values() if e.partition == partition), None)
        if visitor and about["type"] == "page":
            page = self._adopt(visitor, session, about)
        else:  # a shared worker is no one page's, and is told of with the latest
            page = parent or (visitor.pages[-1] if visitor and visitor.pages else None)
        if page and about["type"] in (
            "page",
            "iframe",
            "worker",
            "shared_worker",
            "service_worker",
        ):
            self._sessions[session] = page
            if about["type"] in ("page", "iframe"):
                post(session, "Fetch.enable", patterns=[{"resourceType": "Document"}])
                post(session, "Page.enable")
                post(session, "Page.setInterceptFileChooserDialog", enabled=True, cancel=True)
            post(session, "Network.enable", maxPostDataSize=1, **_BODIES_KEPT)
            post(session, "Runtime.enable")
            post(session, "Log.enable")
            others = [{"type": "service_worker", "exclude": True}, {}]  # those come unparented
            post(session, "Target.setAutoAttach", filter=others, **_ATTACH)
        post(session, "Runtime.runIfWaitingForDebugger")

    def _adopt(self, visitor: Visitor, session: str, about: Data) -> Page | None:
        opener = next((e for e in visitor.pages if e.target == about.get("openerId")), None)
        if len(visitor.pages) >= MOST_PAGES:
            self.devtools.post(None, "Target.closeTarget", targetId=about["targetId"])
            if opener:
                opener.notes.append(f"A popup was closed: you have {MOST_PAGES} pages already.")
            return None
        page = Page(f"w{next(self._numbers)}", visitor, self.devtools, session, about["targetId"])
        visitor.pages.insert(0, page)
        if opener:
            opener.popups = [*opener.popups[-MOST_PAGES:], page]
            page.is_taken = opener.is_taken
        page.post("Emulation.setFocusEmulationEnabled", enabled=True)
        page.post("Runtime.addBinding", name="tellTitle", executionContextName=WORLD)
        page.post("Page.addScriptToEvaluateOnNewDocument", source=_TITLES, worldName=WORLD)
        page.resize(*SIZE)
        page.announce()
        return page
