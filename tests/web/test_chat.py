import re

import pytest
from playwright.sync_api import expect

from wherry_plugins.testkit.api import Ask, Hold, Run, Say, WriteFile
from wherry_plugins.testkit.browser import tile

pytestmark = pytest.mark.slow

REPLY = """## Rounded

Totals are now **rounded** in `cart.py`:

- to cents, see [the docs](https://docs.example.invalid/round)
- <img src=x onerror=alert(1)> ![a chart](http://127.0.0.1:9/x.png) [run](javascript:alert(1))

```python
return round(gross, 2)
```

| Case | Total |
|---|---|
| three thirds | 1.00 |
"""


def click(button):
    expect(button).to_have_attribute("aria-disabled", "false")
    button.click()


def test_claude_code_and_gemini_chat(claude, gemini, engine, model, project, chromium):
    gemini.trust(project.path)
    hold = Hold()
    model.on(
        "Round", Say("I will start with the cart."), WriteFile("cart.py", "a\nb\n"), Say(REPLY)
    )
    model.on("Ask me", Ask("Which way?", ["Half up " * 9, "Half even"]), Say("Going on."), hold)
    model.on("Test", Run("touch tested"), Say("The tests pass."))
    page = chromium.open()
    for name, title in (("claude", "Claude Code"), ("gemini", "Gemini CLI")):
        page.get_by_role("button", name="New agent").first.click()
        for choice in (title, "Chat", "Its own worktree"):
            page.get_by_role("dialog").get_by_role("radio", name=re.compile(f"^{choice}")).check()
        page.get_by_role("button", name="Start", exact=True).click()
        chat = tile(page, name)
        expect(chat.get_by_label(f"Message to {name}")).to_be_focused()
        page.keyboard.type("Round totals to cents\n")
        expect(chat.locator(".request")).to_contain_text("+b", timeout=90_000)
        click(chat.get_by_role("button", name="Approve once"))
        expect(chat.get_by_role("cell", name="three thirds")).to_be_visible()
        expect(chat.locator(".markdown").last).to_contain_text("<img src=x onerror=alert(1)>")
        assert chat.locator(".markdown img, a[href^=javascript]").count() == 0
        chat.locator("summary").last.click()
        expect(chat.locator("details .added").last).to_contain_text("+b")
        chat.get_by_label(f"Message to {name}").fill("Test it")
        page.keyboard.press("Enter")
        expect(chat.locator(".request")).to_contain_text("touch tested")
        click(chat.get_by_role("button", name="Approve once"))
        expect(chat).to_contain_text("The tests pass.")

    chat = tile(page, "claude")
    chat.get_by_label("Message to claude").fill("Ask me how")
    page.keyboard.press("Enter")
    expect(chat.get_by_role("button", name="Half even")).to_be_visible()
    assert page.locator(".card .answers").evaluate("e => e.scrollWidth <= e.clientWidth")
    page.keyboard.type("And then this\n")
    expect(chat.locator(".queued")).to_contain_text("And then this")
    chromium.check_accessibility(page)
    chat.get_by_role("button", name="Cancel turn").click()
    click(chat.get_by_role("button", name="Half even"))
    hold.wait_reached()
    engine.json("engine", "restart")
    page.reload()
    expect(chat).to_contain_text("Going on.")
    chat.get_by_role("button", name="Stop claude").click()
    expect(chat).to_contain_text("Interrupted")
    assert "Half even" in model.turns[-1].results[0]


def test_a_key_is_typed_into_its_own_field(engine, model, project, chromium):
    model.on("hello", Say("Connected."))
    page = chromium.open()
    page.get_by_role("button", name="New agent").first.click()
    page.get_by_role("radio", name="Built-in agent").check()
    page.get_by_role("button", name="Start", exact=True).click()
    chat = tile(page, "wherry")
    expect(box := chat.get_by_label("Message to wherry")).to_be_focused()
    page.keyboard.type(f"/connect openai {model.url}/v1 some-model\n")
    expect(chat.locator("input[type=password]")).to_be_focused()
    expect(chat.get_by_role("button", name="Decline")).to_have_attribute("aria-disabled", "false")
    page.keyboard.type("my-own-key\n")
    expect(box).to_be_focused()
    expect(chat).to_contain_text("some-model · ask")
    page.keyboard.type("hello")
    page.reload()
    box.press("Enter")
    expect(chat).to_contain_text("Connected.")
    assert "my-own-key" in str(model.requests[-1].headers)
    assert "my-own-key" not in chat.inner_text() + str(model.requests[-1].body)
