"""MBPP, sanitized or not: a task in words, and asserts, which alone name the function."""

from agents.contract import Problem
from agents.workloads.datasets.question_set import QuestionSet
from agents.workloads.datasets.rows import Row

_TEST_IDS = frozenset(map(str, range(11, 511)))


def _problem(row: Row) -> Problem:
    task = row.text(row.first_of(("prompt", "text")) or "prompt").strip()
    if not (asserts := "\n".join(row.texts("test_list"))):
        raise row.error('"test_list" is missing or empty, so any code would pass.')
    return Problem(
        id="",
        prompt=f"{task}\nIt must pass these tests:\n{asserts}\n\nReply with one block of Python.",
        prompt_class="code",
        scorer="code",
        prelude="\n".join(row.texts("test_imports")) or None,
        # The set-up uses classes that the reply defines.
        tests="\n".join(filter(None, (row.optional("test_setup_code"), asserts))),
    )


MBPP = QuestionSet(
    name="mbpp",
    repository="google-research-datasets/mbpp",
    file="sanitized/test-00000-of-00001.parquet",
    fits=lambda row: row.has("test_list"),
    problem=_problem,
    in_test_split=lambda row: row.optional("task_id") in _TEST_IDS,
)
