"""What was measured, for each speed that the tables give as an estimate."""

from collections.abc import Sequence

from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import METRICS
from orchestrator.render import cells
from orchestrator.render.blocks import Section, section
from orchestrator.render.tables import Row, table
from orchestrator.results.result import Result


def measured_sections(results: Sequence[Result]) -> list[Section]:
    found = []
    scaled = (result for result in results if result.shown.measured)
    for (device, metric), own in grouped(scaled, lambda r: (r.device, r.metric)).items():
        several = len({r.workload for r in results if r.device == device}) > 1
        label = METRICS[metric].label
        rows: list[Row] = [
            [
                result.config + f" at {result.workload}" * several,
                cells.number(measured.figure),
                measured.beside,
                cells.number(measured.beside_figure),
                cells.fixed(measured.pairs),
            ]
            for result in own
            if (measured := result.shown.measured)
        ]
        headers = ["config", f"{label}\n(95% interval)", "opponent", "in the same\nrounds", "pairs"]
        note = "The ratio of each row's two speeds is the gain that its ≈ estimate is made from."
        found += section(
            f"Measured speeds · {device}", table(headers, rows, left=(0, 2), footnotes=[note])
        )
    return found
