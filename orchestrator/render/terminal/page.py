"""Lines and tables. Text from a spec, a log or a model is never read as markup or escapes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from orchestrator.render import cells
from orchestrator.render.blocks import Breakdown, Section, Sentences
from orchestrator.render.cells import Tone
from orchestrator.render.tables import Table

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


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

    def verbatim(self, text: str, style: str = "") -> None:
        """Never broken across lines, so that it can be copied."""
        self.console.print(inert(text, style), soft_wrap=True)

    def heading(self, text: str) -> None:
        self.line()
        self.line(text, "bold")

    def sentences(self, sentences: Iterable[str]) -> None:
        for sentence in sentences:
            if not self.console.is_terminal:
                self.line(f"· {sentence}")
                continue
            wrapped = inert(sentence).wrap(self.console, self.console.width - 2, overflow="fold")
            self.verbatim("· " + "\n  ".join(line.plain.rstrip() for line in wrapped))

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
        ranges = [_width_range(table, at) for at in range(len(table.columns))]
        for at, kept in enumerate(_columns_that_fit(ranges, self.console.width)):
            if at:
                self.line()
            part = table.with_columns(kept)
            widths = _widths(part, [ranges[own] for own in kept], self.console.width)
            self.console.print(*self._lines(part, widths), sep="\n", soft_wrap=True)
        for footnote in table.footnotes:
            self.line(footnote)

    def _lines(self, table: Table, widths: Sequence[int]) -> Iterator[Text]:
        """Not by rich's own table, which cuts names in mid-word and slows a short command."""
        gap = " " * (1 + (sum(widths) + 2 * len(widths) - 1 <= self.console.width))
        head = [cells.text(column.header, "faint") for column in table.columns]
        for row in (head, *table.rows):
            folded = [self._folded(cell.text, w) for cell, w in zip(row, widths, strict=True)]
            height = max(map(len, folded))
            # Headers stand on their rule.
            blanks = [[""] * (height - len(own)) for own in folded]
            filled = [
                b + own if row is head else own + b for own, b in zip(folded, blanks, strict=True)
            ]
            for texts in zip(*filled, strict=True):
                line = Text()
                for text, cell, column, width in zip(
                    texts, row, table.columns, widths, strict=True
                ):
                    pad = " " * (width - cell_len(text))
                    before, after = (pad, "") if column.align == "right" else ("", pad)
                    line.append(before).append(text, _STYLES[cell.tone]).append(after + gap)
                line.rstrip()
                yield line
            if row is head:
                yield Text("─" * (sum(widths) + len(gap) * (len(widths) - 1)))

    def _folded(self, text: str, width: int) -> list[str]:
        lines = _lines_of(text)
        if max(map(cell_len, lines)) <= width:
            return lines
        broken = Text(_broken_at_slashes("\n".join(lines), width))
        return [line.plain.rstrip() for line in broken.wrap(self.console, width, overflow="fold")]


def _lines_of(text: str) -> list[str]:
    return printable(text).expandtabs().split("\n")


def _width_range(table: Table, at: int) -> tuple[int, int]:
    texts = (table.columns[at].header, *(row[at].text for row in table.rows))
    lines = [line for text in texts for line in _lines_of(text)]
    whole = max(map(cell_len, lines))
    if not table.columns[at].folds:
        return whole, whole
    word = max(cell_len(word) for line in lines for word in _BREAK.split(line))
    return min(whole, max(_NARROWEST_FOLD, min(word, _LONGEST_WORD))), whole


def _columns_that_fit(ranges: Sequence[tuple[int, int]], room: int) -> list[list[int]]:
    least = [1 + narrowest for narrowest, _ in ranges]
    parts = [[0]]
    for at in range(1, len(least)):
        if len(parts[-1]) > 1 and sum(least[own] for own in (*parts[-1], at)) > room + 1:
            parts.append([0])
        parts[-1].append(at)
    return parts


def _widths(table: Table, ranges: Sequence[tuple[int, int]], room: int) -> list[int]:
    """The widest column that folds gives way first; at last even its words are cut."""
    widths = [whole for _, whole in ranges]
    folding = [at for at, column in enumerate(table.columns) if column.folds]
    while sum(widths) + len(widths) - 1 > room:
        able = [at for at in folding if widths[at] > ranges[at][0]]
        if not (able := able or [at for at in folding if widths[at] > _NARROWEST_FOLD // 2]):
            break
        widths[max(able, key=widths.__getitem__)] -= 1
    return widths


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
