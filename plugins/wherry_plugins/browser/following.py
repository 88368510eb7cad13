"""What the browser's events mean for a page."""

from contextlib import suppress

import trio

from wherry.api import PERSON, Call, Origin, Waiting, WherryError
from wherry_plugins.browser.addresses import site_of
from wherry_plugins.browser.devtools import Data
from wherry_plugins.browser.journal import GATE_ERROR, HELD
from wherry_plugins.browser.page import Held, Page
from wherry_plugins.browser.permits import Standing

MOST_QUESTIONS = 3
"""From one page between two actions, so that no page can fill the inbox."""
DIALOG_SECONDS = 60


def follow(page: Page, session: str, event: str, data: Data) -> None:
    """`session` is the page's own, or that of one of its frames or workers."""
    journal, errors = page.journal, page.journal.errors
    match event:
        case "Runtime.consoleAPICalled":
            journal.logged(data)
        case "Runtime.exceptionThrown":
            journal.thrown(data)
        case "Log.entryAdded" if data["entry"]["source"] != "worker":  # which speaks for itself
            journal.remarked(data)
        case "Fetch.requestPaused":
            page.visitor.context.nursery.start_soon(_judge, page, session, data)
        case _ if event.startswith("Network."):
            _network(page, session, event.removeprefix("Network."), data)
        case _ if session == page.session:
            _main_frame(page, event, data)
    if journal.errors != errors and journal.errors < 100:
        page.announce()
    page.stir()


def _main_frame(page: Page, event: str, data: Data) -> None:
    is_main = data.get("frameId") == page.target
    match event:
        case "Page.frameStartedLoading" if is_main:
            page.is_loading = page.is_leaving = True
        case "Page.frameStoppedLoading" if is_main:
            page.is_loading = page.is_leaving = False
        case "Page.navigatedWithinDocument" if is_main:
            page.url, page.is_leaving = data["url"], False
            page.announce()
        case "Page.frameNavigated" if data["frame"]["id"] == page.target:
            frame = data["frame"]
            page.url = frame.get("unreachableUrl") or frame["url"] + frame.get("urlFragment", "")
            page.site, page.is_leaving, page.journal.errors = site_of(page.url), False, 0
            page.title, page.documents = "", page.documents + 1
            page.held.clear()
            page.announce()
        case "Runtime.executionContextCreated":
            about = data["context"].get("auxData", {})
            if about.get("isDefault") and about["frameId"] == page.target:
                page.realm = data["context"]
        case "Runtime.bindingCalled" if data["payload"] != page.title:
            page.title = data["payload"]
            page.announce()
        case "Page.screencastFrame":
            page.screencast.take(data)
        case "Page.javascriptDialogOpening":
            page.visitor.context.nursery.start_soon(_answer, page, data["type"], data["message"])
        case "Page.javascriptDialogClosed":
            page.dialog = None
            page.announce()
        case "Page.fileChooserOpened":
            page.notes.append("The page asked for a file. The browser gives pages none.")
        case "Page.downloadWillBegin":
            page.notes.append("The page began a download. The browser saves none.")
        case "Inspector.targetCrashed":
            page.forget(f"Page {page.id} crashed.")
            page.close()


def _network(page: Page, session: str, event: str, data: Data) -> None:
    journal, name = page.journal, data.get("requestId", "")
    match event:
        case "requestWillBeSent":
            if redirect := data.get("redirectResponse"):
                journal.answered(name, redirect)
                journal.ended(name)
            page.visitor.secrets.note_headers(data["request"]["headers"])
            journal.began(session, name, data.get("type", "Other"), data["request"])
        case "requestWillBeSentExtraInfo":
            page.visitor.secrets.note_headers(data["headers"])
        case "webSocketCreated":
            journal.began(session, name, "WebSocket", data)
        case "responseReceived" | "webSocketHandshakeResponseReceived":
            journal.answered(name, data["response"])
        case "loadingFinished" | "webSocketClosed":
            journal.ended(name)
        case "loadingFailed" | "webSocketFrameError":
            _failed(page, name, data.get("errorText") or data.get("errorMessage") or "blocked")


def _failed(page: Page, name: str, cause: str) -> None:
    at_gate = GATE_ERROR in cause
    failure = "no connection" if at_gate else cause if cause.startswith("net::") else "failed"
    request = page.journal.ended(name, failure)
    if not (request and request.site and at_gate):
        return
    if page.visitor.gate.has_refused(request.site):
        request.outcome = HELD
        if request.site not in page.held:
            page.hold(request.site, Held(request.url))
    else:
        page.journal.write("error", "Failed to load resource: no connection", request.url)


async def _judge(page: Page, session: str, data: Data) -> None:
    """A document is stopped here, before the gate, so that the page stays as it was."""
    paused, may_load = {"requestId": data["requestId"]}, False
    with suppress(WherryError):
        may_load = await _may_load(page, data)
    if may_load:
        page.devtools.post(session, "Fetch.continueRequest", **paused)
    else:
        page.stopped += 1
        page.journal.ended(data.get("networkId", ""), HELD)
        page.devtools.post(session, "Fetch.failRequest", errorReason="Aborted", **paused)


async def _may_load(page: Page, data: Data) -> bool:
    visitor, url = page.visitor, data["request"]["url"]
    if (site := site_of(url)) is None:
        return False
    standing = (await visitor.permits.judge(visitor.seat, site)).standing
    if standing is Standing.WHERRY:
        page.notes.append(f"{site} is wherry's own, so it was not loaded.")
        return False
    if standing is not Standing.UNAPPROVED:
        return True
    if visitor.seat.owner == PERSON.id and data["frameId"] == page.target:
        await visitor.permits.give(visitor.seat, site)
        return True
    held = Held(url, data["frameId"], data["request"]["method"])
    page.hold(site, held)
    agent = visitor.context.callers.agent(visitor.seat.owner)
    if agent and not page.is_taken and page.questions < MOST_QUESTIONS:
        page.questions += 1
        call = Call(visitor.context, agent, Origin(str(visitor.seat.project)))
        try:
            await call.context.serve(call, "browser.allow", {"sites": [str(site)], "page": page.id})
        except Waiting as waiting:
            held.approval = str(waiting.details["approval"])
    return False


async def _answer(page: Page, kind: str, message: str) -> None:
    """A dialog stops the page until it is answered."""
    if page.is_taken:
        page.dialog = question = message[:1000] or "Leave this page?"
        page.announce()
        deadline = trio.current_time() + DIALOG_SECONDS
        if not await page.until(lambda: page.dialog is not question or not page.is_taken, deadline):
            page.post("Page.handleJavaScriptDialog", accept=False)
        if page.is_taken or page.dialog is not question:
            return
    accept = page.accepts or kind in ("alert", "beforeunload")
    page.post("Page.handleJavaScriptDialog", accept=accept)
    if kind != "beforeunload":
        answer = "OK" if accept else "Cancel. To say OK, click with accept"
        page.dialogs.append((message[:1000], answer))
