"""Terminal state as sequences that rebuild it elsewhere. Raw output is never replayed."""

import re
from itertools import zip_longest

from wherry_plugins.terminals.host.ghostty.cells import Reader, Row, draw
from wherry_plugins.terminals.host.ghostty.native import Native, lib
from wherry_plugins.terminals.protocol import PLAIN_PEN

_INPUT_MODES = (1, 5, 9, 45, 1000, 1002, 1003, 1004, 1005, 1006, 1015, 1016, 2004, 2027, 2031)
_SHAPES = {
    lib.GHOSTTY_RENDER_STATE_CURSOR_VISUAL_STYLE_BLOCK: 2,
    lib.GHOSTTY_RENDER_STATE_CURSOR_VISUAL_STYLE_UNDERLINE: 4,
    lib.GHOSTTY_RENDER_STATE_CURSOR_VISUAL_STYLE_BAR: 6,
}
_SEAM_ROWS = 100


def paint(terminal: Native, cols: int, rows: int, *, history: bool) -> bytes:
    """A smaller terminal gets the left edge, and the last rows in use."""
    own_cols, own_rows = terminal.get("COLS"), terminal.get("ROWS")
    x, y = terminal.get("CURSOR_X"), terminal.get("CURSOR_Y")
    top, reader = terminal.history_rows(), Reader(terminal)
    lines = [reader.row(top + row, min(cols, own_cols)) for row in range(own_rows)]
    out = [PLAIN_PEN, b"\x1b[?25l\x1b[?2027h" if terminal.mode(2027) else b"\x1b[?25l"]
    out.append(b"\x1b[H\x1b[J")
    if (cols, rows) != (own_cols, own_rows):
        used = max([y, *(row for row, line in enumerate(lines) if draw(line.cells))])
        skip = max(0, min(used + 1 - rows, y))
        for row, line in enumerate(lines[skip : skip + rows]):
            cells = line.cells[:-1] if line.cells[-1].width == 2 else line.cells
            out.append(f"\x1b[{row + 1}H{draw(cells)}".encode())
        out.append(b"\x1b[%d;%dH" % (y - skip + 1, x + 1))
    else:
        seam = _seam(reader, top, cols) if history else top
        if history and seam:
            out.append(terminal.format(0, seam - 1, styled=True, unwrap=True) + b"\x1b[0m\r\n")
        out.append(_flow([*(reader.row(row, cols) for row in range(seam, top)), *lines]).encode())
        out.append(_cursor(terminal, lines[y], x, y))
    if terminal.mode(25):
        out.append(b"\x1b[?25h")
    return b"".join(out)


def modes(terminal: Native) -> bytes:
    out = [b"\x1b[?%dh" % number for number in _INPUT_MODES if terminal.mode(number)]
    out.append(b"\x1b[?1007h" if terminal.mode(1007) else b"\x1b[?1007l")
    out.append(b"\x1b=" * terminal.mode(66) + b"\x1b[20h" * terminal.mode(20, ansi=True))
    if shape := _SHAPES.get(terminal.cursor_shape()):
        out.append(b"\x1b[%d q" % (shape - terminal.mode(12)))
    return b"".join(out) + terminal.state("keyboard") + keyboard_flags(terminal)


def keyboard_flags(terminal: Native) -> bytes:
    # Pushed, not set, so that the program's own pop undoes it.
    flags = terminal.get("KITTY_KEYBOARD_FLAGS", "uint8_t")
    return b"\x1b[>%du" % flags if flags else b""


def _seam(reader: Reader, top: int, cols: int) -> int:
    """Where the library's formatter stops: after a row of text that does not wrap on."""
    for seam in range(top, max(0, top - _SEAM_ROWS), -1):
        row = reader.row(seam - 1, cols)
        if not row.wraps and any(cell.text for cell in row.cells):
            return seam
    return max(0, top - _SEAM_ROWS)


def _flow(lines: list[Row]) -> str:
    """Rows one after another. Those that wrapped wrap again, so that copying them still works."""
    out, wrapped = [], False
    for line, following in zip_longest(lines, lines[1:]):
        cells, last = line.cells, line.cells[-1]
        padded = not last.width and cells[-2].width != 2  # a wide character did not fit
        first = following.cells[0] if following and line.wraps else None
        wraps = (
            first and first.text and (first.width == 2 if padded else last.text or not last.width)
        )
        if padded and not wraps:
            cells = [*cells[:-1], last._replace(text=" ", width=1)]
        if wrapped and cells[0].pen and len(cells) > 2:
            # A row that scrolls into view is filled with the pen's background.
            out.append(draw(cells[:1]) + "\x1b[K")
            cells = cells[1:]
        out.append(draw(cells) + ("\r\n" if following and not wraps else ""))
        wrapped = bool(wraps)
    return "".join(out)


def _cursor(terminal: Native, line: Row, x: int, y: int) -> bytes:
    margins = terminal.state("scrolling_region")
    out = [b"\x1b[?69h" * terminal.mode(69), margins]
    left = 0
    if terminal.mode(6):
        out.append(b"\x1b[?6h")
        starts = {end: int(start) - 1 for start, end in re.findall(rb"\[(\d+);\d+([rs])", margins)}
        left, y = starts.get(b"s", 0), y - starts.get(b"r", 0)
    start = x - 1 if x and line.cells[x - 1].width == 2 else x
    if terminal.get("CURSOR_PENDING_WRAP", "bool") and line.cells[start].text:
        # Only writing the last cell again leaves the cursor hanging over the edge.
        out.append(f"\x1b[{y + 1};{start - left + 1}H{draw([line.cells[start]])}".encode())
    else:
        out.append(b"\x1b[%d;%dH" % (y + 1, x - left + 1))
    out.append(b"\x1b[?7l" * (not terminal.mode(7)) + b"\x1b[4h" * terminal.mode(4, ansi=True))
    return b"".join(out) + terminal.state("style", "hyperlink", "charsets")
