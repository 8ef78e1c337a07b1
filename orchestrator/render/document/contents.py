"""What a report says, in order: the conclusion, the evidence, and where it came from."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC
from pathlib import PurePath

from orchestrator.model import figures
from orchestrator.model.grouping import grouped
from orchestrator.render import cells
from orchestrator.render.blocks import Block, Document, Listing, Section, Sentences
from orchestrator.render.charts.kinds import Chart, Gain, Gains
from orchestrator.render.document.provenance import provenance
from orchestrator.render.document.subject import measured_on, subject_of
from orchestrator.render.studies.answer import answer_sections
from orchestrator.render.studies.outline import sections_of
from orchestrator.render.studies.verdicts import verdict_cell
from orchestrator.render.tables import table
from orchestrator.results.experiment import ExperimentReport
from orchestrator.results.report_data import ReportData
from orchestrator.results.result import Result

FINDINGS = "All figures and charts"
"""What a report calls the fold that holds them."""
# Beyond this many points, a study's own lines say more than a row for each gain.
_MOST_POINTS_AS_ROWS = 2
_ROWS_IN_A_CHART = 24


def document_of(data: ReportData) -> Document:
    report = data.report
    sections = [replace(s, blocks=_charts_by_tables(s.blocks)) for s in sections_of(report)]
    studies, notes = ([s for s in sections if s.kind == kind] for kind in ("study", "notes"))
    reruns = [block for s in sections if s.kind == "reruns" for block in s.blocks]
    conclusion, *answer = answer_sections(report)
    return Document(
        title=report.name,
        conclusion=" ".join(
            item for b in conclusion.blocks if isinstance(b, Sentences) for item in b.items
        ),
        summary=_summary(data),
        findings=(*studies, *_gains(report, studies), *_set_aside(data, reruns), *notes),
        provenance=provenance(data),
        subject=subject_of(data),
        answer=tuple(_for_a_reader(section, data.spec_path) for section in answer),
    )


def _for_a_reader(section: Section, spec_path: str) -> Section:
    """Who has the spec from the report, under its name alone."""
    blocks = (
        replace(block, text=block.text.replace(spec_path, PurePath(spec_path).name))
        if isinstance(block, Listing)
        else block
        for block in section.blocks
    )
    return replace(section, blocks=tuple(blocks))


def _charts_by_tables(parts: Sequence[Block]) -> tuple[Block, ...]:
    """A chart repeats a table, so it goes before the remarks that stand between them."""
    ordered: list[Block] = []
    for part in parts:
        overtakes = isinstance(part, Chart) and ordered and isinstance(ordered[-1], Sentences)
        ordered.insert(len(ordered) - bool(overtakes), part)
    return tuple(ordered)


def _summary(data: ReportData) -> tuple[str, ...]:
    report = data.report
    device_s = sum(attempt.duration_s or 0 for attempt in report.attempts)
    return (
        *measured_on(data),
        f"{report.submitted_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC",
        figures.counted(len(report.attempts), "attempt"),
        f"{figures.duration(device_s)} of device time",
        report.id,
    )


def _gains(report: ExperimentReport, studies: Sequence[Section]) -> list[Section]:
    compared = [result for result in report.results if result.gain is not None and result.opponent]
    has_lines = any(isinstance(block, Chart) for section in studies for block in section.blocks)
    if has_lines and len({result.workload for result in compared}) > _MOST_POINTS_AS_ROWS:
        return []
    charts = []
    for device in dict.fromkeys(result.device for result in compared):
        own = [result for result in compared if result.device == device]
        charts += [
            _gain_chart(device, own[at : at + _ROWS_IN_A_CHART], report.policy.margin)
            for at in range(0, len(own), _ROWS_IN_A_CHART)
        ]
    return [Section("Paired gains", tuple(charts))] if charts else []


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


def _set_aside(data: ReportData, reruns: Sequence[Block]) -> list[Section]:
    report = data.report
    if not report.attempts:
        return []
    odd = (
        a for a in report.attempts if (a.state != "ok" or a.reason) and a.id not in data.explained
    )
    alike = grouped(odd, lambda attempt: (attempt.config, attempt.state, attempt.reason or ""))
    dropped = table(
        ["config", "round", "attempt", "why"],
        [
            [
                config,
                ", ".join(dict.fromkeys(str(attempt.round + 1) for attempt in own)),
                # An attempt that ran well has a reason only if its samples were ruled invalid.
                cells.text(
                    "invalid" if state == "ok" else state, "bad" if state == "failed" else "poor"
                ),
                reason,
            ]
            for (config, state, reason), own in alike.items()
        ],
        left=range(4),
    )
    blocks = (*reruns, *filter(None, [dropped]))
    return [Section("Rerun or dropped", blocks or (Sentences(("No attempt was set aside.",)),))]
