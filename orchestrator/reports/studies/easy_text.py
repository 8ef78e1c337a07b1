"""Text that flatters speculation: replies that loop, and replies that copy their prompts."""

import hashlib
from collections.abc import Iterator, Sequence
from textwrap import shorten

from agents.contract import Point, Sample
from agents.engine.speculation import speculates
from agents.frozen import Frozen
from agents.workloads.suites import load_suite
from orchestrator.reports.measured import Measured
from orchestrator.reports.result import Results
from orchestrator.reports.result_rows import copied_share
from orchestrator.reports.studies.layout import grouped, section, sentences, table
from orchestrator.reports.studies.sections import Section
from orchestrator.reports.terminal import figures

# Well over what restating a question takes. At 64%, n-gram drafting went from 0.93× to 1.68×.
FLATTERING_SHARE = 0.4
_EXCERPT_CHARS = 28
# The JSON has them all.
_MOST_LISTED = 20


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


def sections(loops: Sequence[LoopingPrompt], copying: Sequence[Copying]) -> list[Section]:
    found = []
    for device, own in grouped(loops, lambda loop: loop.device).items():
        dropped = sum(loop.dropped for loop in own)
        kept = list(dict.fromkeys(loop.workload for loop in own if not loop.dropped))
        rows = [
            [
                loop.workload,
                loop.prompt,
                figures.listed(loop.configs, most=1),
                "dropped" if loop.dropped else "kept",
            ]
            for loop in own[:_MOST_LISTED]
        ]
        more = f"{len(own) - len(rows)} more are in the JSON." if len(own) > len(rows) else None
        said = (
            f"A loop is trivial to draft, so {figures.counted(dropped, 'prompt')} "
            f"{'is' if dropped == 1 else 'are'} dropped from every config's figures."
        )
        warning = (
            f"Loops are still in the figures of {figures.listed(kept)}, and flatter speculation "
            "there: too little else was left. Try fewer `tokens`, "
            "`ignore_eos: false` or other prompts."
        )
        found += section(
            f"Prompts that looped · {device}",
            sentences([said if dropped else None]),
            sentences([warning if kept else None], warning=True),
            table(
                ["workload", "prompt", "looped under", ""], rows, left=range(4), footnotes=[more]
            ),
        )
    warnings = (
        f"At {case.workload}, {case.share:.0%} of the timed text is copied from its prompts. "
        "That flatters speculation, n-gram drafting most of all: a misleading headline."
        for case in copying
    )
    return found + section("Copied text", sentences(warnings, warning=True))
