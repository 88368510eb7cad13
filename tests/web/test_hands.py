from playwright.sync_api import expect

from wherry_plugins.testkit.api import require
from wherry_plugins.testkit.browser import card


def test_an_edit_is_approved_and_a_command_is_jailed(stand_in, project, chromium):
    require("bwrap")
    project.commit("More", {"a.py": "one\ntwo\n"})
    agent = stand_in("--name", "first")
    page = chromium.open()
    page.get_by_role("navigation", name="Rail").get_by_role("button", name="Edits and").click()
    agent.run("edit", "a.py", "--old", "two", "--new", "<b>2</b>")
    expect(card(page, "first").locator(".request .added").last).to_have_text("+<b>2</b>")
    approve = card(page, "first").get_by_role("button", name="Approve once")
    expect(approve).to_have_attribute("aria-disabled", "false")
    approve.click()
    panel = page.get_by_role("complementary", name="Edits and commands")
    panel.get_by_role("button", name="Turn on").click()
    expect(panel).to_contain_text("The jail is on")
    agent.start("run", "--", "echo started; rm a.py; sleep 99")
    panel.get_by_role("button", name="Stop").click()
    expect(panel).to_contain_text("was stopped by the person")
    agent.run("run", "--", "echo built; rm a.py")
    chromium.check_accessibility(page)
    panel.get_by_role("button", name="echo built").click()
    expect(page.locator(".hands-sheet")).to_contain_text("deleted a.py")
    panel.get_by_role("button", name="+1 -1").click()
    expect(page.get_by_text("<b>2</b>")).to_be_visible()
