"""What keeps the answer's one table small."""

from collections.abc import Iterable, Sequence

# A longer table keeps its best rows.
MOST_ROWS = 14


def title_of(*kinds: Iterable[str | None]) -> str:
    """What all the rows have in common."""
    distinct = [set(filter(None, names)) for names in kinds]
    return " · ".join(names.pop() for names in distinct if len(names) == 1) or "Results"


def varying(names: Sequence[str]) -> Sequence[str]:
    """Blank where they are all the same, so that the column is left out."""
    return names if len(set(names)) > 1 else [""] * len(names)
