"""Starts Aider with its records outside the project."""

import json
import shlex
import shutil
import uuid
from functools import partial
from pathlib import Path

import trio

from wherry.api import BadInput, Context, Plugin, hookimpl, make_private
from wherry_plugins.agents.api import Adapter, Keys, Launch, Setup, read_event
from wherry_plugins.aider.screens import RULES, read_draft, read_model
from wherry_plugins.git.api import Git

_MAP_CACHE = ".aider.tags.cache.v4/"
"""Aider keeps this at the top of the checkout, and has no option to move it."""

NO_MAP = (
    "Aider starts without its repository map, whose cache would show in `git status`. To have the"
    " map, add `.aider*` to .gitignore or .git/info/exclude."
)


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(summary="Runs Aider.", requires=[Git])


@hookimpl
def wherry_agent_adapter(context: Context) -> Adapter:
    return Adapter(
        name="aider",
        title="Aider",
        program="aider",
        install="uv tool install --python 3.12 aider-chat",
        places=("~/.local/bin/aider",),
        rules=RULES,
        keys=Keys(
            read_draft=read_draft,
            confirms=False,
            interrupt=(b"\x03",),
            approve=b"y\r",
            reject=b"n\r",
        ),
        speaks_mcp=False,
        resumes=True,
        forks=True,
        setup=partial(_setup, context),
        read_hook=read_event,
        read_model=read_model,
    )


async def _setup(context: Context, launch: Launch) -> Setup:
    """Of an option given twice, the last counts, so the person's own beat all of these."""
    resume = launch.resume
    conversation = resume.conversation if resume and not resume.fork else str(uuid.uuid4())
    arguments = await trio.to_thread.run_sync(_files, context.folder(), launch, conversation)
    if not launch.values("--map-tokens") and await _map_would_show(context, launch):
        arguments.append("--map-tokens=0")
        launch.notices.append(NO_MAP)
    arguments += [f"--model={launch.model}"] if launch.model else []
    arguments += ["--yes-always"] * launch.autonomous
    return Setup(
        arguments=["--no-gitignore", *arguments, *launch.arguments],
        conversation=conversation,
        model=next(reversed(launch.values("--model")), None),
    )


async def _map_would_show(context: Context, launch: Launch) -> bool:
    if (top := launch.pane.checkout) is None or not await trio.Path(top, ".git").exists():
        return False
    ignored = await context.get(Git).run(top, "check-ignore", _MAP_CACHE, ok=(0, 1))
    return not ignored.text


def _files(own: Path, launch: Launch, conversation: str) -> list[str]:
    make_private(chats := own / "conversations")
    history = chats / f"{Path(conversation).name}.md"
    if resume := launch.resume:
        source = chats / f"{Path(resume.conversation).name}.md"
        source = Path(resume.transcript) if resume.transcript else source
        if not source.is_file():
            raise BadInput(f"cannot carry on Aider's conversation: {source} is gone.")
        if source != history:
            shutil.copyfile(source, history)
    # Aider has no events. Its one signal, that a reply has ended, names the transcript.
    named = next(reversed(launch.values("--chat-history-file")), history)
    event = launch.folder / "event.json"
    transcript = str(launch.pane.dir / named)
    event.write_text(json.dumps({"hook_event_name": "Waiting", "transcript_path": transcript}))
    return [
        f"--chat-history-file={history}",
        f"--input-history-file={own / 'input.history'}",
        "--notifications",
        f"--notifications-command={shlex.quote(str(launch.hook))} < {shlex.quote(str(event))}",
        *["--restore-chat-history"] * bool(resume),
        *_briefing(launch),
    ]


def _briefing(launch: Launch) -> list[str]:
    """Not by `--read`, which would replace the `read` list in the person's own settings."""
    if not launch.briefing:
        return []
    briefing, commands = launch.folder / "briefing.md", launch.folder / "commands"
    briefing.write_text(launch.briefing, encoding="utf-8")
    commands.write_text(f'/read-only "{briefing}"\n', encoding="utf-8")
    return [f"--load={commands}"]
