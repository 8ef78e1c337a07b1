"""Short ways to fill a section, which leave out whatever would be empty."""

from collections.abc import Collection, Iterable, Sequence

from orchestrator.reports.studies.sections import Cell, Column, Part, Section, Sentences, Table
from orchestrator.reports.terminal.figures import UNKNOWN


def table(
    headers: Sequence[str],
    rows: Iterable[Sequence[str | Cell]],
    *,
    left: Collection[int] = (0,),
    footnotes: Iterable[str | None] = (),
    keep_blank: bool = False,
) -> Table | None:
    """Without the columns that hold nothing known. A negative index in `left` is from the end."""
    cells = [[c if isinstance(c, Cell) else Cell(c) for c in row] for row in rows]
    if not cells:
        return None
    kept = [
        at
        for at in range(len(headers))
        if keep_blank or any(row[at].text not in ("", UNKNOWN) for row in cells)
    ]
    lefts = {at % len(headers) for at in left}
    return Table(
        columns=tuple(Column(headers[at], "left" if at in lefts else "right") for at in kept),
        rows=tuple(tuple(row[at] for at in kept) for row in cells),
        footnotes=tuple(filter(None, footnotes)),
    )


def sentences(items: Iterable[str | None], *, warning: bool = False) -> Sentences | None:
    said = tuple(dict.fromkeys(filter(None, items)))
    return Sentences(said, warning) if said else None


def section(title: str, *parts: Part | None) -> list[Section]:
    """One section, or none if it has nothing to say."""
    present = tuple(part for part in parts if part)
    return [Section(title, present)] if present else []
