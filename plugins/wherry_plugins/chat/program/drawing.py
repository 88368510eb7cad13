"""Items as terminal text. All that an agent wrote is indented, and its controls are spelled out."""

import io

from markdown_it import MarkdownIt
from rich.console import Console, RenderableType
from rich.markdown import Markdown
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from wherry.text import inert
from wherry_plugins.chat.model import Item, Kind, Status

GREY = "bright_black"
FOLDED_DIFF, FOLDED_OUTPUT = 12, 2
LIVE_TEXT = 4000
_PARSER = MarkdownIt("js-default")
"""It leaves HTML as text. Rich's own would drop it, and `List<T>` with it."""
_TONES = {"+": "green", "-": "red", "@": GREY}
_MARKS = {Status.RUNNING: "yellow", Status.DONE: "green", Status.FAILED: "red"}


def drawn(item: Item, width: int, *, is_whole: bool = False) -> str:
    """With a blank line above. Unless `is_whole`, thoughts, output and diffs are folded."""
    console = Console(
        file=io.StringIO(), width=max(width, 8), force_terminal=True, color_system="standard"
    )
    with console.capture() as capture:
        for part in _parts(item, is_whole):
            console.print(part)
    return "\n" + capture.get()


def outcome(item: Item, width: int) -> str:
    """Of a request that has been drawn already."""
    line = Item(item.id, Kind.NOTICE, item.status, text=item.outcome or "No longer asked")
    return drawn(line, width).removeprefix("\n")


def settled_length(text: str) -> int:
    """How much of some streaming Markdown is whole blocks, which more text will not change."""
    length = settled = 0
    is_fenced = was_blank = False
    for line in text.splitlines(keepends=True):
        if was_blank and not is_fenced and line.endswith("\n") and not line[0].isspace():
            settled = length
        is_fenced ^= _is_fence(line)
        length, was_blank = length + len(line), line.isspace()
    return settled


def last_lines(text: str, count: int) -> str:
    """The end of some Markdown, which is still code if it begins inside a fence."""
    lines = text.split("\n")
    fences = list(filter(_is_fence, lines[:-count]))
    return "\n".join([*fences[-1:] * (len(fences) % 2), "\n".join(lines[-count:])[-LIVE_TEXT:]])


def _is_fence(line: str) -> bool:
    return line.lstrip().startswith(("```", "~~~"))


def _parts(item: Item, is_whole: bool) -> list[RenderableType]:
    title, text = inert(item.title), inert(item.text.replace("\r\n", "\n")).strip("\n")
    failed = "red" if item.status is Status.FAILED else GREY
    match item.kind:
        case Kind.PROMPT:
            sender = Text(f"From {title}\n" * bool(title), GREY)
            return [_marked("›", "cyan", sender + Text(text, "bold"))]
        case Kind.TEXT:
            # Markdown turns `&#27;` into the character, so that is spelled out afterwards too.
            words = Markdown("", hyperlinks=False, code_theme="ansi_dark")
            words.parsed = _PARSER.parse(text)
            for token in (each for block in words.parsed for each in block.children or ()):
                token.content = inert(token.content)
                token.attrs = {key: inert(str(value)) for key, value in token.attrs.items()}
            return [_indented(words)]
        case Kind.THOUGHT:
            return [_indented(_folded(text, None if is_whole else 1, f"italic {GREY}"))]
        case Kind.TOOL:
            line = (
                Text(title)
                if is_whole
                else Text(" ".join(title.split()), no_wrap=True, overflow="ellipsis")
            )
            diff = _folded(inert(item.diff), None if is_whole else FOLDED_DIFF, is_diff=True)
            output = _folded(text, None if is_whole else FOLDED_OUTPUT, failed)
            shown = [diff] if item.diff and item.status is not Status.FAILED else [output]
            return [_marked("●", _MARKS[item.status], line), *map(_indented, filter(None, shown))]
        case Kind.PERMISSION | Kind.QUESTION:
            choices = [inert(f"{n}. {each}") for n, each in enumerate(item.choices, 1)]
            exact = _folded(
                "\n".join([*[text] * bool(text), *choices]), None, is_diff="\n@@" in text
            )
            heading = _marked("◆", "yellow", Text(title, "bold"))
            return [heading, *map(_indented, filter(None, [exact]))]
    return [_indented(Text(": ".join(filter(None, [title, text])), failed))]


def _marked(mark: str, colour: str, text: Text) -> RenderableType:
    grid = Table.grid(expand=True)
    grid.add_column(width=2)
    grid.add_column(ratio=1, overflow="fold")
    grid.add_row(Text(mark, colour), text)
    return grid


def _indented(part: RenderableType) -> RenderableType:
    return Padding(part, (0, 0, 0, 2), expand=False)


def _folded(text: str, most: int | None, style: str = "", *, is_diff: bool = False) -> Text:
    lines = text.splitlines()
    if is_diff and most and lines[1:] and lines[1].startswith("+++"):
        del lines[:2]
    shown = [
        Text(line, _TONES.get(line[:1], "") if is_diff else style, overflow="fold")
        for line in (line[: most and 300] for line in lines[:most])
    ]
    if more := len(lines) - len(shown):
        shown.append(Text(f"… {more} more line{'s' * (more > 1)} (Ctrl+T)", GREY))
    return Text("\n").join(shown)
