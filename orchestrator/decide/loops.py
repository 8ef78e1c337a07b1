"""Prompts that fall into a repetition loop. A loop is trivial to draft, so it is no evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from agents.contract import Point, Sample


class Asked(NamedTuple):
    """All that matters of a sample here. Equal ones within a round need be given only once."""

    prompt_sha256: str
    wave: int | None
    looped: bool


_Request = TypeVar("_Request", bound=Sample | Asked)


@dataclass(frozen=True, slots=True)
class Loops:
    """At one point, over every config and round."""

    point: Point
    prompts: frozenset[str]
    """By hash: each looped under some config, in some round."""
    unavoidable: bool = False
    """Too little would be left, so a round with nothing else is kept whole."""

    @classmethod
    def of(cls, point: Point, samples_by_round: Mapping[int, Sequence[_Request]]) -> "Loops":
        rounds = samples_by_round.values()
        found = cls(point, frozenset(s.prompt_sha256 for own in rounds for s in own if s.looped))
        if not found.prompts:
            return found
        usable = sum(bool(found.kept(own)) for own in rounds)
        return cls(point, found.prompts, unavoidable=2 * usable <= len(rounds))

    def among(self, requests: Sequence[Asked]) -> "Loops":
        """As much of it as bears on these requests."""
        if not self.prompts:
            return self
        prompts = self.prompts.intersection(request.prompt_sha256 for request in requests)
        return Loops(self.point, prompts, self.unavoidable and bool(prompts))

    def kept(self, samples: Sequence[_Request]) -> Sequence[_Request]:
        """What counts of one measurement. Nothing: the round is void here, for every config."""
        if not self.prompts:
            return samples
        # Concurrent requests share their batches, so a loop takes its whole wave with it.
        waves = {s.wave for s in samples if s.prompt_sha256 in self.prompts} - {None}
        left = [s for s in samples if s.prompt_sha256 not in self.prompts and s.wave not in waves]
        if self.point.metric == "first_request_tps" and left[:1] != list(samples[:1]):
            left = []
        return samples if self.unavoidable and not left else left
