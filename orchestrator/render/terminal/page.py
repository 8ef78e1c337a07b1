"""Lines and tables. Text from a spec, a log or a model is never read as markup or escapes."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_RULED_HEAD = box.Box("    \n    \n ── \n    \n    \n    \n    \n    \n")


def printable(text: str) -> str:
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def columns_taken(text: str) -> int:
    return sum(
        2 if unicodedata.east_asian_width(character) in "WF" else 1
        for character in text
        if not unicodedata.combining(character)
    )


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
                grid = Table.grid()
                grid.add_column()
                grid.add_column(overflow="fold")
                grid.add_row("· ", inert(sentence))
                self.console.print(grid)
            else:
                self.line(f"· {sentence}")

    def table(
        self,
        headers: Sequence[str],
        rows: Iterable[Sequence[str | Text]],
        *,
        figures: Collection[int] = (),
        foldable: Collection[int] = (0,),
    ) -> None:
        """Only the `foldable` columns give way when the terminal is narrow."""
        table = Table(box=_RULED_HEAD, show_edge=False, padding=0, header_style="dim")
        for at, header in enumerate(headers):
            table.add_column(
                inert(header),
                justify="right" if at in figures else "left",
                overflow="fold",
                no_wrap=at not in foldable,
            )
        for row in rows:
            table.add_row(*(cell if isinstance(cell, Text) else inert(cell) for cell in row))
        roomy = self.console.options.update_width(10**6)
        if self.console.measure(table, options=roomy).maximum + len(headers) <= self.console.width:
            table.padding, table.pad_edge = Padding.unpack((0, 1, 0, 0)), False
        self.console.print(table)
