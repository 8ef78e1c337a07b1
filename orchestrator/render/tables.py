"""The one table model, which every command and every renderer uses."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from orchestrator.model.figures import UNKNOWN

Tone = Literal["plain", "best", "good", "poor", "bad", "faint"]


@dataclass(frozen=True)
class Cell:
    text: str
    tone: Tone = "plain"
    """Only ever underlines what the text says."""


@dataclass(frozen=True)
class Column:
    header: str
    """A line break in it is a hint for narrow pages, and otherwise a space."""
    align: Literal["left", "right"] = "right"


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    rows: tuple[tuple[Cell, ...], ...]
    footnotes: tuple[str, ...] = ()


def table(
    headers: Sequence[str],
    rows: Iterable[Sequence[str | Cell]],
    *,
    left: Collection[int] = (0,),
    footnotes: Iterable[str | None] = (),
) -> Table | None:
    """Without the columns that hold nothing known. A negative index in `left` is from the end."""
    cells = [[c if isinstance(c, Cell) else Cell(c) for c in row] for row in rows]
    if not cells:
        return None
    kept = [
        at for at in range(len(headers)) if any(row[at].text not in ("", UNKNOWN) for row in cells)
    ]
    lefts = {at % len(headers) for at in left}
    return Table(
        columns=tuple(Column(headers[at], "left" if at in lefts else "right") for at in kept),
        rows=tuple(tuple(row[at] for at in kept) for row in cells),
        footnotes=tuple(filter(None, footnotes)),
    )
