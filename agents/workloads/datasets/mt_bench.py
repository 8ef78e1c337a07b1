"""MT-Bench: two-turn questions in eight categories. The first turn is sent; no judge scores it."""

from agents.contract import Problem
from agents.workloads.datasets.question_set import QuestionSet
from agents.workloads.datasets.rows import Row


def _problem(row: Row) -> Problem:
    # The hub's Parquet copy calls the turns "prompt".
    column = row.first_of(("turns", "prompt")) or "turns"
    if not (turns := row.texts(column)):
        raise row.error(f'"{column}" is missing or empty. Fill it in, or remove the row.')
    return Problem(id="", prompt=turns[0], prompt_class=row.label("category"))


def _fits(row: Row) -> bool:
    return row.has("turns") or (row.has("prompt_id") and isinstance(row.cells.get("prompt"), list))


MT_BENCH = QuestionSet(
    name="mt-bench",
    repository="HuggingFaceH4/mt_bench_prompts",
    file="raw/question.jsonl",
    fits=_fits,
    problem=_problem,
)
