"""HumanEval: a signature and a docstring to complete, and a `check` function."""

from agents.contract import Problem
from agents.workloads.datasets.question_set import QuestionSet
from agents.workloads.datasets.rows import Row


def _problem(row: Row) -> Problem:
    start, function = row.text("prompt"), row.text("entry_point").strip()
    if not function.isidentifier():
        raise row.error('"entry_point" must be the name of a function.')
    return Problem(
        id="",
        prompt=f"Complete this function. Reply with all of it.\n\n```python\n{start.strip()}\n```",
        prompt_class="code",
        scorer="code",
        prelude=start,
        tests=f"{row.text('test')}\ncheck({function})",
    )


HUMANEVAL = QuestionSet(
    name="humaneval",
    repository="openai/openai_humaneval",
    file="openai_humaneval/test-00000-of-00001.parquet",
    fits=lambda row: row.has("prompt", "entry_point", "test"),
    problem=_problem,
)
