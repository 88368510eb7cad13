"""Output for people."""

import re
from collections.abc import Iterable, Sequence
from contextvars import ContextVar

WIDTH: ContextVar[int | None] = ContextVar("width", default=None)
"""That of the terminal which the text being made is for."""

# C0 and C1 controls except tab and newline, and the marks that reorder text.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    """`text` with control characters spelled out, so that printing it cannot drive a terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, spare: Sequence[str] = ()
) -> str:
    """Aligned columns, one line a row. An empty `header` prints none; `None` shows as a dash.

    To fit a terminal, the `spare` columns go one by one, and then the last column is cut short.
    """
    from rich.cells import cell_len, set_cell_size

    lines = [[_cell(value) for value in row] for row in (header, *rows) if row]
    columns = {n: max(map(cell_len, column)) for n, column in enumerate(zip(*lines, strict=True))}
    if (room := WIDTH.get()) and spare:
        last = len(header) - 1
        for name in spare:
            if sum(columns.values()) + 2 * (len(columns) - 1) > room:
                del columns[header.index(name)]
        others = sum(width + 2 for n, width in columns.items() if n != last)
        columns[last] = min(columns[last], max(room - others, len(header[last])))

    def fitted(cell: str, width: int) -> str:
        cut = cell_len(cell) > width
        return set_cell_size(cell, width - cut) + "…" * cut

    return "\n".join(
        "  ".join(fitted(line[n], width) for n, width in columns.items()).rstrip() for line in lines
    )


def _cell(value: object) -> str:
    return "-" if value is None else inert(re.sub(r"[\t\n]+", " ", str(value)))
