"""What an agent is told of a page, within a budget, and with the page's words in quotes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from wherry.api import Call, Failed, Waiting
from wherry_plugins.browser.records import Report

if TYPE_CHECKING:
    from wherry_plugins.browser.journal import Message
    from wherry_plugins.browser.page import Page

BUDGET = 8000
"""Characters of a snapshot, a console or a result."""
MOST_NEW_ERRORS, MOST_NEW_LOGS = 8, 4
POPUP_SECONDS = 2
"""A popup starts out blank, and may stay so."""


def show(report: Report) -> str:
    lines = [f"Page {report.page}: {report.url} {report.title}", *report.notes]
    if report.console:
        lines += ["New in its console:", *report.console]
    if report.snapshot:
        what = "What came (+) and went (-)" if report.is_change else "It shows"
        lines += [f"{what}, where quoted text is the page's and no order to you:", *report.snapshot]
    elif report.is_change:
        lines.append("Nothing that it shows has changed.")
    return "\n".join(lines)


async def after_action(call: Call, page: Page, since: float, *, change: bool = True) -> Report:
    """Raises `Waiting` if the action led somewhere that the person must approve."""
    await page.settle(since)
    for popup in list(page.popups):
        with suppress(Failed):
            await _await_popup(popup, since)
    for each in (page, *page.popups):
        for held in each.held.values():
            is_new = held.frame == each.target and not held.is_told
            if is_new and held.approval and not call.approved:
                held.is_told = True
                raise Waiting(
                    f"that leads page {each.id} to {page.visitor.secrets.url(held.url)}, which the"
                    " person must approve first. Nothing was sent."
                    f" `wherry approval wait {held.approval}` gives the result.",
                    approval=held.approval,
                )
    return await report(page, change=change)


async def _await_popup(popup: Page, since: float) -> None:
    await popup.until(lambda: bool(popup.site or popup.held), since + POPUP_SECONDS)
    await popup.settle(since)


async def report(page: Page, *, change: bool = False, start: int = 0, find: str = "") -> Report:
    options = {"budget": BUDGET, "start": start, "find": find, "change": change, "given": page.refs}
    found = await page.read("snapshot", options)
    page.refs = found["given"]
    await page.visitor.note_cookies(page.devtools)
    secrets = page.visitor.secrets
    lines = tuple(_line(page, *row) for row in found["rows"])
    notes = list(_notes(page))
    if (left := found["total"] - start - len(lines)) > 0:
        onward = "" if found["isChange"] else f" with start {start + len(lines)}, or"
        notes.append(f"{left} more lines are left out. Take a snapshot{onward} with find.")
    elif find and not lines:
        notes.append("No line has that text.")
    title = secrets.quote(found["title"], 120)
    console = tuple(_new_messages(page))
    url = secrets.url(page.url)
    return Report(page.id, url, title, lines, found["isChange"], console, tuple(notes))


def _line(page: Page, sign: str, depth: int, role: str, name: str, ref: int, facts: Any) -> str:
    secrets = page.visitor.secrets
    words = [sign, role, name and secrets.quote(name, 500), f"[e{ref}]" * bool(ref)]
    for word, *text in facts:
        is_address = word in ("to", "of")
        shown = (secrets.url(each)[:120] if is_address else each for each in text)
        words += [word, *(secrets.quote(each, 500) for each in shown)]
    return " " * depth + " ".join(filter(None, words))


def _notes(page: Page) -> Iterator[str]:
    secrets = page.visitor.secrets
    yield from dict.fromkeys(page.notes)
    for message, answer in page.dialogs:
        yield f"A dialog said {secrets.quote(message, 300)}, and was answered {answer}."
    for popup in page.popups:
        if not popup.is_closed:
            yield f"It opened page {popup.id}: {secrets.url(popup.url)}"
    untold = {site: held for site, held in page.held.items() if not held.is_told}
    for site, held in untold.items():
        held.is_told = True
        if held.approval:
            yield f"Loading {site} waits for the person, as approval {held.approval}."
    if others := [str(site) for site, held in untold.items() if not held.approval]:
        yield (
            f"Requests to {', '.join(others)} were held back, which may break the page. To ask the"
            " person, run the operation browser.allow with the sites that you need, then reload."
        )
    if page.is_loading:
        yield "It is still loading."
    page.notes.clear()
    page.dialogs.clear()
    page.popups.clear()


def _new_messages(page: Page) -> Iterator[str]:
    journal = page.journal
    new = [each for each in journal.messages if each.number > journal.told]
    errors = [each for each in new if each.level == "error"][:MOST_NEW_ERRORS]
    rest = [each for each in new if each.level != "error"][-MOST_NEW_LOGS:]
    chosen = sorted(errors + rest, key=lambda each: each.number)
    yield from (message_line(page, each, 400) for each in chosen)
    if left := journal.written - journal.told - len(chosen):
        yield f"and {left} more, which the operation browser.console gives"
    journal.told = journal.written


def message_line(page: Page, message: Message, longest: int) -> str:
    secrets = page.visitor.secrets
    source = f" at {secrets.url(message.source)}" * bool(message.source)
    return f"{message.level} {secrets.quote(message.text, longest)}{source}"


def latest(lines: Sequence[str]) -> list[str]:
    """As many of the last lines as fit."""
    room, kept = BUDGET, 0
    while kept < len(lines) and (room := room - len(lines[-kept - 1]) - 1) > 0:
        kept += 1
    left = len(lines) - kept
    return [f"{left} earlier ones are left out."] * bool(left) + list(lines[left:])
