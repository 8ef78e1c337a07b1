"""The lanes in which an experiment set or defended a record. Only those are sure to have a page."""

from dataclasses import dataclass

from orchestrator.model.grouping import grouped
from orchestrator.results.experiment import ExperimentReport
from orchestrator.results.result import Result


@dataclass(frozen=True)
class LaneLinks:
    workload: str
    results: tuple[Result, ...]
    """Of one config on one card. Several are a depth curve."""


def lane_links(report: ExperimentReport) -> list[LaneLinks]:
    curves = {
        (curve.device, point.workload): curve.name
        for curve in report.studies.curves
        for point in curve.points
    }
    held = {(result.lane, result.record_id): result for result in report.results}
    groups = grouped(
        [result for result in held.values() if result.record_id],
        lambda r: (curves.get((r.device, r.workload), r.workload), r.device, r.model, r.config),
    )
    return [
        LaneLinks(workload if len(own) > 1 else own[0].workload, tuple(own))
        for (workload, *_), own in groups.items()
    ]
