import time

from playwright.sync_api import expect

from wherry_plugins.testkit.api import eventually
from wherry_plugins.testkit.browser import card


def test_absences_adding_arming_and_landing(stand_in, engine, project, chromium):
    engine.configure('[autonomy]\npreset = "manual"\n')
    agent = stand_in("--name", "first")
    page = open_after_an_absence(engine, project, chromium)
    page.get_by_role("navigation", name="Rail").get_by_role("button", name="Automations").click()
    page.get_by_role("button", name="New automation").click()
    page.get_by_label("Name", exact=True).fill("news")
    page.get_by_role("textbox", name="Prompt").fill("shell echo '<b>fine</b>' > NEWS")
    schedule, preview = page.get_by_role("textbox", name="Schedule"), page.get_by_label("Next runs")
    schedule.fill("0 25 * * *")
    expect(preview).to_contain_text("its hour is wrong")
    schedule.fill("30 2 29 february *")
    expect(preview).to_contain_text("Feb 29, 2:30")
    chromium.check_accessibility(page)
    page.get_by_role("button", name="Add and arm").click()
    page.get_by_role("region", name="Set up").get_by_role("button", name="Run now").click()
    expect(page.get_by_role("region", name="Inbox")).to_contain_text("<b>fine</b>")

    agent.run("automation", "add", "theirs", "--cron", "@yearly", "--command", "make")
    expect(page.get_by_role("region", name="Waits to be armed")).to_contain_text("from first")
    expect(card(page, "first").get_by_role("button", name="Arm it")).to_be_visible()
    chromium.check_accessibility(page)
    page.get_by_role("button", name="Arm", exact=True).click()
    expect(card(page, "first").locator(".request")).to_be_hidden()

    page.get_by_role("button", name="Review and land").click()
    expect(page.locator(".sheet .diff")).to_contain_text("<b>fine</b>")
    chromium.check_accessibility(page)
    page.get_by_role("button", name="Land", exact=True).click()
    expect(page.get_by_role("region", name="Inbox")).to_be_hidden()
    assert (project.path / "NEWS").read_text() == "<b>fine</b>\n"


def open_after_an_absence(engine, project, chromium):
    """Input outside any pane ends an absence."""
    log = project.path / "log"
    engine.json("automation", "add", "a", "--away", "--after", "1s", "--command", "echo >> log")
    eventually(lambda: engine.json("automation", "summary")["ran"], "the first absence")
    page = chromium.open()
    expect(page.get_by_text("Ran: a.")).to_be_visible()
    eventually(lambda: log.read_text() == "\n" * 2, "a second absence")
    page.clock.set_system_time(time.time() + 60)
    page.mouse.move(50, 50)
    eventually(lambda: log.read_text() == "\n" * 3, "a third absence")
    engine.json("automation", "remove", "a")
    return page
