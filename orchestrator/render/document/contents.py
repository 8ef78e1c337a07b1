"""What a report says, in order: the conclusion, the evidence, and where it came from."""

from collections.abc import Sequence
from datetime import UTC
from itertools import takewhile

from orchestrator.model import figures
from orchestrator.render.blocks import Block, Breakdown, Chapter, Document, Sentences
from orchestrator.render.charts.kinds import Chart, Gain, Gains
from orchestrator.render.document.provenance import provenance
from orchestrator.render.studies.outline import sections_of
from orchestrator.render.studies.verdicts import verdict_cell
from orchestrator.render.tables import Cell, Table, table
from orchestrator.results.attempts import AttemptReport
from orchestrator.results.experiment import ExperimentReport
from orchestrator.results.report_data import ReportData
from orchestrator.results.result import Result

# Beyond this many points, a study's own lines say more than a row for each gain.
_MOST_POINTS_AS_ROWS = 2
_ROWS_IN_A_CHART = 24
_UNFINISHED = {
    "queued": "It has not started yet.",
    "cancelled": "It was cancelled before its end.",
}


def document_of(dossier: ReportData) -> Document:
    report = dossier.report
    chapters = [
        Chapter(section.title, _charts_by_tables(_classes_folded(section.parts)))
        for section in sections_of(report)
    ]
    reruns = [block for c in chapters if c.title == "Reruns" for block in c.blocks]
    notes = [chapter for chapter in chapters if chapter.title == "Notes"]
    studies = [chapter for chapter in chapters if chapter.title not in ("Reruns", "Notes")]
    return Document(
        title=report.name,
        conclusion=_conclusion(report),
        summary=_summary(dossier),
        findings=(*studies, *_gains(report, studies), *_set_aside(report, reruns), *notes),
        provenance=provenance(dossier),
    )


def _classes_folded(parts: Sequence[Block]) -> Sequence[Block]:
    """A table for each class of prompt would bury what comes after it."""
    tables = list(takewhile(lambda part: isinstance(part, Table), parts))
    by_class = [part for part in tables if isinstance(part, Table)]
    if len(by_class) < 3 or by_class[0].columns[0].header != "all prompts":
        return parts
    whole = by_class.pop(0)
    names = ", ".join(part.columns[0].header for part in by_class)
    return [
        whole,
        Breakdown(f"By class of prompt: {names}", tuple(by_class)),
        *parts[len(tables) :],
    ]


def _charts_by_tables(parts: Sequence[Block]) -> tuple[Block, ...]:
    """A chart repeats a table, so it goes before the remarks that stand between them."""
    ordered: list[Block] = []
    for part in parts:
        overtakes = isinstance(part, Chart) and ordered and isinstance(ordered[-1], Sentences)
        ordered.insert(len(ordered) - bool(overtakes), part)
    return tuple(ordered)


def _conclusion(report: ExperimentReport) -> str:
    error = report.error if report.error and report.error not in report.conclusion else None
    said = (report.conclusion, error, _UNFINISHED.get(report.state))
    if report.state == "running" and not any(said):
        return "It is running, and has no result yet."
    return " ".join(filter(None, said)) or "It has no result to give."


def _summary(dossier: ReportData) -> tuple[str, ...]:
    report = dossier.report
    device_s = sum(attempt.duration_s or 0 for attempt in report.attempts)
    return (
        report.id,
        f"{report.submitted_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC",
        *dict.fromkeys(device.model for device in dossier.devices),
        figures.counted(len(report.attempts), "attempt"),
        f"{figures.duration(device_s)} of device time",
    )


def _gains(report: ExperimentReport, studies: Sequence[Chapter]) -> list[Chapter]:
    compared = [result for result in report.results if result.gain is not None and result.opponent]
    has_lines = any(isinstance(block, Chart) for chapter in studies for block in chapter.blocks)
    if has_lines and len({result.workload for result in compared}) > _MOST_POINTS_AS_ROWS:
        return []
    charts = []
    for device in dict.fromkeys(result.device for result in compared):
        own = [result for result in compared if result.device == device]
        charts += [
            _gain_chart(device, own[at : at + _ROWS_IN_A_CHART], report.policy.margin)
            for at in range(0, len(own), _ROWS_IN_A_CHART)
        ]
    return [Chapter("Paired gains", tuple(charts))] if charts else []


def _gain_chart(device: str, results: Sequence[Result], margin: float) -> Gains:
    one_point = len({result.workload for result in results}) == 1
    one_opponent = len({result.opponent for result in results}) == 1
    rows = tuple(
        Gain(
            name=result.config
            + ("" if one_opponent else f" vs {result.opponent}")
            + ("" if one_point else f" · {result.workload}"),
            gain=result.gain or 0,
            low=result.gain_low,
            high=result.gain_high,
            verdict=result.verdict,
            tone=verdict_cell(result.verdict).tone,
        )
        for result in results
    )
    over = f"Gain over {results[0].opponent}" if one_opponent else "Gain"
    where = f"{results[0].workload}, {device}" if one_point else device
    band = f"; shaded: the {margin * 100:g}% margin" if margin else ""
    return Gains(f"{over}: {where}", f"gain, with its interval{band}", rows, margin)


def _set_aside(report: ExperimentReport, reruns: Sequence[Block]) -> list[Chapter]:
    if not report.attempts:
        return []
    alike: dict[tuple[str, str, str], list[AttemptReport]] = {}
    for attempt in report.attempts:
        told = attempt.reason and any(attempt.reason in sentence for sentence in report.reruns)
        if (attempt.state != "ok" or attempt.reason) and not told:
            alike.setdefault((attempt.config, attempt.state, attempt.reason or ""), []).append(
                attempt
            )
    dropped = table(
        ["config", "round", "attempt", "why"],
        [
            [
                config,
                ", ".join(dict.fromkeys(str(attempt.round + 1) for attempt in own)),
                # An attempt that ran well has a reason only if its samples were ruled invalid.
                Cell("invalid" if state == "ok" else state, "bad" if state == "failed" else "poor"),
                reason,
            ]
            for (config, state, reason), own in alike.items()
        ],
        left=range(4),
    )
    blocks = (*reruns, *filter(None, [dropped]))
    return [Chapter("Rerun or dropped", blocks or (Sentences(("No attempt was set aside.",)),))]
