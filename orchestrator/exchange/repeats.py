"""Telling a measurement that was seen before from a new one with equal figures.

Files' names, encodings and layouts play no part. A measurement with a time is known by its content.
A table's row has no time and two decimals, so two runs can give equal rows: there, the rows beside
it decide.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from agents.system.frozen import content_hash
from orchestrator.model.imported import ImportedMeasurement

_NOT_THE_SETUP = {"line", "figures", "measured_at", "caveats", "dip_between"}


def slot_of(measurement: ImportedMeasurement) -> str:
    """What was measured, without what came of it."""
    return content_hash(measurement.model_dump(exclude=_NOT_THE_SETUP, exclude_defaults=True))


def content_of(measurement: ImportedMeasurement) -> str:
    """Stored rows are found by this hash, so it never changes."""
    first, moment = measurement.figures[0], measurement.measured_at
    # A lab's summary and its file of requests describe one run, each in part.
    setup = None if measurement.tool == "b70-lab" else slot_of(measurement)
    return content_hash([setup, moment and moment.timestamp(), first.value, first.deviation])


def already_held(
    rows: Sequence[ImportedMeasurement], earlier_files: Iterable[Sequence[ImportedMeasurement]]
) -> Counter[str]:
    """By content, how many of a file's timeless rows the store has.

    An earlier file is a copy, an excerpt or a beginning of this one unless they give different
    figures for the same test. Then it was another run, and their equal rows are a coincidence.
    """
    ours = _by_slot(rows)
    held: Counter[str] = Counter()
    for earlier in earlier_files:
        theirs = _by_slot(earlier)
        shared = ours.keys() & theirs.keys()
        if all(ours[slot] <= theirs[slot] or theirs[slot] <= ours[slot] for slot in shared):
            for slot in shared:
                held.update(theirs[slot])
    return held


def completed(stored: ImportedMeasurement, again: ImportedMeasurement) -> ImportedMeasurement:
    """With what only the second file tells: the samples that a CSV lacks, or a lab's settings."""
    described, other = (
        (again, stored) if again.settings and not stored.settings else (stored, again)
    )
    figures = {figure.metric: figure for figure in described.figures}
    for figure in other.figures:
        if figure.metric not in figures or len(figure.samples) > len(
            figures[figure.metric].samples
        ):
            figures[figure.metric] = figure
    return described.model_copy(update={"figures": tuple(figures.values()), "line": stored.line})


def _by_slot(rows: Iterable[ImportedMeasurement]) -> dict[str, Counter[str]]:
    slots: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        slots[slot_of(row)][content_of(row)] += 1
    return slots
