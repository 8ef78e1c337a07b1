"""Whether samples may count, worked out from the samples themselves each time."""

from collections.abc import Mapping, Sequence

from agents.protocol.attempt import Sample
from agents.protocol.config import Config, Point
from agents.protocol.speculation import (
    drafts_with_a_model,
    fakes_acceptance,
    remembers_requests,
    speculates,
)
from orchestrator.model.metrics import figure, step_rate, waves_of

# The client sees a token later than the server made it: by a scheduling delay on a busy host.
_CLOCK_SLACK_MS = 150
_CLOCK_SLACK = 0.10
_SPREAD = "requests meant to start together were sent over"


def why_invalid(
    point: Point, config: Config, attempt_samples: Mapping[str, Sequence[Sample]]
) -> str | None:
    """Judge one point. The attempt's other points show what its servers had already seen."""
    samples = attempt_samples[point.name]
    everything = [sample for group in attempt_samples.values() for sample in group]
    if point.llama_bench:
        return _bench_fault(point, samples)
    if fakes_acceptance(config):
        return "its acceptance is synthetic (spec-synth flags)"
    for sample in samples:
        if fault := _sample_fault(sample, point) or _repeat_fault(sample, everything):
            return fault
    if point.concurrency > 1 and (fault := _wave_fault(point, samples)):
        return fault
    drafted = any(sample.drafted_tokens for sample in samples)
    if drafts_with_a_model(config) and not drafted and point.tokens > 2:
        return "a drafter was asked for and never drafted; check spec-draft-n-min and p-min"
    if drafted and not speculates(config):
        return "the server drafted although no speculation was asked for"
    if figure(point.metric, samples) is None or step_rate(point.metric, samples) is None:
        return f"too few tokens were produced to give {point.metric}"
    return None


def may_be_a_stall(reason: str, samples: Sequence[Sample]) -> bool:
    """Whether a host that stood still for a moment would explain why these are invalid."""
    return reason in map(_late_tokens, samples) or reason.startswith(_SPREAD)


def depends_on_history(config: Config, samples: Sequence[Sample]) -> bool:
    """Whether a server that remembers took more than one of an attempt's requests."""
    servers = {sample.server_start for sample in samples}
    return remembers_requests(config) and len(servers) < len(samples)


def _sample_fault(sample: Sample, point: Point) -> str | None:
    if sample.cached_tokens != point.depth:
        fault = f"{sample.cached_tokens} prompt tokens came from a cache, not {point.depth}"
        too_few = sample.cached_tokens < point.depth
        return f"{fault}; a sliding-window model may need swa-full" if too_few else fault
    if point.prompt_tokens not in (None, sample.prompt_tokens):
        return (
            f"the server computed {sample.prompt_tokens} prompt tokens, not {point.prompt_tokens}"
        )
    if sample.truncated:
        return "the context filled up and the reply was truncated; raise ctx-size"
    if point.ignore_eos and sample.output_tokens < point.tokens:
        return f"a reply stopped after {sample.output_tokens} of {point.tokens} tokens"
    if point.prompt_tokens and sample.output_tokens > point.tokens:
        return f"a reply ran to {sample.output_tokens} tokens, not {point.tokens}"
    if (sample.accepted_tokens or 0) > (sample.drafted_tokens or 0):
        return "the server counted more accepted tokens than drafted ones"
    server_ms = sample.prompt_ms + sample.decode_ms
    if server_ms > sample.wall_ms * (1 + _CLOCK_SLACK) + 1:
        return f"the server timed {server_ms:.0f} ms for a request that took {sample.wall_ms:.0f}"
    return _late_tokens(sample)


def _late_tokens(sample: Sample) -> str | None:
    seen_ms = sample.last_token_ms - sample.ttft_ms
    if sample.decode_ms < seen_ms * (1 - _CLOCK_SLACK) - _CLOCK_SLACK_MS:
        return f"the server timed {sample.decode_ms:.0f} ms for tokens that took {seen_ms:.0f}"
    return None


def _bench_fault(point: Point, samples: Sequence[Sample]) -> str | None:
    asked = (point.prompt_tokens or 0, 0 if point.prompt_tokens else point.tokens, point.depth)
    for sample in samples:
        ran = (sample.prompt_tokens, sample.output_tokens, sample.cached_tokens)
        if ran != asked:
            test = "pp{} tg{} at depth {}"
            return f"llama-bench ran {test.format(*ran)}, not {test.format(*asked)}"
    return None if figure(point.metric, samples) else f"llama-bench gave no {point.metric}"


def _wave_fault(point: Point, samples: Sequence[Sample]) -> str | None:
    for wave in waves_of(samples):
        if wave[0].wave is None or len(wave) != point.concurrency:
            return f"{len(wave)} requests ran together, not {point.concurrency}"
        spread_ms = 1000 * (max(s.started_s for s in wave) - min(s.started_s for s in wave))
        if spread_ms > _CLOCK_SLACK_MS + _CLOCK_SLACK * max(s.wall_ms for s in wave):
            return f"{_SPREAD} {spread_ms:.0f} ms"
    return None


def _repeat_fault(sample: Sample, everything: Sequence[Sample]) -> str | None:
    seen_before = any(
        other.server_start == sample.server_start
        and other.prompt_sha256 == sample.prompt_sha256
        and other.started_s < sample.started_s
        for other in everything
    )
    return "the server had seen a prompt before" if seen_before else None
