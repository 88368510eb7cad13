"""Reading, showing and replacing another tool's files. This blocks."""

import difflib
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import attrs

from wherry.api import BadInput, Call, Context, Failed, make_private, write_private


@attrs.define
class Edit:
    """None stands for no file."""

    file: Path
    before: str | None
    after: str | None


def edit_of(files: dict[Path, Edit], file: Path) -> Edit:
    if file not in files:
        try:
            text = file.read_bytes().decode()
        except FileNotFoundError:
            text = None
        except (OSError, UnicodeError) as error:
            raise BadInput(f"cannot read {file}: {error}. It was left as it is.") from error
        files[file] = Edit(file, text, text)
    return files[file]


def backups(context: Context) -> Path:
    return context.folder() / "backups"


def apply(call: Call, planned: list[Edit]) -> None:
    for each in planned:
        if each.before == each.after:
            continue
        target = each.file.resolve()
        try:
            if each.before is not None:
                make_private(folder := backups(call.context))
                stamp = time.strftime("%Y%m%d-%H%M%S-")
                copy = Path(tempfile.mkdtemp(prefix=stamp, dir=folder), each.file.name)
                write_private(copy, each.before.encode())
                call.notices.append(f"the old {each.file} is kept as {copy}.")
            if each.after is not None:
                target.parent.mkdir(parents=True, exist_ok=True)
                write_private(target, each.after.encode())
            else:
                target.unlink()
                with suppress(OSError):  # an empty folder can look like a broken extension
                    for folder in target.parents[:2]:
                        if "wherry" in (folder.name, folder.parent.name):
                            folder.rmdir()
        except OSError as error:
            raise Failed(f"cannot write {target}: {error.strerror}. It is as it was.") from error
        each.before = each.after


def diff(planned: list[Edit]) -> list[str]:
    lines: list[str] = []
    for each in planned:
        sides = (each.before, each.after)
        old, new = ((text or "").splitlines() for text in sides)
        source, result = ("/dev/null" if text is None else str(each.file) for text in sides)
        lines += difflib.unified_diff(old, new, source, result, n=2, lineterm="")
    return lines
