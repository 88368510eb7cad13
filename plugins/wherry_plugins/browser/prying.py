"""Script and requests, which ask each time anywhere but on a dev server."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import attrs
import trio

from wherry.api import Arg, BadInput, Call, Failed, Surface, operation
from wherry_plugins.browser import reports
from wherry_plugins.browser.addresses import site_of
from wherry_plugins.browser.records import Report
from wherry_plugins.browser.targets import ALLOWED, PageWord, check_judged, judged, the_page
from wherry_plugins.mcp.api import without_forgeries
from wherry_plugins.secrets.api import redact

if TYPE_CHECKING:
    from wherry_plugins.browser.devtools import Data
    from wherry_plugins.browser.journal import Request
    from wherry_plugins.browser.page import Page

LONGEST_SCRIPT = 20_000
SCRIPT_SECONDS = 10.0

_AS_JSON = """function (longest) {
  const plain = (_, v) =>
    v instanceof Node ? (v.outerHTML ?? v.textContent)
    : v instanceof Error ? v.stack
    : v instanceof Map || v instanceof Set || v instanceof NodeList ? [...v]
    : typeof v === "bigint" || typeof v === "function" ? String(v) : v;
  try { return JSON.stringify(this, plain).slice(0, longest); }
  catch { return JSON.stringify(String(this)); }
}"""


@attrs.frozen
class Script:
    script: Annotated[str, Arg("its last value is the result; it may await", "JS", stdin=True)]
    page: PageWord = None


@attrs.frozen
class Evaluated:
    value: str
    """As JSON, unless it is cut short."""
    threw: bool
    report: Report


def _asking(request: Script) -> str:
    if len(request.script) > LONGEST_SCRIPT:
        raise BadInput(f"that script is over the limit of {LONGEST_SCRIPT} characters.")
    gist = " ".join(request.script.split())
    return f"run a script in {{}}: {gist[:200]}{'…' * bool(gist[200:])}\n{request.script}"


def _show_value(result: Evaluated) -> str:
    verb = "threw" if result.threw else "gave"
    return f"The script {verb}, in the page's words: {result.value}\n{reports.show(result.report)}"


@operation(
    "browser.eval",
    access=ALLOWED,
    target=the_page(_asking, prying=lambda _: False),
    show=_show_value,
    passed=lambda result: not result.threw,
    surfaces=tuple(Surface),
)
async def evaluate(call: Call, request: Script) -> Evaluated:
    """Run JavaScript in a page. It sees no cookies, and asks the person on other sites."""
    async with judged(call) as page:
        since = trio.current_time()
        await page.send("Emulation.setDocumentCookieDisabled", disabled=True)
        try:
            check_judged(call, page)
            text, threw = await _run(page, request.script)
        finally:
            page.post("Emulation.setDocumentCookieDisabled", disabled=False)
            page.post("Runtime.releaseObjectGroup", objectGroup="wherry")
        report = await reports.after_action(call, page, since)
        text = "".join(filter(str.isprintable, page.visitor.secrets.clean(text)))
        value = without_forgeries(text[: reports.BUDGET]) + "…" * (len(text) > reports.BUDGET)
        return Evaluated(value, threw, report)


async def _run(page: Page, script: str) -> tuple[str, bool]:
    # By naming the realm, it cannot land in the next document, which may be another site's.
    if page.realm is None or site_of(page.realm["origin"]) not in (None, page.site):
        raise Failed(f"page {page.id} is between two documents. Try again.")
    options = {"awaitPromise": True, "objectGroup": "wherry"}
    reply = await page.send(
        "Runtime.evaluate",
        SCRIPT_SECONDS,
        expression=script,
        uniqueContextId=page.realm["uniqueId"],
        replMode=True,
        **options,
    )
    if reply["result"].get("subtype") == "promise" and "exceptionDetails" not in reply:
        promise = reply["result"]["objectId"]
        reply = await page.send("Runtime.awaitPromise", SCRIPT_SECONDS, promiseObjectId=promise)
    return await _as_json(page, reply["result"]), "exceptionDetails" in reply


async def _as_json(page: Page, value: Data) -> str:
    longest = 2 * reports.BUDGET  # a secret must be whole to be recognised
    if "objectId" not in value or value.get("subtype") == "error":
        if value["type"] == "undefined":
            return "undefined"
        plain = value.get("value", value.get("description"))
        return json.dumps(plain[:longest] if isinstance(plain, str) else plain, ensure_ascii=False)
    reply = await page.send(
        "Runtime.callFunctionOn",
        objectId=value["objectId"],
        functionDeclaration=_AS_JSON,
        arguments=[{"value": longest}],
    )
    text = str(reply["result"].get("value"))
    with suppress(ValueError):  # the page can replace JSON.stringify, so this is not taken on trust
        return json.dumps(json.loads(text), ensure_ascii=False, separators=(",", ":"))
    return json.dumps(text[:longest], ensure_ascii=False)


@attrs.frozen
class Requests:
    number: Annotated[
        int | None, Arg("give this one's headers and answer", "N", positional=True)
    ] = None
    elsewhere: Annotated[bool, Arg("those to other sites too, which asks the person")] = False
    page: PageWord = None


def _reading(request: Requests) -> str:
    which = "the requests" if request.number is None else f"request {request.number} and its answer"
    return f"read {which}{', to any site,' * request.elsewhere} of {{}}"


@operation(
    "browser.requests",
    access=ALLOWED,
    target=the_page(_reading, prying=lambda request: request.elsewhere),
    show=lambda lines: "\n".join(lines) or "The page has made no requests.",
    reads=True,
)
async def requests(call: Call, request: Requests) -> list[str]:
    """List a page's requests, or read one, without cookies or authorisation headers."""
    from wherry_plugins.browser.journal import HELD

    async with judged(call) as page:
        visitor, made = page.visitor, list(page.journal.requests)
        await visitor.note_cookies(page.devtools)
        is_all = request.elsewhere or call.caller.is_person
        sites = {each.site for each in made}
        free = {e for e in sites if is_all or e == page.site or await visitor.is_dev_server(e)}
        check_judged(call, page)
        shown = [each for each in made if each.site in free or each.outcome == HELD]
        more = f"{len(made) - len(shown)} went to other sites: elsewhere asks the person for those."
        others = [more] * (len(shown) < len(made))
        if request.number is None:
            return reports.latest([*(_line(page, each) for each in shown), *others])
        for each in shown:
            if each.number == request.number:
                return await _whole(page, each)
        raise BadInput(" ".join([f"there is no request {request.number} to show.", *others]))


def _line(page: Page, request: Request) -> str:
    took = "" if request.seconds is None else f", {request.seconds * 1000:.0f} ms"
    url = page.visitor.secrets.url(request.url)
    return f"{request.number} {request.method[:20]} {url} {request.outcome} ({request.kind}{took})"


async def _whole(page: Page, request: Request) -> list[str]:
    quote, lines = page.visitor.secrets.quote, [_line(page, request)]
    lines += [f"sent {quote(each, 300)}" for each in request.headers]
    lines += [f"got {quote(each, 300)}" for each in request.answer_headers]
    # A redirect has the id of the request that it led to, which may be another site's.
    if request.outcome.isdecimal() and not request.outcome.startswith("3"):
        with suppress(Failed):  # the browser has let it go
            asked = {"requestId": request.id}
            body = await page.devtools.send(request.session, "Network.getResponseBody", **asked)
            if not body["base64Encoded"]:
                text = redact(page.visitor.secrets.clean(body["body"][: 2 * reports.BUDGET]))
                lines.append(f"body {quote(text, reports.BUDGET // 2)}")
    return lines
