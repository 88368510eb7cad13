import pytest

from wherry_plugins.testkit.api import Run, Say, WriteFile

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]


def test_claude_code_and_gemini_chat(claude, gemini, engine, model, project, app):
    gemini.trust(project.path)
    model.on("write notes", WriteFile("notes.md", "漢字\n"), Say("It is **written**."))
    model.on("test it", Run("touch tested"), Say("The tests pass."))
    ui = app(size=(100, 40))
    for name in ("claude", "gemini"):
        rows = ui.shows("Which agent?").partition("Which agent?")[2].split("\n")[2:]
        ui.send(
            "j" * next(n for n, row in enumerate(rows) if "chat" in row and name in row.lower())
        )
        ui.send("\r")
        ui.is_on(name)
        engine.wait_state(name, "idle", 90)
        ui.send("Please\x1b\rwrite notes\r")
        assert "+漢字" in ui.shows("y approves once", 60)
        ui.send("y")
        ui.shows("It is written.")
        assert model.turns[-1].prompt.endswith("Please\nwrite notes")
        ui.send("test it\r")
        ui.shows("y approves once")
        ui.press("dashboard")
        ui.shows("◆ 1 needs you")
        ui.choose(f"{name} asks")
        ui.send("\r")
        assert "touch tested" in ui.shows("approve once")
        ui.send("y")
        ui.hides(f"{name} asks")
        ui.press("escape")
        ui.shows("The tests pass.")
        (project.path / "notes.md").unlink(missing_ok=True)
        ui.press("dashboard")
        ui.choose("New agent")
        ui.send("\r")
