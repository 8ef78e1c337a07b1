"""From a file to its problems, as one of the known sets or as the user's own prompts."""

from dataclasses import dataclass
from pathlib import Path

from agents.protocol.config import Problem
from agents.system.errors import InputError
from agents.workloads.datasets.files import read_rows
from agents.workloads.datasets.known_sets import (
    GSM8K,
    HUMANEVAL,
    MATH_500,
    MBPP,
    MT_BENCH,
    QuestionSet,
)
from agents.workloads.datasets.own_prompts import PROMPT_COLUMNS, own_problems
from agents.workloads.datasets.rows import BadFile, Row, column_name

KNOWN_SETS = {each.name: each for each in (GSM8K, MATH_500, MBPP, HUMANEVAL, MT_BENCH)}
SAMPLE_SETS = {
    f"sample-{kind}": Path(__file__).with_name("samples") / f"{kind}.jsonl"
    for kind in ("math", "code", "functions", "chat")
}
# Fewer rows than this with a test split's ids are a user's own selection, numbered from 1.
_SMALLEST_SPLIT = 200
_ID_COLUMNS = ("task_id", "unique_id", "question_id", "prompt_id", "id")


@dataclass(frozen=True)
class Reading:
    """How a file is to be taken. By default its columns say which set it is."""

    known_set: str | None = None
    as_written: bool = False
    """The user's own prompts, whatever their columns look like."""
    column: str | None = None
    score: bool | None = None
    """None: if the answers allow it."""


@dataclass(frozen=True)
class Dataset:
    problems: tuple[Problem, ...]
    notes: tuple[str, ...]


def read_dataset(path: Path, reading: Reading) -> Dataset:
    notes: list[str] = []
    column = reading.column and column_name(reading.column)
    try:
        rows = read_rows(path, [column] if column else PROMPT_COLUMNS, notes)
        if known := _known_set(rows[0], reading):
            rows = _test_split(rows, known, notes)
            problems = list(map(known.problem, rows))
        else:
            problems = own_problems(rows, column, reading.score, notes)
        named = [p.model_copy(update={"id": i}) for p, i in zip(problems, _ids(rows), strict=True)]
    except BadFile as error:
        raise InputError(f"{path}{error.place}: {error}") from None
    return Dataset(tuple(named), tuple(f"{path}: {n}" for n in notes))


def _known_set(first: Row, reading: Reading) -> QuestionSet | None:
    if reading.known_set:
        return KNOWN_SETS[reading.known_set]
    if reading.as_written or reading.column:
        return None
    return next((known for known in KNOWN_SETS.values() if known.fits(first)), None)


def _test_split(rows: list[Row], known: QuestionSet, notes: list[str]) -> list[Row]:
    """Some files hold every split. A file of another split, or a small one, is used whole."""
    test = list(filter(known.in_test_split, rows))
    if len(test) == len(rows) or len(test) < _SMALLEST_SPLIT:
        return rows
    notes.append(f"of its {len(rows)} problems, the {len(test)} of the test split are used.")
    return test


def _ids(rows: list[Row]) -> list[str]:
    """The file's own, if it has one for each row; else the rows' numbers."""
    column = rows[0].first_of(_ID_COLUMNS)
    ids = [(row.optional(column) or "").strip() for row in rows]
    if all(ids) and len(set(ids)) == len(ids):
        return ids
    return [str(number) for number in range(1, len(rows) + 1)]
