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
from orchestrator.model.reasons import Fault, FaultKind

# The client sees a token later than the server made it: by a scheduling delay on a busy host.
_CLOCK_SLACK_MS = 150
_CLOCK_SLACK = 0.10


def why_invalid(
    point: Point, config: Config, attempt_samples: Mapping[str, Sequence[Sample]]
) -> Fault | None:
    """Judge one point. The attempt's other points show what its servers had already seen."""
    samples = attempt_samples[point.name]
    everything = [sample for group in attempt_samples.values() for sample in group]
    if point.llama_bench:
        return _bench_fault(point, samples)
    if fakes_acceptance(config):
        return Fault(FaultKind.SYNTHETIC_ACCEPTANCE)
    for sample in samples:
        if fault := _sample_fault(sample, point) or _repeat_fault(sample, everything):
            return fault
    if point.concurrency > 1 and (fault := _wave_fault(point, samples)):
        return fault
    drafted = any(sample.drafted_tokens for sample in samples)
    if drafts_with_a_model(config) and not drafted and point.tokens > 2:
        return Fault(FaultKind.NEVER_DRAFTED)
    if drafted and not speculates(config):
        return Fault(FaultKind.DRAFTED_UNASKED)
    if figure(point.metric, samples) is None or step_rate(point.metric, samples) is None:
        return Fault(FaultKind.TOO_FEW_TOKENS, metric=point.metric)
    return None


def depends_on_history(config: Config, samples: Sequence[Sample]) -> bool:
    """Whether a server that remembers took more than one of an attempt's requests."""
    servers = {sample.server_start for sample in samples}
    return remembers_requests(config) and len(servers) < len(samples)


def _sample_fault(sample: Sample, point: Point) -> Fault | None:
    if sample.cached_tokens != point.depth:
        too_few = sample.cached_tokens < point.depth
        kind = FaultKind.CACHED_TOO_FEW if too_few else FaultKind.CACHED_TOO_MANY
        return Fault(kind, cached=sample.cached_tokens, depth=point.depth)
    if point.prompt_tokens not in (None, sample.prompt_tokens):
        return Fault(
            FaultKind.WRONG_PROMPT_LENGTH, computed=sample.prompt_tokens, asked=point.prompt_tokens
        )
    if sample.truncated:
        return Fault(FaultKind.TRUNCATED)
    if point.ignore_eos and sample.output_tokens < point.tokens:
        return Fault(FaultKind.REPLY_TOO_SHORT, written=sample.output_tokens, asked=point.tokens)
    if point.prompt_tokens and sample.output_tokens > point.tokens:
        return Fault(FaultKind.REPLY_TOO_LONG, written=sample.output_tokens, asked=point.tokens)
    if (sample.accepted_tokens or 0) > (sample.drafted_tokens or 0):
        return Fault(FaultKind.MISCOUNTED_DRAFTS)
    server_ms = sample.prompt_ms + sample.decode_ms
    if server_ms > sample.wall_ms * (1 + _CLOCK_SLACK) + 1:
        return Fault(FaultKind.SERVER_CLOCK_AHEAD, server_ms=server_ms, wall_ms=sample.wall_ms)
    seen_ms = sample.last_token_ms - sample.ttft_ms
    if sample.decode_ms < seen_ms * (1 - _CLOCK_SLACK) - _CLOCK_SLACK_MS:
        return Fault(FaultKind.LATE_TOKENS, server_ms=sample.decode_ms, seen_ms=seen_ms)
    return None


def _bench_fault(point: Point, samples: Sequence[Sample]) -> Fault | None:
    asked = (point.prompt_tokens or 0, 0 if point.prompt_tokens else point.tokens, point.depth)
    for sample in samples:
        ran = (sample.prompt_tokens, sample.output_tokens, sample.cached_tokens)
        if ran != asked:
            test = "pp{} tg{} at depth {}"
            return Fault(
                FaultKind.WRONG_BENCH_TEST, ran=test.format(*ran), asked=test.format(*asked)
            )
    if not figure(point.metric, samples):
        return Fault(FaultKind.NO_BENCH_FIGURE, metric=point.metric)
    return None


def _wave_fault(point: Point, samples: Sequence[Sample]) -> Fault | None:
    for wave in waves_of(samples):
        if wave[0].wave is None or len(wave) != point.concurrency:
            return Fault(FaultKind.WRONG_WAVE_SIZE, together=len(wave), asked=point.concurrency)
        spread_ms = 1000 * (max(s.started_s for s in wave) - min(s.started_s for s in wave))
        if spread_ms > _CLOCK_SLACK_MS + _CLOCK_SLACK * max(s.wall_ms for s in wave):
            return Fault(FaultKind.WAVE_SPREAD, spread_ms=spread_ms)
    return None


def _repeat_fault(sample: Sample, everything: Sequence[Sample]) -> Fault | None:
    seen_before = any(
        other.server_start == sample.server_start
        and other.prompt_sha256 == sample.prompt_sha256
        and other.started_s < sample.started_s
        for other in everything
    )
    return Fault(FaultKind.PROMPT_REPEATED) if seen_before else None
