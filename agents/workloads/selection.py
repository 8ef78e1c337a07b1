"""Which of a point's prompts a round times."""

from collections import Counter
from collections.abc import Sequence
from math import ceil

from agents.protocol.config import Point
from agents.workloads.suites import Prompt, Suite, load_suite

# In lanes: raise it if the seeded text of any seed changes.
SEEDED_TEXT_VERSION = 1
# A first request, and two more for a mean.
_SEEDED_TEXTS = 3
# About as many as the built-in suite sends: a race needs many short rounds, not a few long ones.
_PROBLEMS = 8
# Beyond this, a column of labels is a column of ids.
_MOST_CLASSES = 16


def timed_per_round(point: Point) -> int | None:
    """Always whole waves. None where a round times all that the point has."""
    wave = point.concurrency
    if point.llama_bench or point.suite:
        return None
    if point.prompt_tokens:
        return _whole_waves(point.per_round or _SEEDED_TEXTS, wave)
    available = len(point.prompts or point.problems)
    classes = min(len({problem.prompt_class for problem in point.problems}), _MOST_CLASSES)
    wanted = point.per_round or (max(_PROBLEMS, classes) if point.problems else available)
    count = min(_whole_waves(wanted, wave), available // wave * wave)
    return count if 0 < count < available else None


def prompts_for(point: Point, round_number: int) -> list[Prompt]:
    """The same for every config in a round."""
    count = timed_per_round(point)
    if point.llama_bench:
        return []
    if point.suite:
        return _from_suite(point, load_suite(point.suite), round_number)
    if point.prompt_tokens:
        return [Prompt("text", f"{round_number}/{at}") for at in range(count or 0)]
    own = all_prompts(point)
    if count is None:
        return own
    # The next few of a cycle, so that none comes twice before all have come.
    cycle = _classes_spread_evenly(own)
    return [cycle[(round_number * count + at) % len(cycle)] for at in range(count)]


def all_prompts(point: Point) -> list[Prompt]:
    """Those that the user gave."""
    problems = [Prompt(p.prompt_class, p.prompt, p.id) for p in point.problems]
    return problems or [Prompt("custom", text) for text in point.prompts[: point.limit]]


def _from_suite(point: Point, suite: Suite, round_number: int) -> list[Prompt]:
    in_a_set = len(suite.prompts_for(0)[: point.limit])
    count = _whole_waves(in_a_set, point.concurrency)
    sets = ceil(count / in_a_set)
    numbers = range(round_number * sets, (round_number + 1) * sets)
    return [prompt for at in numbers for prompt in suite.prompts_for(at)[: point.limit]][:count]


def _whole_waves(requests: int, concurrency: int) -> int:
    return ceil(requests / concurrency) * concurrency


def _classes_spread_evenly(prompts: Sequence[Prompt]) -> list[Prompt]:
    """Files are often sorted by class; any stretch of this order has each in its proportion."""
    sizes = Counter(prompt.kind for prompt in prompts)
    seen: Counter[str] = Counter()

    def place(prompt: Prompt) -> float:
        seen[prompt.kind] += 1
        return (seen[prompt.kind] - 0.5) / sizes[prompt.kind]

    return sorted(prompts, key=place)
