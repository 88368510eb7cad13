import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from wherry_plugins.testkit.browser import card, tile
from wherry_plugins.testkit.processes import living_in

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]


def its_folder(terminal):
    return Path(re.search(r"agents in (\S+)/home/shop", terminal.raw.decode(errors="replace"))[1])


def test_in_the_terminal_app(engine, sandbox):
    terminal = sandbox.terminal(["wherry", "demo"], size=(140, 44))
    terminal.wait_text("The model is scripted", 90)
    root = its_folder(terminal)
    terminal.wait_text("asks to run the tests", 90)
    terminal.send("\x1d")
    terminal.wait_text("y approves once")
    terminal.send("y")
    terminal.wait_text("That is the tour", 120)
    assert "round(max(gross - discount, 0), 2)" in (root / "home/shop/cart.py").read_text()
    assert (root / "home/shop/tax.py").read_text() == "RATE = 0.20\n"
    terminal.send("\x1b[20~")
    assert terminal.wait_exit() == 0
    assert not root.exists()
    assert living_in(root) == []
    assert engine.json("pane", "list", "--all") == engine.json("trust", "list") == []


def test_in_the_web_app(engine, sandbox, chromium):
    terminal = sandbox.terminal(["wherry", "demo", "--web"], size=(200, 20))
    url = re.search(r"http\S+", terminal.wait_text("Ctrl+C ends", 90))[0]
    root = its_folder(terminal)
    page = chromium.context.new_page()
    page.set_viewport_size({"width": 1500, "height": 900})
    page.goto(url)
    expect(card(page, "discounts")).to_contain_text("cart.py", timeout=90_000)
    reject = tile(page, "tax").get_by_role("button", name="Reject", exact=True)
    expect(reject).to_have_attribute("aria-disabled", "false")
    reject.click()
    expect(tile(page, "tour")).to_contain_text("Landed fleet-rounding", timeout=60_000)
    assert (root / "home/shop/tax.py").read_text() == "RATE = 0.19\n"
    page.close()
    terminal.send("\x03")
    assert terminal.wait_exit() == 0
    assert not root.exists()
