"""The scratch project, and what the scripted model says. The tools that it calls are real."""

from wherry_plugins.testkit.api import CallTool, Say, ScriptedModel

MODEL = "scripted-demo"
TESTS = "python3 -B -m unittest"
PACE = 0.06

PLAIN = "    return gross - discount\n"
ROUNDED = "    return round(gross - discount, 2)\n"
FLOORED = "    return max(gross - discount, 0)\n"
CART = "def total(prices, discount=0):\n    gross = sum(prices)\n"
BOTH = "    return round(max(gross - discount, 0), 2)\n"


def _test(module: str, check: str) -> str:
    return (
        f"import unittest\n\nimport {module}\n\n\nclass Test(unittest.TestCase):\n"
        f"    def test_it(self):\n        self.assertEqual({check})\n"
    )


FILES = {
    "README.md": "# shop\n\nA scratch project for wherry's demo.\n",
    "cart.py": CART + PLAIN,
    "tax.py": "RATE = 0.19\n",
    "test_cart.py": _test("cart", "cart.total([2, 3], 1), 4"),
}
PROMPTS = {
    "tax": "Raise the tax rate to 20%",
    "rounding": "Round totals to cents",
    "discounts": "Never let a discount make a total negative",
}


def _say(text: str) -> Say:
    return Say(text, PACE)


def _edit(path: str, **fields: str) -> CallTool:
    return CallTool("edit", {"path": path, **fields})


def _run(line: str) -> CallTool:
    return CallTool("run", {"command": [line]})


def script(model: ScriptedModel) -> None:
    model.on("", _say("I am a script, and know only the tour. A real model would answer that."))
    model.on(
        PROMPTS["rounding"],
        _say("I will look for where totals are worked out."),
        CallTool("code_search", {"query": "total"}),
        _say("Rounding in `cart.total` keeps every caller in step."),
        _edit("cart.py", old=PLAIN, new=ROUNDED),
        _edit("test_rounding.py", content=_test("cart", "cart.total([0.1, 0.2]), 0.3")),
        _run(TESTS),
        _say("Totals are now **rounded to cents**, with a test."),
    )
    model.on(
        PROMPTS["discounts"],
        _say("A discount that is larger than the cart should leave nothing to pay."),
        CallTool("code_read", {"path": "cart.py", "symbol": "total"}),
        _edit("cart.py", old=PLAIN, new=FLOORED),
        _edit("test_discounts.py", content=_test("cart", "cart.total([2], 5), 0")),
        _run(TESTS),
        _say("A total now **stops at zero**, with a test."),
    )
    model.on(
        PROMPTS["tax"],
        _say("That is one constant. My mode accepts edits, but each command needs your approval."),
        _edit("tax.py", old="0.19", new="0.20"),
        _edit("test_tax.py", content=_test("tax", "tax.RATE, 0.2")),
        _run(TESTS),
        _say("The rate is now **20%**."),
    )
    model.on(
        "git merge",
        _say("Another agent changed the same line. I will merge, and keep both changes."),
        _run("git add -A && git commit -qm 'Stop totals at zero' && git merge main"),
        _edit("cart.py", content=CART + BOTH),
        _run(f"{TESTS} && git commit -qam 'Merge main'"),
        _say("Totals are now rounded, and stop at zero."),
    )
