"""What speculation gains over plain decoding, for each config and class of prompt."""

from collections.abc import Iterator, Sequence

from agents.protocol.speculation import speculates
from agents.system.frozen import Frozen
from orchestrator.model.figures import Estimate
from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import speculation
from orchestrator.results.footing import Footing, reading
from orchestrator.results.measured import Measured, as_gain
from orchestrator.results.result import Result, Results


class Drafting(Frozen):
    device: str
    workload: str
    config: str
    prompt_class: str | None
    """None for all prompts together."""
    speculates: bool
    decode_tps: Estimate
    accepted_per_step: float | None
    mean_draft_length: float | None
    drafted_per_step: float | None
    acceptance: float | None
    memory_bytes: int | None
    plain: str | None
    """The config without speculation, in its lane, that is most like it."""
    over_plain: Estimate | None
    scaled: bool = False


def drafting_of(measured: Measured, results: Results) -> Iterator[Drafting]:
    served = (
        result
        for result in results.values()
        if result.value is not None and not measured.plan.point(result.workload).llama_bench
    )
    for own in grouped(served, lambda result: result.workload).values():
        if any(speculates(measured.past.config(result.config).config) for result in own):
            footing = Footing(measured, own)
            for kind in (None, *_classes(measured, own)):
                yield from filter(None, (_drafting(measured, footing, r, kind) for r in own))


def _classes(measured: Measured, results: Sequence[Result]) -> list[str]:
    """Empty where there is just one, and where requests of several share a batch."""
    if measured.plan.point(results[0].workload).concurrency > 1:
        return []
    classes = {
        sample.prompt_class
        for result in results
        for trial in measured.trials(result.config, result.workload)
        for sample in trial.samples
    }
    return sorted(classes) if len(classes) > 1 else []


def _drafting(
    measured: Measured, footing: Footing, result: Result, prompt_class: str | None
) -> Drafting | None:
    row = measured.past.config(result.config)
    if (speed := footing.figure(row.name, reading("decode_tps", prompt_class))) is None:
        return None
    trials = footing.shared_trials(row.name)
    drafts = speculation([sample for trial in trials for sample in trial.of_class(prompt_class)])
    plain = measured.checks.greedy.nearest_plain(row.name, result.workload)
    gain = footing.gain(row.name, plain.name, "decode_tps", prompt_class) if plain else None
    return Drafting(
        device=measured.device,
        workload=result.workload,
        config=row.name,
        prompt_class=prompt_class,
        speculates=speculates(row.config),
        decode_tps=speed,
        accepted_per_step=drafts.accepted_per_step if drafts else None,
        mean_draft_length=drafts.mean_length if drafts else None,
        drafted_per_step=drafts.drafted_per_step if drafts else None,
        acceptance=drafts.acceptance if drafts else None,
        memory_bytes=result.memory_bytes,
        plain=plain.name if plain else None,
        over_plain=as_gain(gain),
        scaled=result.shown.scaled,
    )
