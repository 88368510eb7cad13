"""The screen of a test's terminal. It shares no code with wherry's own, which it is to judge."""

from typing import Any

import attrs
from pyghostty import Terminal, ffi, lib

# ("palette", 4), ("rgb", (255, 0, 0)), or None for the default.
Colour = tuple[str, int | tuple[int, int, int]] | None

_LONGEST_GRAPHEME = 64


@attrs.frozen
class Cell:
    """What one cell looks like. An empty cell reads as a space, since the two look the same."""

    text: str = " "
    fg: Colour = None
    bg: Colour = None
    bold: bool = False
    italic: bool = False
    faint: bool = False
    blink: bool = False
    inverse: bool = False
    invisible: bool = False
    strikethrough: bool = False
    overline: bool = False
    underline: int = 0
    underline_color: Colour = None


def new_screen(size: tuple[int, int]) -> Terminal:
    # With no colours set, the emulator leaves a program's colour queries unanswered.
    screen = Terminal(*size, scrollback=100_000, fg=(255, 255, 255), bg=(0, 0, 0))
    # The default cap on bytes would keep a few hundred lines, whatever the limit on lines.
    lib.ghostty_terminal_set(screen._t[0], lib.GHOSTTY_TERMINAL_OPT_SCROLLBACK_MAX_BYTES, ffi.NULL)
    return screen


def read_cells(screen: Terminal) -> list[list[Cell]]:
    columns, rows = screen.size
    return [[_read_cell(screen, x, y) for x in range(columns)] for y in range(rows)]


def _read_cell(screen: Terminal, x: int, y: int) -> Cell:
    place = screen.ref(x, y)
    points, count = ffi.new("uint32_t[]", _LONGEST_GRAPHEME), ffi.new("size_t*")
    lib.ghostty_grid_ref_graphemes(place, points, len(points), count)
    style = screen.style(x, y)
    style["bg"] = _erased_to(place) or style["bg"]
    return Cell("".join(map(chr, points[0 : count[0]])) or " ", **style)


def _erased_to(place: Any) -> Colour:
    """The background of an erased cell, which is stored in place of its text and has no style."""
    cell = ffi.new("GhosttyCell*")
    lib.ghostty_grid_ref_cell(place, cell)

    def get(key: int, ctype: str) -> Any:
        value = ffi.new(f"{ctype}*")
        lib.ghostty_cell_get(cell[0], key, value)
        return value[0]

    content = get(lib.GHOSTTY_CELL_DATA_CONTENT_TAG, "int")
    if content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_PALETTE:
        return "palette", get(lib.GHOSTTY_CELL_DATA_COLOR_PALETTE, "uint8_t")
    if content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_RGB:
        colour = get(lib.GHOSTTY_CELL_DATA_COLOR_RGB, "GhosttyColorRgb")
        return "rgb", (colour.r, colour.g, colour.b)
    return None
