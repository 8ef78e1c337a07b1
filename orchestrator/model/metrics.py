"""Figures from raw samples: tokens over time, each summed across requests.

A decode clock runs from the first token to the last, so it covers one token fewer than were
produced. Builds disagree on that in their own rates; here it is the same for all of them.

The client may see a first token late, with others already behind it. So no rate starts its clock
later than the server's own decode time allows.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil

from agents.protocol.attempt import Sample
from agents.protocol.config import Metric


@dataclass(frozen=True)
class MetricFacts:
    header: str
    """With a line break for narrow tables."""
    in_words: str
    formula: Callable[[Sequence[Sample]], float | None]
    """For requests that came one at a time."""
    unit: str = "t/s"
    lower_is_better: bool = False

    @property
    def label(self) -> str:
        return self.header.replace("\n", " ")

    def score(self, value: float) -> float:
        """Its log, signed so that higher is better."""
        return -math.log(value) if self.lower_is_better else math.log(value)

    def ratio(self, ours: float, theirs: float) -> float:
        """Over 1 where ours is better."""
        return theirs / ours if self.lower_is_better else ours / theirs


def _decode_tps(samples: Sequence[Sample]) -> float | None:
    decoding = [s for s in samples if s.output_tokens > 1]
    return _rate(_later_tokens(decoding), sum(s.decode_ms for s in decoding))


def _after_ttft_tps(samples: Sequence[Sample]) -> float | None:
    return _rate(_later_tokens(samples), sum(s.wall_ms - _first_ms(s) for s in samples))


def _wall_tps(samples: Sequence[Sample]) -> float | None:
    return _rate(sum(s.output_tokens for s in samples), sum(s.wall_ms for s in samples))


def _prefill_tps(samples: Sequence[Sample]) -> float | None:
    return _rate(sum(s.prompt_tokens for s in samples), sum(s.prompt_ms for s in samples))


def _ttft_ms(samples: Sequence[Sample]) -> float | None:
    total_ms = sum(s.ttft_ms for s in samples)
    return total_ms / len(samples) if total_ms > 0 else None


METRICS: dict[Metric, MetricFacts] = {
    "decode_tps": MetricFacts("decode\nt/s", "decode t/s", _decode_tps),
    "first_request_tps": MetricFacts(
        "first\nrequest t/s", "first-request t/s", lambda samples: _after_ttft_tps(samples[:1])
    ),
    "after_ttft_tps": MetricFacts("after\nTTFT t/s", "t/s after TTFT", _after_ttft_tps),
    "wall_tps": MetricFacts("wall\nt/s", "wall t/s", _wall_tps),
    "prefill_tps": MetricFacts("prefill\nt/s", "prefill t/s", _prefill_tps),
    "ttft_ms": MetricFacts("TTFT\nms", "ms to first token", _ttft_ms, "ms", lower_is_better=True),
}


@dataclass(frozen=True)
class Speculation:
    acceptance: float
    """Accepted over drafted."""
    accepted_per_step: float
    drafted_per_step: float

    @property
    def mean_length(self) -> float:
        """Tokens that one verification yields: llama.cpp's "mean len", and the papers' tau."""
        return 1 + self.accepted_per_step


@dataclass(frozen=True)
class Percentiles:
    p50: float
    p90: float
    p99: float


@dataclass(frozen=True)
class Load:
    """How a server did under concurrent requests."""

    total_tps: float | None
    """The decode rate of all requests together. This is the one that `decode_tps` stands for."""
    per_request_tps: float | None
    ttft_ms: Percentiles
    latency_ms: Percentiles
    """Of whole requests. Gaps between tokens are left out: accepted drafts come in bursts."""


def figure(metric: Metric, samples: Sequence[Sample]) -> float | None:
    """None where the samples hold nothing to divide."""
    if any(s.tool == "llama-bench" for s in samples):
        return _bench_figure(metric, samples)
    if metric != "ttft_ms" and any(s.wave is not None for s in samples):
        return _total_figure(metric, waves_of(samples))
    return METRICS[metric].formula(samples)


def step_rate(metric: Metric, samples: Sequence[Sample]) -> float | None:
    """The card's pace with the drafter's luck taken out: passes of the target per second."""
    if any(s.tool == "llama-bench" for s in samples):
        return _bench_figure(metric, samples)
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
    drafted = sum(s.drafted_tokens or 0 for s in drafting)
    return Speculation(
        acceptance=accepted / drafted,
        accepted_per_step=accepted / max(1, steps),
        drafted_per_step=drafted / max(1, steps),
    )


def load(trials: Sequence[Sequence[Sample]]) -> Load | None:
    """Pooled over the samples of several trials at one point. None if they came one at a time."""
    samples = [s for own in trials for s in own]
    if all(s.wave is None for s in samples):
        return None
    return Load(
        total_tps=_total_figure("decode_tps", [wave for own in trials for wave in waves_of(own)]),
        per_request_tps=_rate(
            _later_tokens(samples), sum(s.last_token_ms - _first_ms(s) for s in samples)
        ),
        ttft_ms=_percentiles([s.ttft_ms for s in samples]),
        latency_ms=_percentiles([s.wall_ms for s in samples]),
    )


def _bench_figure(metric: Metric, samples: Sequence[Sample]) -> float | None:
    """As llama-bench has it: the mean of its repetitions' rates."""
    match metric:
        case "prefill_tps":
            rates = [_rate(s.prompt_tokens, s.prompt_ms) for s in samples]
        case "decode_tps":
            rates = [_rate(s.output_tokens, s.decode_ms) for s in samples]
        case _:
            return None
    return math.fsum(filter(None, rates)) / len(rates) if all(rates) else None


def _total_figure(metric: Metric, waves: Sequence[Sequence[Sample]]) -> float | None:
    """All requests' tokens over the time that each wave spent, by the client's clock."""
    if metric == "first_request_tps":
        metric, waves = "after_ttft_tps", waves[:1]
    tokens, ms = 0, 0.0
    for wave in waves:
        sent = [1000 * s.started_s for s in wave]
        first = [1000 * s.started_s + _first_ms(s) for s in wave]
        last = [1000 * s.started_s + s.last_token_ms for s in wave]
        ended = [1000 * s.started_s + s.wall_ms for s in wave]
        if metric == "prefill_tps":
            tokens += sum(s.prompt_tokens for s in wave)
            ms += max(1000 * s.started_s + s.ttft_ms for s in wave) - min(sent)
        elif metric == "wall_tps":
            tokens += sum(s.output_tokens for s in wave)
            ms += max(ended) - min(sent)
        else:
            tokens += _later_tokens(wave)
            ms += max(last if metric == "decode_tps" else ended) - min(first)
    return _rate(tokens, ms)


def waves_of(samples: Sequence[Sample]) -> list[list[Sample]]:
    waves: dict[int | None, list[Sample]] = {}
    for sample in samples:
        waves.setdefault(sample.wave, []).append(sample)
    return list(waves.values())


def _percentiles(values: Sequence[float]) -> Percentiles:
    """By nearest rank, so each is a time that some request took."""
    ordered = sorted(values)
    return Percentiles(*(ordered[ceil(len(ordered) * p / 100) - 1] for p in (50, 90, 99)))


def _first_ms(sample: Sample) -> float:
    """The latest moment at which the server can have made the first token."""
    return min(sample.ttft_ms, min(sample.last_token_ms, sample.wall_ms) - sample.decode_ms)


def _later_tokens(samples: Sequence[Sample]) -> int:
    return sum(max(0, s.output_tokens - 1) for s in samples)


def _target_passes(sample: Sample) -> int:
    return max(0, sample.output_tokens - 1 - (sample.accepted_tokens or 0))


def _rate(count: int, ms: float) -> float | None:
    return 1000 * count / ms if count > 0 and ms > 0 else None
