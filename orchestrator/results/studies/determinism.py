"""Speculative configs' greedy output against plain decoding's, prompt by prompt."""

from collections import Counter
from collections.abc import Iterator

from agents.system.frozen import Frozen
from orchestrator.decide.checks.greedy import Finding
from orchestrator.results.measured import Measured


class GreedyOutput(Frozen):
    prompt: str
    prompt_sha256: str
    finding: Finding
    token: int | None
    char: int | None
    """The first of each that differs, from 0."""
    top2_gap_nats: float | None
    taken_gap_nats: float | None
    """From plain decoding's token down to the one that was taken; at least this."""


class Determinism(Frozen):
    device: str
    workload: str
    config: str
    plain: str
    wide_gap_nats: float
    prompts: tuple[GreedyOutput, ...]


def determinism_of(measured: Measured) -> Iterator[Determinism]:
    for pairing in measured.checks.greedy.pairings:
        compared = measured.checks.greedy.divergences(pairing)
        names = [ours.problem_id or ours.prompt_class for ours, _ in compared]
        repeated = {name for name, count in Counter(names).items() if count > 1}
        prompts = tuple(
            GreedyOutput(
                prompt=f"{name} {names[: at + 1].count(name)}" if name in repeated else name,
                prompt_sha256=ours.prompt_sha256,
                finding=found.finding,
                token=found.token,
                char=found.char,
                top2_gap_nats=found.top2_gap_nats,
                taken_gap_nats=found.taken_gap_nats,
            )
            for at, (name, (ours, found)) in enumerate(zip(names, compared, strict=True))
        )
        if prompts:
            yield Determinism(
                device=measured.device,
                workload=pairing.point,
                config=pairing.config,
                plain=pairing.control,
                wide_gap_nats=measured.plan.wide_gap_nats or 0.0,
                prompts=prompts,
            )
