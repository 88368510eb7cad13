"""What a trusted project tells the built-in agent: instructions, skills and named agents."""

import os
import re
from pathlib import Path
from typing import Any

import attrs

from wherry.api import UNGOVERNED, BadInput, Call, Nothing, Refused, decode, operation
from wherry_plugins.builtin.operations import own_pane
from wherry_plugins.builtin.seats import Role
from wherry_plugins.files.api import Files, admit
from wherry_plugins.panes.api import own_place
from wherry_plugins.snapshots.api import in_thread

INSTRUCTIONS = ("wherry.md", "agents.md")
SKILLS = (".wherry/skills", ".agents/skills", ".claude/skills")
ROLES = ".wherry/agents"
LONGEST = 64 << 10
MOST_SKILLS = 200
LONGEST_DESCRIPTION = 1024
_FRONT = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)


@attrs.frozen
class Skill:
    name: str
    description: str
    file: Path


@attrs.frozen
class Guidance:
    instructions: dict[str, str]
    """By file, the outermost first."""
    skills: list[Skill]
    roles: list[Role]
    problems: list[str]


async def _text(call: Call, file: Path, inside: Path) -> str:
    """A link that leads out of the project must not send some other file to the model."""
    if not (spot := await admit(call, str(file))).path.is_relative_to(inside):
        raise Refused(f"{file} leads outside {inside}.")
    if len(text := (await call.context.get(Files).read(spot)).text) > LONGEST:
        raise BadInput(f"{file} is over the limit of {LONGEST:,} characters.")
    return text.encode(errors="replace").decode()


def _split(file: Path, text: str) -> tuple[dict[str, Any], str]:
    import yaml

    if (front := _FRONT.match(text)) is None:
        return {}, text.strip()
    try:
        fields = yaml.load(front[1], yaml.BaseLoader) or {}  # every value stays text
    except (yaml.YAMLError, RecursionError) as error:
        raise BadInput(f"{file} has a mistake at its top: {' '.join(str(error).split())}") from None
    if not isinstance(fields, dict):
        raise BadInput(f"{file} must start with lines such as `description: ...`.")
    return {key.lower(): value for key, value in fields.items()}, text[front.end() :].strip()


def _named(folder: Path, *names: str) -> list[Path]:
    """In any letter case, and in the order of `names`."""
    found = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [folder / each for name in names for each in found if each.lower() == name]


def _role_files(root: Path) -> dict[str, Path]:
    return {each.stem.lower(): each for each in sorted((root / ROLES).glob("*.[mM][dD]"))}


def _skill_files(root: Path) -> list[Path]:
    folders = (each for place in SKILLS for each in sorted((root / place).glob("*")))
    return [file for each in folders for file in _named(each, "skill.md")[:1]][:MOST_SKILLS]


async def role_named(call: Call, root: Path, name: str) -> Role:
    if (file := (files := await in_thread(_role_files, root)).get(name.lower())) is None:
        raise BadInput(
            f"there is no {root / ROLES}/{name}.md. It has: {', '.join(files) or 'none'}."
        )
    fields, prompt = await in_thread(_split, file, await _text(call, file, root))
    if isinstance(tools := fields.get("tools"), str):
        fields["tools"] = tools.replace(",", " ").split()
    if fields.get("model") in ("", "inherit"):
        del fields["model"]
    # Strictly, since a misspelt `tools` would leave it every tool.
    return decode(fields | {"name": name.lower(), "prompt": prompt}, Role, str(file))


async def _skill(call: Call, file: Path, root: Path) -> Skill:
    fields, _ = await in_thread(_split, file, await _text(call, file, root))
    if not isinstance(about := fields.get("description"), str):
        raise BadInput(f"{file} needs a `description:` between two --- lines at its top.")
    return Skill(file.parent.name, " ".join(about.split())[:LONGEST_DESCRIPTION], file)


@operation("builtin.guidance", access=UNGOVERNED, surfaces=(), reads=True)
async def guidance(call: Call, request: Nothing) -> Guidance:
    """Give the calling built-in agent its project's instructions, skills and named agents."""
    own_pane(call)
    found = Guidance({}, [], [], [])
    try:
        place = await own_place(call)
    except Refused as refusal:
        return attrs.evolve(found, problems=[str(refusal)])
    root, top = place.project.root, place.checkout

    async def instructions(file: Path) -> None:
        found.instructions[str(file.relative_to(top))] = await _text(call, file, top)

    async def skill(file: Path) -> None:
        if all(each.name != file.parent.name for each in found.skills):
            found.skills.append(await _skill(call, file, root))

    async def role(file: Path) -> None:
        found.roles.append(await role_named(call, root, file.stem))

    def files() -> list[tuple[Any, Path]]:
        folders = [e for e in (*place.folder.parents[::-1], place.folder) if e.is_relative_to(top)]
        return [
            *((instructions, file) for e in folders for file in _named(e, *INSTRUCTIONS)[:1]),
            *((skill, file) for file in _skill_files(root)),
            *((role, file) for file in _role_files(root).values()),
        ]

    for take, file in await in_thread(files):
        try:
            await take(file)
        except (BadInput, Refused) as error:
            found.problems.append(f"{error} It is left out.")
    return found


@attrs.frozen
class Wanted:
    name: str
    file: str = ""


@operation("builtin.skill", access=UNGOVERNED, surfaces=(), reads=True)
async def read_skill(call: Call, request: Wanted) -> str:
    """Give the calling built-in agent a skill's instructions, or another of its files."""
    own_pane(call)
    root = (await own_place(call)).project.root
    for file in await in_thread(_skill_files, root):
        if file.parent.name == request.name:
            if not request.file:
                return f"Its files are in {file.parent}.\n\n{await _text(call, file, root)}"
            own = (await admit(call, str(file.parent))).path
            return await _text(
                call, file.parent / request.file, own if own.is_relative_to(root) else root
            )
    raise BadInput(f"there is no skill {request.name}.")


OPERATIONS = (guidance, read_skill)
