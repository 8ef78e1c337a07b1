"""Whether a reply is right, by its problem's scorer."""

from collections.abc import Iterable

from agents.protocol.config import Problem
from agents.system.errors import PaddockError
from agents.workloads.scoring.maths import boxes_answer, states_number
from agents.workloads.scoring.programs import why_it_fails
from agents.workloads.scoring.sandbox import run_confined
from agents.workloads.scoring.thinking import without_thinking


def is_correct(problem: Problem, reply: str) -> bool:
    """Raises PaddockError where code would have to run, and this host can't confine it."""
    reply = without_thinking(reply)
    match problem.scorer:
        case "number":
            return states_number(reply, problem.answer or "")
        case "math":
            return boxes_answer(reply, problem.answer or "")
        case "code":
            return why_it_fails(reply, problem) is None
        case None:
            raise ValueError(f"Problem {problem.id} has no scorer.")


def check_can_score(problems: Iterable[Problem]) -> None:
    """Raises now, before a model is loaded, what `is_correct` would raise."""
    runs_code = any(problem.scorer == "code" for problem in problems)
    if runs_code and (failure := run_confined(["import collections, math, re"])):
        raise PaddockError(
            f"Python does not work on this host once it is confined ({failure}), so generated "
            "code can't be scored. To measure speed alone, remove `run_code`."
        )
