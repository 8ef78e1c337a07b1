"""Prompts that fall into a repetition loop. A loop is trivial to draft, so it is no evidence.

What counts of a round is settled by that round and the opening ones, which are over before any
verdict is tested. If a later round could change it, a confirmation could be judged twice on
different samples.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from agents.protocol.attempt import Sample
from agents.protocol.config import Point

# The fewest of which most can be usable while some are not. No confirmation looks any sooner.
OPENING_ROUNDS = 3


class Asked(NamedTuple):
    """All that matters of a sample here. Equal ones within a round need be given only once."""

    prompt_sha256: str
    seed: int
    wave: int | None
    looped: bool


_Request = TypeVar("_Request", bound=Sample | Asked)


@dataclass(frozen=True, slots=True)
class Loops:
    """At one point, over every config."""

    point: Point
    prompts: frozenset[str]
    """By hash: each looped in the opening rounds, and is dropped from all."""
    requests: frozenset[tuple[str, int]] = frozenset()
    """Each looped later, and is dropped from its own round, which its seed tells from the rest."""
    unavoidable: bool = False
    """Most of the opening rounds would be void, so a round with nothing else is kept whole."""

    @classmethod
    def of(
        cls,
        point: Point,
        rounds: Sequence[Sequence[_Request]],
        opening_rounds: int = OPENING_ROUNDS,
    ) -> "Loops":
        """Given the samples of each round that has any, in order."""
        opening, later = rounds[:opening_rounds], rounds[opening_rounds:]
        found = cls(
            point,
            frozenset(s.prompt_sha256 for own in opening for s in own if s.looped),
            frozenset((s.prompt_sha256, s.seed) for own in later for s in own if s.looped),
        )
        usable = sum(bool(found.kept(own)) for own in opening)
        return replace(found, unavoidable=found.any and 2 * usable <= len(opening))

    @property
    def any(self) -> bool:
        return bool(self.prompts or self.requests)

    def among(self, requests: Sequence[Asked]) -> "Loops":
        """As much of it as bears on the requests of one round."""
        if not self.any:
            return self
        prompts = frozenset(request.prompt_sha256 for request in requests if self._drops(request))
        return Loops(self.point, prompts, unavoidable=self.unavoidable and bool(prompts))

    def kept(self, samples: Sequence[_Request]) -> Sequence[_Request]:
        """What counts of one measurement. Nothing: the round is void here, for every config."""
        if not self.any:
            return samples
        # Concurrent requests share their batches, so a loop takes its whole wave with it.
        waves = {s.wave for s in samples if self._drops(s)} - {None}
        left = [s for s in samples if not self._drops(s) and s.wave not in waves]
        if self.point.metric == "first_request_tps" and left[:1] != list(samples[:1]):
            left = []
        return samples if self.unavoidable and not left else left

    def _drops(self, sample: Sample | Asked) -> bool:
        prompt = sample.prompt_sha256
        return prompt in self.prompts or (prompt, sample.seed) in self.requests
