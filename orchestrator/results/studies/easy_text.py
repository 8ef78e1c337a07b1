"""Text that flatters speculation: replies that loop, and replies that copy their prompts."""

import hashlib
from collections.abc import Iterator
from textwrap import shorten

from agents.protocol.attempt import Sample
from agents.protocol.config import Point
from agents.protocol.speculation import speculates
from agents.system.frozen import Frozen
from agents.workloads.suites import load_suite
from orchestrator.model.grouping import grouped
from orchestrator.results.measured import Measured
from orchestrator.results.result import Results, copied_share

# Well over what restating a question takes. At 64%, n-gram drafting went from 0.93× to 1.68×.
FLATTERING_SHARE = 0.4
_EXCERPT_CHARS = 28


class LoopingPrompt(Frozen):
    device: str
    workload: str
    prompt: str
    """Its id, or its class and first words."""
    prompt_sha256: str
    configs: tuple[str, ...]
    """Those under which it looped."""
    dropped: bool
    """False where it is still in a figure, because too little else was left."""


class Copying(Frozen):
    device: str
    workload: str
    share: float


def loops_at(measured: Measured) -> Iterator[LoopingPrompt]:
    for name, loops in measured.loops.items():
        if not loops.any:
            continue
        found: dict[str, list[tuple[str, int, Sample]]] = {}
        kept = set()
        for run in measured.past.runs:
            if run.attempt and run.attempt.outcome == "ok" and not run.ruling("lost"):
                samples = run.samples.get(name, ())
                kept |= {sample.prompt_sha256 for sample in loops.kept(samples)}
                for sample in (sample for sample in samples if sample.looped):
                    case = run.config.name, run.round.number, sample
                    found.setdefault(sample.prompt_sha256, []).append(case)
        for sha256, cases in found.items():
            yield LoopingPrompt(
                device=measured.device,
                workload=name,
                prompt=_name(loops.point, *cases[0][1:]),
                prompt_sha256=sha256,
                configs=tuple(dict.fromkeys(config for config, _, _ in cases)),
                dropped=sha256 not in kept,
            )


def _name(point: Point, round_number: int, sample: Sample) -> str:
    if sample.problem_id:
        return sample.problem_id
    suite = load_suite(point.suite).prompts_for(round_number) if point.suite else ()
    for text in (*point.prompts, *(prompt.text for prompt in suite)):
        if hashlib.sha256(text.encode()).hexdigest() == sample.prompt_sha256:
            return f"{sample.prompt_class}: {shorten(text, _EXCERPT_CHARS, placeholder='…')}"
    return f"{sample.prompt_class} of round {round_number + 1} ({sample.prompt_sha256[:6]})"


def copying_at(measured: Measured, results: Results) -> Iterator[Copying]:
    """Judged on the text that was timed."""
    for point, own in grouped(results.values(), lambda result: result.workload).items():
        drafting = [r.config for r in own if speculates(measured.past.config(r.config).config)]
        trials = [trial for config in drafting for trial in measured.trials(config, point)]
        share = copied_share([sample for trial in trials for sample in trial.samples])
        if share is not None and share >= FLATTERING_SHARE:
            yield Copying(device=measured.device, workload=point, share=share)
