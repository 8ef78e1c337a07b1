"""What Paddock knows of one published set."""

from collections.abc import Callable
from dataclasses import dataclass

from agents.contract import Problem
from agents.workloads.datasets.rows import Row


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
