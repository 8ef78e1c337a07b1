"""What speculation gains over plain decoding, for each config and class of prompt."""

from collections.abc import Iterator, Sequence

from agents.engine.speculation import speculates
from agents.frozen import Frozen
from orchestrator.decide.metrics import speculation
from orchestrator.decide.steps import Estimate
from orchestrator.reports.measured import Counted, Measured, as_gain, figure_over, mean_of
from orchestrator.reports.result import Result, Results
from orchestrator.reports.result_rows import figure_trials
from orchestrator.reports.studies.layout import grouped, section, table
from orchestrator.reports.studies.sections import Section, Table
from orchestrator.reports.terminal import figures

_HEADERS = ("decode\nt/s", "accept\n/step", "mean\nlen", "accept\nrate", "gain over\nplain")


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


def drafting_of(measured: Measured, results: Results) -> Iterator[Drafting]:
    served = (
        result
        for result in results.values()
        if result.value is not None and not measured.plan.point(result.workload).llama_bench
    )
    for own in grouped(served, lambda result: result.workload).values():
        if any(speculates(measured.past.config(result.config).config) for result in own):
            for prompt_class in (None, *_classes(measured, own)):
                yield from filter(None, (_drafting(measured, r, prompt_class) for r in own))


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


def _drafting(measured: Measured, result: Result, prompt_class: str | None) -> Drafting | None:
    def read(trial: Counted) -> float | None:
        return trial.figure("decode_tps", prompt_class)

    trials, row = figure_trials(measured, result), measured.past.config(result.config)
    if (speed := figure_over(trials, read)) is None:
        return None
    drafts = speculation([sample for trial in trials for sample in trial.of_class(prompt_class)])
    plain = measured.checks.greedy.nearest_plain(row.name, result.workload)
    if plain is None:
        gain = None
    elif prompt_class is None and result.metric == "decode_tps":
        gain = measured.gain(row.name, plain.name, result.workload)
    else:
        ratios = measured.log_ratios(row.name, plain.name, result.workload, read)
        own = {trial.block[0] for trial in trials} & ratios.keys() or ratios.keys()
        gain = mean_of({number: ratios[number] for number in own})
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
    )


def sections(rows: Sequence[Drafting]) -> list[Section]:
    """Of one point on one model of card."""
    if not rows:
        return []
    return section(
        f"Speculation · {rows[0].workload} · {rows[0].device}",
        *(_table(own) for own in grouped(rows, lambda row: row.prompt_class).values()),
    )


def _table(rows: Sequence[Drafting]) -> Table | None:
    plains = list(dict.fromkeys(row.plain for row in rows if row.plain))
    note = "Mean len is the tokens that a step yields: those accepted, and one more."
    if plains:
        note += f" Gains are paired with {figures.listed(plains)}, with 95% intervals."
    return table(
        [rows[0].prompt_class or "all prompts", *_HEADERS],
        [
            [
                row.config,
                figures.number(row.decode_tps.value),
                figures.number(row.accepted_per_step),
                figures.number(row.mean_draft_length),
                figures.share(row.acceptance),
                figures.gain_with_interval(row.over_plain),
            ]
            for row in rows
        ],
        footnotes=[] if rows[0].prompt_class else [note],
    )
