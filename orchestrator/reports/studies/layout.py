"""Short ways to fill a section, which leave out whatever would be empty."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from orchestrator.decide.steps import Estimate
from orchestrator.reports.studies.sections import (
    Cell,
    Chart,
    Column,
    Mark,
    Part,
    Section,
    Sentences,
    Series,
    Table,
)
from orchestrator.reports.terminal.figures import UNKNOWN

T = TypeVar("T")
K = TypeVar("K")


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


def series(name: str, values: Iterable[tuple[float, Estimate | float | None]]) -> Series:
    known = sorted(((x, y) for x, y in values if y is not None), key=lambda pair: pair[0])
    return Series(
        name,
        tuple(
            Mark(x, y.value, y.low, y.high) if isinstance(y, Estimate) else Mark(x, y)
            for x, y in known
        ),
    )


def chart(drawn: Chart) -> Chart | None:
    """Without its empty series; and not at all if no line joins two marks."""
    lines = tuple(line for line in drawn.series if line.marks)
    return replace(drawn, series=lines) if any(len(line.marks) > 1 for line in lines) else None


def as_number(label: str) -> float | None:
    """A swept value, if it has a place on an axis."""
    try:
        return float(label) if math.isfinite(float(label)) else None
    except ValueError:
        return None


def without_axis(name: str, axis: str) -> str:
    """A swept name, less its value on that axis."""
    return "/".join(part for part in name.split("/") if not part.startswith(f"{axis}="))


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """In the order of first appearance."""
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def sentences(items: Iterable[str | None], *, warning: bool = False) -> Sentences | None:
    said = tuple(dict.fromkeys(filter(None, items)))
    return Sentences(said, warning) if said else None


def section(title: str, *parts: Part | None) -> list[Section]:
    """One section, or none if it has nothing to say."""
    present = tuple(part for part in parts if part)
    return [Section(title, present)] if present else []
