"""Figures from raw samples: tokens over time, each summed across requests.

A decode clock runs from the first token to the last, so it covers one token fewer than were
produced. Builds disagree on that in their own rates; here it is the same for all of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from agents.contract import Metric, Sample


@dataclass(frozen=True)
class Speculation:
    acceptance: float
    """Accepted over drafted."""
    accepted_per_step: float


def figure(metric: Metric, samples: Sequence[Sample]) -> float | None:
    """None where the samples hold nothing to divide."""
    match metric:
        case "decode_tps":
            decoding = [s for s in samples if s.output_tokens > 1]
            return _rate(_later_tokens(decoding), sum(s.decode_ms for s in decoding))
        case "prefill_tps":
            return _rate(sum(s.prompt_tokens for s in samples), sum(s.prompt_ms for s in samples))
        case "after_ttft_tps":
            return _rate(_later_tokens(samples), sum(s.wall_ms - s.ttft_ms for s in samples))
        case "first_request_tps":
            return figure("after_ttft_tps", samples[:1])
        case "wall_tps":
            return _rate(sum(s.output_tokens for s in samples), sum(s.wall_ms for s in samples))
        case "ttft_ms":
            total_ms = sum(s.ttft_ms for s in samples)
            return total_ms / len(samples) if total_ms > 0 else None


def step_rate(metric: Metric, samples: Sequence[Sample]) -> float | None:
    """The card's pace with the drafter's luck taken out: passes of the target per second."""
    if metric in ("prefill_tps", "ttft_ms") or not _later_tokens(samples):
        return figure("prefill_tps", samples)
    if metric == "first_request_tps":
        samples = samples[:1]
    return _rate(sum(map(_target_passes, samples)), sum(s.decode_ms for s in samples))


def speculation(samples: Sequence[Sample]) -> Speculation | None:
    """None if nothing was drafted."""
    drafting = [s for s in samples if s.drafted_tokens]
    if not drafting:
        return None
    accepted = sum(s.accepted_tokens or 0 for s in drafting)
    # Where a build does not count verification steps, the target's passes are a close upper bound.
    steps = sum(s.verify_steps or _target_passes(s) for s in drafting)
    return Speculation(
        acceptance=accepted / sum(s.drafted_tokens or 0 for s in drafting),
        accepted_per_step=accepted / max(1, steps),
    )


def _later_tokens(samples: Sequence[Sample]) -> int:
    return sum(max(0, s.output_tokens - 1) for s in samples)


def _target_passes(sample: Sample) -> int:
    return max(0, sample.output_tokens - 1 - (sample.accepted_tokens or 0))


def _rate(count: int, ms: float) -> float | None:
    return 1000 * count / ms if count > 0 and ms > 0 else None
