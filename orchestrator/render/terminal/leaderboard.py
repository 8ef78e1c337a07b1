"""`paddock leaderboard`.

Laid out here and not by rich, which breaks a long name in the middle, and whose import and tables
would take a quarter of the command's time.
"""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from orchestrator.render.leaderboard import Section
from orchestrator.render.terminal.page import columns_taken, printable

_FIGURES = (2, 3)
_INDENT = 2


def print_leaderboard(tables: Iterable[Section]) -> None:
    terminal = sys.stdout.isatty()
    # A pipe gets whole lines, for grep.
    width = shutil.get_terminal_size().columns if terminal else sys.maxsize
    styled = terminal and os.environ.get("TERM") != "dumb"
    for at, table in enumerate(tables):
        title = "\n".join(_wrapped(table.title, width))
        print("\n" * bool(at) + (f"\x1b[1m{title}\x1b[0m" if styled else title))
        print(*table_lines([table.headers, *table.rows], width), sep="\n")
        for note in table.notes:
            print(*_wrapped(f"· {note}", width), sep="\n")


def table_lines(rows: Sequence[Sequence[str]], width: int) -> Iterator[str]:
    """The first row is the head. A name too long for its column gets a line of its own."""
    rows = [[printable(cell).replace("\n", " ") for cell in row] for row in rows]
    widths = [max(map(columns_taken, column)) for column in zip(*rows, strict=True)]
    gap = 2 if sum(widths) + 2 * (len(widths) - 1) <= width else 1
    room = width - sum(widths[2:]) - gap * (len(widths) - 1)
    widths[0] = min(widths[0], max(room - widths[1], _INDENT))
    widths[1] = min(widths[1], max(room - widths[0], _INDENT))
    for at, row in enumerate(rows):
        yield from _row_lines(row, widths, gap, width)
        if at == 0:
            yield "─" * (sum(widths) + gap * (len(widths) - 1))


def _row_lines(row: Sequence[str], widths: Sequence[int], gap: int, width: int) -> Iterator[str]:
    line = ""
    for at, (cell, own_width) in enumerate(zip(row, widths, strict=True)):
        blanks = " " * (own_width - columns_taken(cell))
        if columns_taken(cell) > own_width:
            yield from _wrapped(line + cell, width)
            line = " " * (columns_taken(line) + own_width + gap)
        else:
            line += (blanks + cell if at in _FIGURES else cell + blanks) + " " * gap
    yield line.rstrip()


def _wrapped(text: str, width: int) -> list[str]:
    indent = " " * _INDENT
    return textwrap.wrap(printable(text), width, subsequent_indent=indent, break_on_hyphens=False)
