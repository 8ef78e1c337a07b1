"""Which of a point's problems a round times."""

from collections import Counter
from collections.abc import Sequence

from agents.contract import Point, Problem

# In lanes: raise it if the seeded text of any seed changes.
SEEDED_TEXT_VERSION = 1
# A first request, and two more for a mean.
_SEEDED_TEXTS = 3
# About as many as the built-in suite sends: a race needs many short rounds, not a few long ones.
_PROBLEMS = 8
# Beyond this, a column of labels is a column of ids.
_MOST_CLASSES = 16


def timed_per_round(point: Point) -> int | None:
    """None where a round times all that the point has."""
    if point.llama_bench:
        return None
    if point.prompt_tokens:
        return point.per_round or (_SEEDED_TEXTS if point.concurrency == 1 else point.concurrency)
    classes = len({problem.prompt_class for problem in point.problems})
    count = point.per_round or max(_PROBLEMS, min(classes, _MOST_CLASSES), point.concurrency)
    return count if count < len(point.problems) else None


def problems_for(point: Point, round_number: int) -> list[Problem]:
    """The next few of a cycle through all of them, so that none comes twice before all have."""
    count = timed_per_round(point)
    if count is None:
        return list(point.problems)
    cycle = _classes_spread_evenly(point.problems)
    return [cycle[(round_number * count + at) % len(cycle)] for at in range(count)]


def _classes_spread_evenly(problems: Sequence[Problem]) -> list[Problem]:
    """Files are often sorted by class; any stretch of this order has each in its proportion."""
    sizes = Counter(problem.prompt_class for problem in problems)
    seen: Counter[str] = Counter()

    def place(problem: Problem) -> float:
        seen[problem.prompt_class] += 1
        return (seen[problem.prompt_class] - 0.5) / sizes[problem.prompt_class]

    return sorted(problems, key=place)
