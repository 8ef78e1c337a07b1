"""The one table model, which every command and every renderer uses. All text is plain."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from orchestrator.render import cells
from orchestrator.render.cells import Cell

Row = Sequence[Cell | str | None]
"""None is unknown."""

SCALED = (
    "≈ is an estimate, not a measurement: the config ran other rounds than its opponent, so this "
    "is the opponent's figure with their paired gain applied. `paddock show --all` and the report "
    'list what was measured, under "Measured speeds".'
)


@dataclass(frozen=True)
class Column:
    header: str
    """A line break in it is a hint for narrow pages, and otherwise a space."""
    align: Literal["left", "right"]
    folds: bool
    """It may take several lines on a narrow terminal. A figure never does."""


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    rows: tuple[tuple[Cell, ...], ...]
    footnotes: tuple[str, ...] = ()
    ends_in_verdict: bool = False

    @classmethod
    def of(
        cls,
        headers: Sequence[str],
        rows: Iterable[Row],
        *,
        right: Collection[int] = (),
        folds: Collection[int] | None = None,
        footnotes: Iterable[str | None] = (),
    ) -> Self:
        """By default the first column folds, and so does any other that holds several words."""
        made = tuple(tuple(c if isinstance(c, Cell) else cells.text(c) for c in r) for r in rows)
        if folds is None:
            wordy = {at for row in made for at, cell in enumerate(row) if " " in cell.text}
            folds = {0} | wordy.difference(right)
        columns = (
            Column(header, "right" if at in right else "left", at in folds)
            for at, header in enumerate(headers)
        )
        return cls(tuple(columns), made, tuple(filter(None, footnotes)))

    def with_columns(self, kept: Sequence[int]) -> Self:
        rows = tuple(tuple(row[at] for at in kept) for row in self.rows)
        return replace(self, columns=tuple(self.columns[at] for at in kept), rows=rows)


def table(
    headers: Sequence[str],
    rows: Iterable[Row],
    *,
    left: Collection[int] = (0,),
    footnotes: Iterable[str | None] = (),
    ends_in_verdict: bool = False,
) -> Table | None:
    """Of figures, less the columns that hold nothing known. A negative `left` is from the end."""
    every = range(len(headers))
    right = set(every).difference(at % len(headers) for at in left)
    whole = Table.of(headers, rows, right=right, footnotes=footnotes)
    if any(cell.is_scaled for row in whole.rows for cell in row):
        whole = replace(whole, footnotes=(*whole.footnotes, SCALED))
    known = [at for at in every if any(row[at].value is not None for row in whole.rows)]
    return replace(whole.with_columns(known), ends_in_verdict=ends_in_verdict) if known else None
