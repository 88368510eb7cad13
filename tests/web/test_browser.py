import json
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import expect

from wherry_plugins.testkit.api import eventually, require

SERVER = Path(__file__).parents[1] / "browser/dev_server.py"
# The field fills the window's top left quarter, and the button its top right.
SIGN_IN = """<title><b>Sign in</b></title><body style="margin:0"><img src="http://cdn.test/a.png">
<input id=who aria-label=Name style="position:fixed;inset:0 auto auto 0;width:49vw;height:50vh">
<button style="position:fixed;inset:0 0 auto auto;width:49vw;height:50vh"
onclick="if (confirm('Sure?')) document.title = 'Hello ' + who.value">Go</button>"""


def test_watching_and_taking_over(stand_in, engine, sandbox, chromium):
    engine.json("config", "set", "browser.program", require("chromium"))
    agent = stand_in("--name", "first")
    engine.open("--", "python3", "-IS", SERVER, sandbox.home / "port", "8123")
    page = chromium.open()
    page.get_by_role("navigation", name="Rail").get_by_role("button", name="Browser").click()
    panel = page.get_by_role("complementary", name="Browser")
    expect(panel).to_contain_text("No page is open")
    assert agent.run("browser", "open", f"8123/html?{quote(SIGN_IN)}")[0] == 0
    expect(panel).to_contain_text("<b>Sign in</b>")
    expect(panel.get_by_role("list", name="Held back")).to_contain_text("cdn.test")
    thumbnail = panel.locator("img")
    before = thumbnail.get_attribute("src")
    agent.run("browser", "eval", "who.style.background = 'teal'")
    expect(thumbnail).not_to_have_attribute("src", before)

    panel.get_by_role("button", name="Take over").click()
    sheet = page.get_by_role("region", name="Page w1 of first")
    expect(sheet).to_contain_text("You have this page")
    code, said = agent.run("browser", "snapshot")
    assert (code, "the person has taken over" in said) == (3, True)
    picture = sheet.get_by_role("img", name="The page")
    picture.click(position={"x": 50, "y": 50})
    page.keyboard.type("Ann +x")
    page.keyboard.press("Backspace")
    page.evaluate("navigator.clipboard.writeText('1')")
    page.keyboard.press("Control+v")
    page.keyboard.press("Escape")
    box = picture.bounding_box()
    picture.click(position={"x": box["width"] * 0.55, "y": box["height"] * 0.45})
    expect(sheet.get_by_role("alert")).to_contain_text("Sure?")
    chromium.check_accessibility(page)
    sheet.get_by_role("button", name="OK").click()
    expect(panel).to_contain_text("Hello Ann +1")
    sheet.get_by_label("Address").fill("localhost:8123")
    page.keyboard.press("Enter")
    expect(panel).to_contain_text("Shop")
    sheet.get_by_role("button", name="Hand back").click()
    expect(sheet).to_contain_text("You are watching first")
    assert json.loads(agent.run("browser", "snapshot", "--json")[1])["title"] == '"Shop"'

    page.get_by_label("A port or site for every agent").fill("8080")
    page.keyboard.press("Enter")
    panel.get_by_role("button", name="Revoke localhost:8080 for every agent").click()
    eventually(lambda: not engine.json("browser", "allowed"), "the port to be revoked")
    engine.json("pane", "close", agent.id)
    expect(panel).to_contain_text("No page is open")
    expect(sheet).to_be_hidden()
