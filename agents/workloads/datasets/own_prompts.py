"""Any other file of prompts, with a class and an answer for each if it has them."""

from collections.abc import Sequence

from agents.protocol.config import Problem
from agents.workloads.datasets.known_sets import BOX_THE_ANSWER
from agents.workloads.datasets.rows import Row
from agents.workloads.scoring.maths import as_number

PROMPT_COLUMNS = (
    *("prompt", "prompts", "question", "problem", "instruction", "messages", "conversations"),
    *("turns", "query", "input", "text", "content"),
)
_CLASS_COLUMNS = ("class", "category", "prompt_class", "kind", "type", "topic")
_ANSWER_COLUMNS = ("answer", "expected")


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
