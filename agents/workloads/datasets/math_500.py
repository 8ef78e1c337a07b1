"""MATH-500: competition problems whose answer is bare LaTeX."""

from agents.contract import Problem
from agents.workloads.datasets.question_set import QuestionSet
from agents.workloads.datasets.rows import Row

INSTRUCTION = r"Work it out step by step, and put the final answer in \boxed{}."


def _problem(row: Row) -> Problem:
    return Problem(
        id="",
        prompt=f"{row.text('problem').strip()}\n\n{INSTRUCTION}",
        prompt_class="math",
        scorer="math",
        answer=row.text("answer").strip(),
    )


MATH_500 = QuestionSet(
    name="math-500",
    repository="HuggingFaceH4/MATH-500",
    file="test.jsonl",
    fits=lambda row: row.has("problem", "answer"),
    problem=_problem,
)
