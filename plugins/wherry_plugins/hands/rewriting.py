"""Works out what an edit would make of a file's text. It blocks."""

from typing import Annotated

import attrs

from wherry.api import Arg, BadInput
from wherry_plugins.hands.diffing import unified

LONGEST = 1 << 20
"""Characters in each text, and in the diff that the person must read."""


@attrs.frozen
class Edit:
    path: Annotated[str, Arg("a file in your checkout", "PATH")]
    old: Annotated[str | None, Arg("the exact text to replace", "TEXT", stdin=True)] = None
    new: Annotated[str | None, Arg("what to put in its place", "TEXT", stdin=True)] = None
    all: Annotated[bool, Arg("replace it everywhere, where it is not unique")] = False
    content: Annotated[
        str | None, Arg("instead, all of a new or rewritten file", "TEXT", stdin=True)
    ] = None


def rewritten(name: str, text: str | None, edit: Edit) -> str:
    """`text` has LF line ends, and is None if there is no such file."""
    if any(len(each or "") > LONGEST for each in (edit.old, edit.new, edit.content)):
        raise BadInput(f"the text is over the limit of {LONGEST:,} characters. Edit it in parts.")
    if edit.path.endswith("/"):
        raise BadInput(f"{edit.path} names a folder. Name a file in it.")
    if edit.content is not None and (edit.old, edit.new) == (None, None):
        result = added = edit.content if text is None else _plain(edit.content)
    elif edit.content is None and (old := _plain(edit.old or "")) and edit.new is not None:
        if text is None:
            raise BadInput(f"there is no file {name}. To make it, give its content.")
        added = _plain(edit.new)
        result = _replaced(name, text, old, added, everywhere=edit.all)
    else:
        raise BadInput("give either some old text and its new text, or the whole content.")
    if "\0" in added:
        raise BadInput("a text file cannot hold a NUL character. Remove it.")
    if text and not _is_unicode(text) and not added.isascii():
        raise BadInput(
            f"{name} is in an older encoding than UTF-8, and does not say which. So the new text"
            " must be ASCII: use an escape, or convert the file first."
        )
    if not _is_unicode(added):
        raise BadInput("the new text is not valid UTF-8. Convert it first.")
    if result == text:
        raise BadInput(f"that would not change {name}.")
    return result


def diff(name: str, before: str | None, after: str) -> str:
    text = unified("/dev/null" if before is None else f"a/{name}", f"b/{name}", before or "", after)
    text = text.encode(errors="backslashreplace").decode()
    if len(text) > LONGEST:
        raise BadInput(f"the diff is over the limit of {LONGEST:,} characters. Edit it in parts.")
    return text


def _replaced(name: str, text: str, old: str, new: str, *, everywhere: bool) -> str:
    if (first := text.find(old)) < 0:
        is_near = "".join(old.split()) in "".join(text.split())
        hint = "It is there with other spaces or tabs" if is_near else "Read the file again"
        raise BadInput(f"{name} does not have the old text. {hint}, so copy it exactly.")
    if not everywhere and (second := text.find(old, first + 1)) >= 0:
        one, other = (text.count("\n", 0, at) + 1 for at in (first, second))
        raise BadInput(
            f"{name} has the old text more than once, as on lines {one} and {other}."
            " Give more of what surrounds it, or set `all`."
        )
    if text.count(old) * len(new) > 8 * LONGEST:
        raise BadInput(f"that would make {name} too large. Edit it in parts.")
    return text.replace(old, new)


def _plain(text: str) -> str:
    """Without the line ends and byte order mark of the file that it was copied from."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _is_unicode(text: str) -> bool:
    return text.encode(errors="replace").decode() == text
