"""What the output check asks at a point: which prompts, and which positions of their replies."""

from math import ceil

from agents.protocol.config import Point, RoundPrompt
from agents.workloads.requests import Request, requests_for
from agents.workloads.selection import all_prompts, prompts_for
from agents.workloads.suites import load_suite

_MOST_PROMPTS = 4
# With fewer, one unlucky position would decide the mean.
_FEWEST_POSITIONS = 32
# A reply is compared at its first so many positions, and at its last.
_STRETCH = 32
# The prompt before llama-bench's tgN, which itself has none.
_SHORT_PROMPT_TOKENS = 64


def served_point(point: Point) -> Point:
    """llama-bench shows no output, so its build's server answers seeded text of that shape."""
    if not point.llama_bench:
        return point
    prompt_tokens = max(point.prompt_tokens or 0, _SHORT_PROMPT_TOKENS)
    return point.model_copy(update={"llama_bench": None, "prompt_tokens": prompt_tokens})


def prompts_to_check(point: Point) -> int:
    """Half a round's, so that the check costs less than a trial."""
    return min(max(ceil(len(prompts_for(point, 0)) / 2), point.concurrency), _MOST_PROMPTS)


def candidates(point: Point, only: RoundPrompt | None) -> list[Request]:
    """The longest that any round can send, since faults hide at length; then the first round's."""
    if only:
        return [r for r in requests_for(point, only[0]) if r.prompt_sha256 == only[1]][:1]
    rounds = range(load_suite(point.suite).rounds if point.suite else 1)
    known = [*all_prompts(point), *(prompt for at in rounds for prompt in prompts_for(point, at))]
    longest = max(known, key=lambda prompt: len(prompt.text))
    others = [request for request in requests_for(point, 0) if request.prompt != longest]
    return [Request(point, longest, seed=0), *others]


def stretches(point: Point, *, to_the_end: bool) -> list[range]:
    """The positions of a reply that are compared."""
    tokens = max(point.tokens, ceil(_FEWEST_POSITIONS / prompts_to_check(point)))
    if tokens > 2 * _STRETCH and to_the_end:
        return [range(_STRETCH), range(tokens - _STRETCH, tokens)]
    return [range(min(tokens, 2 * _STRETCH))]
