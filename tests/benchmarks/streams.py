"""The output that panes are flooded with."""

import os
import random
import string
from pathlib import Path

from wherry_plugins.terminals.host.sequences import for_viewers
from wherry_plugins.testkit.api import Claude, Codex, Repo, Sandbox, Say, ScriptedModel

SIZE = (200, 50)


def _lines(seed):
    pick = random.Random(seed)
    letters = string.ascii_lowercase + " " * 5
    return pick, ["".join(pick.choices(letters, k=pick.randint(40, 120))) for _ in range(12_000)]


def plain():
    return "".join(f"{line}\n" for line in _lines(1)[1]).encode()


def coloured():
    """Four styled spans a line."""
    pick, lines = _lines(2)

    def styled(line):
        quarter = len(line) // 4
        spans = (line[at * quarter : (at + 1) * quarter] for at in range(4))
        return "".join(f"\x1b[1;{pick.randint(31, 37)}m{span}\x1b[0m" for span in spans)

    return "".join(f"{styled(line)}\n" for line in lines).encode()


def recorded(cli):
    """What a real agent draws while a long reply streams in, without its terminal queries."""
    installed = Path(os.environ["WHERRY_TEST_AGENTS"])
    reply = "\n\n".join(
        f"**{line[:9].strip()}** {line} `{line[-9:]}`" for line in _lines(3)[1][:120]
    )
    with Sandbox(isolated=True) as sandbox, ScriptedModel(sandbox) as model:
        agent = {"claude": Claude, "codex": Codex}[cli](sandbox, model, installed)
        repo = Repo.create(sandbox)
        agent.trust(repo.path)
        model.on("explain", Say(f"{reply} FINISHED", delay=0.004))
        flags = ["--no-daemon"] if cli == "codex" else []
        terminal = sandbox.terminal([cli, *flags, "--", "explain"], size=SIZE, cwd=repo.path)
        terminal.wait_text("FINISHED", 120)
        return for_viewers(terminal.raw).replace(b"\r\n", b"\n")
