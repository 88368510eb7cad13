"""What the host, the engine and viewers agree on. docs/protocol.md describes the messages."""

VERSION = 1
"""A running host may be older than the engine, so change this only for a break."""

HOST_SOCKET = "host"
TICKET_SECONDS = 30
MOST_INPUT = 4 << 20
"""Bytes of input that may wait for a program that is not reading."""
MOST_CELLS = 1000
"""Columns, and rows."""

_SAVED_MODES = b"\x1b[?1007;2027"  # their defaults differ between terminals

ENTER = _SAVED_MODES + b"s\x1b[22;0t"
"""Has a viewer's terminal remember its title and those modes."""

PLAIN_PEN = b"\x1b[0m\x1b]8;;\x1b\\\x1b(B\x0f\x1b[4l\x1b[?6l\x1b[?7h\x1b[?69l\x1b[r"
"""Undoes everything that affects where and how text is drawn. It moves the cursor."""

_PLAIN_KEYS = b"\x1b[<99u\x1b[=0;1u"  # each screen has its own stack of kitty flags

PLAIN_MODES = (
    b"\x1b[?1l\x1b>\x1b[?5l\x1b[?9l\x1b[?45l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1004l"
    b"\x1b[?1005l\x1b[?1006l\x1b[?1015l\x1b[?1016l\x1b[?2004l\x1b[?2031l\x1b[20l\x1b[>4m"
    b"\x1b[0 q\x1b[?25h" + _PLAIN_KEYS + b"\x1b[?1049l" + _PLAIN_KEYS
)
"""Undoes every other mode that a program may have set, and leaves the alternate screen."""

LEAVE = b"\x1b[?2026l" + _SAVED_MODES + b"r\x1b[23;0t" + PLAIN_MODES + PLAIN_PEN
"""Undoes `ENTER` and all that came after it. The cursor ends at the top."""
