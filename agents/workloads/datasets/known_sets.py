"""The published question sets that Paddock knows by their columns."""

from collections.abc import Callable
from dataclasses import dataclass

from agents.protocol.config import Problem
from agents.workloads.datasets.rows import Row
from agents.workloads.scoring.maths import as_number

_END_WITH_A_NUMBER = 'Work it out step by step, and end with "The answer is" and the number.'
BOX_THE_ANSWER = r"Work it out step by step, and put the final answer in \boxed{}."
_MBPP_TEST_IDS = frozenset(map(str, range(11, 511)))


@dataclass(frozen=True)
class QuestionSet:
    name: str
    repository: str
    file: str
    """Its test split on the hub."""
    fits: Callable[[Row], bool]
    problem: Callable[[Row], Problem]
    """Lanes hash the prompt, so its wording never changes. The id is set afterwards."""
    in_test_split: Callable[[Row], bool] = lambda row: True


def _gsm8k(row: Row) -> Problem:
    answer = row.text("answer").rpartition("####")[2].strip()
    if as_number(answer) is None:
        raise row.error('"answer" must end with "#### " and a number.')
    prompt = f"{row.text('question').strip()}\n\n{_END_WITH_A_NUMBER}"
    return Problem(id="", prompt=prompt, prompt_class="math", scorer="number", answer=answer)


GSM8K = QuestionSet(
    name="gsm8k",
    repository="openai/gsm8k",
    file="main/test-00000-of-00001.parquet",
    fits=lambda row: row.has("question") and "#### " in str(row.cells.get("answer")),
    problem=_gsm8k,
)


def _math_500(row: Row) -> Problem:
    return Problem(
        id="",
        prompt=f"{row.text('problem').strip()}\n\n{BOX_THE_ANSWER}",
        prompt_class="math",
        scorer="math",
        answer=row.text("answer").strip(),
    )


MATH_500 = QuestionSet(
    name="math-500",
    repository="HuggingFaceH4/MATH-500",
    file="test.jsonl",
    fits=lambda row: row.has("problem", "answer"),
    problem=_math_500,
)


def _mbpp(row: Row) -> Problem:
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
    problem=_mbpp,
    in_test_split=lambda row: row.optional("task_id") in _MBPP_TEST_IDS,
)


def _humaneval(row: Row) -> Problem:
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
    problem=_humaneval,
)


def _mt_bench(row: Row) -> Problem:
    # The hub's Parquet copy calls the turns "prompt".
    column = row.first_of(("turns", "prompt")) or "turns"
    if not (turns := row.texts(column)):
        raise row.error(f'"{column}" is missing or empty. Fill it in, or remove the row.')
    return Problem(id="", prompt=turns[0], prompt_class=row.label("category"))


def _fits_mt_bench(row: Row) -> bool:
    return row.has("turns") or (row.has("prompt_id") and isinstance(row.cells.get("prompt"), list))


MT_BENCH = QuestionSet(
    name="mt-bench",
    repository="HuggingFaceH4/mt_bench_prompts",
    file="raw/question.jsonl",
    fits=_fits_mt_bench,
    problem=_mt_bench,
)
