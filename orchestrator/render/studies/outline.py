"""Everything that is said about an experiment, in reading order."""

from collections import Counter
from collections.abc import Iterator

from orchestrator.model import figures
from orchestrator.model.grouping import grouped
from orchestrator.render.blocks import Section, section, sentences
from orchestrator.render.studies import cards, comparison, depth, verdicts
from orchestrator.render.studies.as_measured import measured_sections
from orchestrator.render.studies.bisection import bisection_details
from orchestrator.render.studies.cards import agreement_sections
from orchestrator.render.studies.datasets import dataset_sections
from orchestrator.render.studies.differences import (
    LADDER_METRICS,
    ladder_sections,
    model_sections,
    recipes,
)
from orchestrator.render.studies.load import concurrency_sections
from orchestrator.render.studies.output import determinism_sections, quality_sections
from orchestrator.render.studies.recommendation import recommendation_sections
from orchestrator.render.studies.speculation import (
    draft_length_sections,
    easy_text_sections,
    speculation_sections,
)
from orchestrator.render.studies.verdicts import sweep_charts
from orchestrator.results.experiment import ExperimentReport
from orchestrator.results.result_words import alarm_sentences

_IF_THE_REFERENCE_IS_WRONG = (
    "A difference does not say which side is wrong. If it is the reference, `paddock retract` the "
    "lane's records and run again with a sound baseline."
)


def headline_of(report: ExperimentReport) -> str:
    states = Counter("rerun" if a.state == "superseded" else a.state for a in report.attempts)
    unusual = [f"{count} {state}" for state, count in states.items() if state != "ok"]
    attempts = figures.counted(len(report.attempts), "attempt")
    attempts += f" ({', '.join(unusual)})" if unusual else ""
    return f"{report.name} ({report.id}): {report.shown_state}, {attempts}"


def sections_of(report: ExperimentReport) -> list[Section]:
    """The details behind `answer_sections`: only those that fit the experiment."""
    studies, results = report.studies, report.results
    if report.bisects:
        main = bisection_details(report.bisects)
    elif studies.comparison:
        main = comparison.comparison_sections(studies.comparison, results)
    else:
        main = [
            *_points(report),
            *depth.depth_sections(studies.curves, results),
            *dataset_sections(studies.datasets),
            *draft_length_sections(studies.best_draft_lengths),
            *concurrency_sections(studies.concurrency),
        ]
    alarms = alarm_sentences(results)
    if any(result.alarm and result.quality for result in results):
        alarms.append(_IF_THE_REFERENCE_IS_WRONG)
    return [
        *(own for each in report.recommendations for own in recommendation_sections(each)),
        *main,
        *measured_sections(results),
        *verdicts.refusal_sections(results),
        *quality_sections(studies.quality),
        *model_sections(studies.models),
        *determinism_sections(studies.determinism),
        *section("Correctness alarms", sentences(alarms, warning=True)),
        *easy_text_sections(studies.loops, studies.copying),
        *agreement_sections(studies.card_agreement),
        *(found for noise in report.noise for found in cards.noise_sections(noise)),
        *section("Reruns", sentences(report.reruns), kind="reruns"),
        *section("Notes", sentences(report.notes), kind="notes"),
    ]


def _points(report: ExperimentReport) -> Iterator[Section]:
    """Those that are on no curve."""
    studies = report.studies
    on_curves = {(c.device, point.workload) for c in studies.curves for point in c.points}
    for where, results in grouped(report.results, lambda r: (r.device, r.workload)).items():
        if where in on_curves:
            continue
        # A search's configs are no steps from the record that they happened to meet.
        ladder = () if report.recommendations else studies.ladder
        rungs = [rung for rung in ladder if (rung.device, rung.workload) == where]
        swept = [sweep for sweep in studies.sweeps if (sweep.device, sweep.workload) == where]
        drafts = [row for row in studies.speculation if (row.device, row.workload) == where]
        shown_below = LADDER_METRICS if rungs else ()
        follow_up = any(rung.from_record for rung in rungs)
        yield from verdicts.verdict_sections(results, sweep_charts(swept), shown_below, follow_up)
        yield from ladder_sections(rungs, results)
        yield from speculation_sections(drafts)
    yield from recipes([r for r in studies.ladder if (r.device, r.workload) in on_curves])
