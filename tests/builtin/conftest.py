import pytest

from wherry_plugins.testkit.api import AgentPane


class Builtin(AgentPane):
    def __init__(self, engine, *args, **options):
        super().__init__(engine, "wherry", *args, **options)
        engine.wait_state(self.id, "idle")

    def turn(self, text):
        """The answer, or else why there is none."""
        self._engine.run("pane", "send", self.id, text, "--wait", "--timeout", "60")
        last = self.items("text", "result")
        return last[-1]["text"] or last[-2]["text"]

    def command(self, text, expected):
        self._engine.json("chat", "command", self.id, text)
        return self._engine.wait_text(self.id, expected)

    def items(self, *kinds):
        return [e for e in self._engine.json("chat", "show", self.id) if e["kind"] in kinds]


@pytest.fixture
def builtin(engine, project):
    """Opens a built-in agent. Mark the test `agents`, so that it can reach only loopback."""
    return lambda *args, **options: Builtin(engine, "--size", "250x100", *args, **options)
