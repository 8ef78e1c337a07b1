"""From a file to its problems, as one of the known sets or as the user's own prompts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from agents.protocol.config import Problem
from agents.system.decimal_commas import reads_either_way, with_decimal_point
from agents.system.errors import InputError
from agents.workloads.datasets.files import read_rows
from agents.workloads.datasets.known_sets import (
    BOX_THE_ANSWER,
    GSM8K,
    HUMANEVAL,
    MATH_500,
    MBPP,
    MT_BENCH,
    QuestionSet,
)
from agents.workloads.datasets.rows import BadFile, Row, column_name
from agents.workloads.scoring.maths import as_number

PROMPT_COLUMNS = (
    *("prompt", "prompts", "question", "problem", "instruction", "messages", "conversations"),
    *("turns", "query", "input", "text", "content"),
)
_CLASS_COLUMNS = ("class", "category", "prompt_class", "kind", "type", "topic")
_ANSWER_COLUMNS = ("answer", "expected")
KNOWN_SETS = {each.name: each for each in (GSM8K, MATH_500, MBPP, HUMANEVAL, MT_BENCH)}
SAMPLE_SETS = {
    f"sample-{kind}": Path(__file__).with_name("samples") / f"{kind}.jsonl"
    for kind in ("math", "code", "functions", "chat")
}
# Fewer rows than this with a test split's ids are a user's own selection, numbered from 1.
_SMALLEST_SPLIT = 200
_ID_COLUMNS = ("task_id", "unique_id", "question_id", "prompt_id", "id")


def own_problems(
    rows: Sequence[Row], column: str | None, score: bool | None, notes: list[str]
) -> list[Problem]:
    """Numbers are scored as they are. Other answers need a box, so only if `score` is on."""
    columns = Row(rows[0].place, {name: None for row in rows for name in row.cells})
    column = column or columns.first_of(PROMPT_COLUMNS)
    if not column or not columns.has(column):
        raise columns.error(
            f"has no column of prompts; its columns are {', '.join(columns.cells)[:200]}. Call "
            'one "prompt", or name it with `column`.'
        )
    class_column, answer_column = map(columns.first_of, (_CLASS_COLUMNS, _ANSWER_COLUMNS))
    problems = [
        Problem(
            id="",
            prompt=_prompt(row, column, notes),
            prompt_class=row.label(class_column),
        )
        for row in rows
    ]
    if not answer_column or score is False:
        return problems
    rows = [_with_decimal_point(row, answer_column) for row in rows]
    others = [row for row in rows if as_number(str(row.cells.get(answer_column))) is None]
    if not others:
        return [
            problem.model_copy(update={"scorer": "number", "answer": row.text(answer_column)})
            for problem, row in zip(problems, rows, strict=True)
        ]
    if not score and len(others) <= len(rows) / 2:
        raise others[0].error(
            f'the answer "{others[0].text(answer_column)[:40]}" is no plain number, unlike the '
            "others. Write it like -1234.5, or set `score`: off, or on to compare as LaTeX."
        )
    if not score:
        notes.append("not scored: its answers are not numbers. `score: on` compares them as LaTeX.")
        return problems
    return [
        Problem(
            id="",
            prompt=f"{problem.prompt}\n\n{BOX_THE_ANSWER}",
            prompt_class=problem.prompt_class,
            scorer="math",
            answer=row.text(answer_column).strip(),
        )
        for problem, row in zip(problems, rows, strict=True)
    ]


def _with_decimal_point(row: Row, column: str) -> Row:
    written = str(row.cells.get(column))
    if not row.has_decimal_commas or "," not in written:
        return row
    if reads_either_way(written):
        raise row.error(
            f'the comma in the answer "{written}" may part thousands or decimals. Write it as '
            f"{written.replace(',', '')} or {written.replace(',', '.')}."
        )
    return replace(row, cells={**row.cells, column: with_decimal_point(written)})


def _prompt(row: Row, column: str, notes: list[str]) -> str:
    value = row.cells.get(column)
    if isinstance(value, list) and value and all(isinstance(turn, dict) for turn in value):
        turns = [turn for turn in value if turn.get("role", turn.get("from")) in ("user", "human")]
        said = turns[0].get("content", turns[0].get("value")) if turns else None
        note = "of each conversation, only the first user turn is sent."
        if len(value) > 1 and note not in notes:
            notes.append(note)
        return Row(row.place, {column: said}).text(column)
    if column == "turns":
        return Row(row.place, {column: next(iter(row.texts(column)), None)}).text(column)
    # Alpaca's and Dolly's instructions are about a text in another column.
    about = row.optional(row.first_of(("input", "context"))) if column == "instruction" else None
    return "\n\n".join(filter(None, (row.text(column), about)))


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
