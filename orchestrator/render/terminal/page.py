"""Lines and tables. Text from a spec, a log or a model is never read as markup or escapes."""

import re
from collections.abc import Iterable
from itertools import chain

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from orchestrator.render.blocks import Breakdown, Section, Sentences
from orchestrator.render.cells import Tone
from orchestrator.render.tables import Table

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_RULED_HEAD = box.Box("    \n    \n ── \n    \n    \n    \n    \n    \n")


_STYLES: dict[Tone, str] = {
    "plain": "",
    "best": "bold green",
    "good": "green",
    "poor": "yellow",
    "bad": "red",
    "faint": "dim",
}
# A column that folds keeps its longest word whole, within these widths.
_NARROWEST_FOLD, _LONGEST_WORD = 13, 28


_BREAK = re.compile(r" |(?=/)")


def printable(text: str) -> str:
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def inert(text: str, style: str = "") -> Text:
    return Text(printable(text), style=style)


class Page:
    def __init__(self, *, stderr: bool = False) -> None:
        self.console = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
        if not self.console.is_terminal:
            # A pipe gets whole lines, for grep.
            self.console.width = 100_000

    def line(self, text: str = "", style: str = "") -> None:
        self.console.print(inert(text, style))

    def verbatim(self, text: str) -> None:
        """Never broken across lines, so that it can be copied."""
        self.console.print(inert(text), soft_wrap=True)

    def heading(self, text: str) -> None:
        self.line()
        self.line(text, "bold")

    def sentences(self, sentences: Iterable[str]) -> None:
        for sentence in sentences:
            if self.console.is_terminal:
                grid = RichTable.grid()
                grid.add_column()
                grid.add_column(overflow="fold")
                grid.add_row("· ", inert(sentence))
                self.console.print(grid)
            else:
                self.line(f"· {sentence}")

    def section(self, section: Section, *, spaced: bool = True) -> None:
        """Without its charts, which repeat its tables."""
        self.line(section.title, "bold")
        unfolded = chain(*(b.tables if isinstance(b, Breakdown) else [b] for b in section.blocks))
        for at, block in enumerate(b for b in unfolded if isinstance(b, Table | Sentences)):
            if at and spaced:
                self.line()
            if isinstance(block, Table):
                self.table(block)
            else:
                self.sentences(f"Warning: {it}" if block.warning else it for it in block.items)

    def table(self, table: Table) -> None:
        """One that is too wide goes on below, with its first column again."""
        for at, kept in enumerate(_columns_that_fit(table, self.console.width)):
            if at:
                self.line()
            self.console.print(_laid_out(table.with_columns(kept), self.console.width))
        for footnote in table.footnotes:
            self.line(footnote)


def _lines_of(table: Table, at: int) -> list[str]:
    texts = (table.columns[at].header, *(row[at].text for row in table.rows))
    return [line for text in texts for line in printable(text).split("\n")]


def _width_range(table: Table, at: int) -> tuple[int, int]:
    lines = _lines_of(table, at)
    whole = max(map(cell_len, lines))
    if not table.columns[at].folds:
        return whole, whole
    word = max(cell_len(word) for line in lines for word in _BREAK.split(line))
    return min(whole, max(_NARROWEST_FOLD, min(word, _LONGEST_WORD))), whole


def _columns_that_fit(table: Table, room: int) -> list[list[int]]:
    least = [1 + _width_range(table, at)[0] for at in range(len(table.columns))]
    parts = [[0]]
    for at in range(1, len(least)):
        if len(parts[-1]) > 1 and sum(least[own] for own in (*parts[-1], at)) > room + 1:
            parts.append([0])
        parts[-1].append(at)
    return parts


def _laid_out(table: Table, room: int) -> RichTable:
    ranges = [_width_range(table, at) for at in range(len(table.columns))]
    widths = [whole for _, whole in ranges]
    gap = int(sum(widths) + 2 * len(widths) - 1 <= room)
    while sum(widths) + len(widths) - 1 > room:
        if not (foldable := [at for at, (least, _) in enumerate(ranges) if widths[at] > least]):
            break
        widths[max(foldable, key=widths.__getitem__)] -= 1
    drawn = RichTable(
        box=_RULED_HEAD, show_edge=False, padding=(0, gap, 0, 0), pad_edge=False, header_style="dim"
    )
    for column, width in zip(table.columns, widths, strict=True):
        header = inert(column.header)
        drawn.add_column(header, justify=column.align, overflow="fold", width=width or None)
    for row in table.rows:
        texts = (
            _broken_at_slashes(cell.text, width) for cell, width in zip(row, widths, strict=True)
        )
        drawn.add_row(
            *(inert(text, _STYLES[cell.tone]) for text, cell in zip(texts, row, strict=True))
        )
    return drawn


def _broken_at_slashes(text: str, width: int) -> str:
    """A swept config's name has no space to wrap at, and would be cut in mid-word."""

    def broken(word: re.Match[str]) -> str:
        first, *parts = word[0].split("/")
        lines = [first]
        for part in parts:
            if cell_len(f"{lines[-1]}/{part}") > width:
                lines.append("")
            lines[-1] += f"/{part}"
        return "\n".join(lines)

    return re.sub(r"\S+/\S+", broken, text)
