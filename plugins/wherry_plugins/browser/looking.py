"""Looking at a page: its snapshot, picture and console."""

import base64
import time
from pathlib import Path
from typing import Annotated

import attrs
import trio

from wherry.api import Arg, Call, Failed, Surface, Waiting, operation
from wherry_plugins.browser import reports
from wherry_plugins.browser.records import Report
from wherry_plugins.browser.targets import ALLOWED, PageWord, judged, refuse_taken, the_page
from wherry_plugins.mcp.api import Picture

LONGEST_WAIT = 30.0
TALLEST = 6000
MOST_PICTURES = 50
TOOL = tuple(Surface)


@attrs.frozen
class Snapshot:
    find: Annotated[str, Arg("only the lines that have this text", "TEXT")] = ""
    start: Annotated[int, Arg("skip this many lines", "N")] = attrs.field(
        default=0, validator=attrs.validators.ge(0)
    )
    until: Annotated[str, Arg("first wait for this text to show", "TEXT")] = ""
    timeout: Annotated[float, Arg("of that wait (default 10)", "SECONDS", for_people=True)] = 10
    page: PageWord = None


@operation(
    "browser.snapshot",
    access=ALLOWED,
    target=the_page("read"),
    show=reports.show,
    surfaces=TOOL,
    reads=True,
)
async def snapshot(call: Call, request: Snapshot) -> Report:
    """Read a page as text, with refs to click and type in, and what is new in its console."""
    from wherry_plugins.browser.devtools import Declined

    async with judged(call) as page:
        seconds = min(request.timeout, LONGEST_WAIT)
        deadline = trio.current_time() + seconds
        while request.until:
            try:
                if await page.read("has", request.until):
                    break
            except Declined:  # it has gone on to another document
                await page.arrive()
            if trio.current_time() > deadline:
                raise Waiting(f"page {page.id} did not show that in {seconds:.0f} seconds.")
            await trio.sleep(0.1)
            refuse_taken(call, page)
        return await reports.report(page, start=request.start, find=request.find)


@attrs.frozen
class Screenshot:
    full: Annotated[bool, Arg("the whole page, not only the window")] = False
    page: PageWord = None


def _save(folder: Path, name: str, data: str) -> Path:
    folder.mkdir(exist_ok=True)
    for old in sorted(folder.iterdir())[: 1 - MOST_PICTURES]:
        old.unlink(missing_ok=True)
    file = folder / f"{time.time_ns() // 1000}-{name}.jpg"
    file.write_bytes(base64.b64decode(data))
    return file


@operation(
    "browser.screenshot",
    access=ALLOWED,
    target=the_page("take a picture of"),
    show=lambda picture: str(picture.path),
    surfaces=TOOL,
    reads=True,
)
async def screenshot(call: Call, request: Screenshot) -> Picture:
    """Take a picture of a page, for its looks. A snapshot costs less."""
    async with judged(call) as page:
        options: dict[str, object] = {"format": "jpeg", "quality": 80, "optimizeForSpeed": True}
        if request.full:
            height = (await page.send("Page.getLayoutMetrics"))["cssContentSize"]["height"]
            if height > TALLEST:
                call.notices.append(f"the picture has only the first {TALLEST} pixels.")
            clip = {"x": 0, "y": 0, "width": page.size[0], "height": min(height, TALLEST)}
            options |= {"clip": clip | {"scale": 1}, "captureBeyondViewport": True}
        data = (await page.send("Page.captureScreenshot", **options))["data"]
    folder = call.context.folder() / "pictures"
    try:
        return Picture(await trio.to_thread.run_sync(_save, folder, page.id, data), "image/jpeg")
    except OSError as error:
        raise Failed(f"cannot save the picture in {folder}: {error.strerror}.") from None


@attrs.frozen
class Console:
    errors: Annotated[bool, Arg("only errors")] = False
    page: PageWord = None


@operation(
    "browser.console",
    access=ALLOWED,
    target=the_page("read the console of"),
    show=lambda lines: "\n".join(lines) or "The console has nothing.",
    reads=True,
)
async def console(call: Call, request: Console) -> list[str]:
    """Read a page's console. Quoted text is the page's."""
    async with judged(call) as page:
        await page.visitor.note_cookies(page.devtools)
        wanted = (e for e in page.journal.messages if e.level == "error" or not request.errors)
        return reports.latest([reports.message_line(page, each, 1500) for each in wanted])
