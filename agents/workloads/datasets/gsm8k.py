"""GSM8K: word problems whose worked answer ends with "#### number"."""

from agents.contract import Problem
from agents.workloads.datasets.question_set import QuestionSet
from agents.workloads.datasets.rows import Row
from agents.workloads.scoring.numbers import as_number

_INSTRUCTION = 'Work it out step by step, and end with "The answer is" and the number.'


def _problem(row: Row) -> Problem:
    answer = row.text("answer").rpartition("####")[2].strip()
    if as_number(answer) is None:
        raise row.error('"answer" must end with "#### " and a number.')
    prompt = f"{row.text('question').strip()}\n\n{_INSTRUCTION}"
    return Problem(id="", prompt=prompt, prompt_class="math", scorer="number", answer=answer)


GSM8K = QuestionSet(
    name="gsm8k",
    repository="openai/gsm8k",
    file="main/test-00000-of-00001.parquet",
    fits=lambda row: row.has("question") and "#### " in str(row.cells.get("answer")),
    problem=_problem,
)
