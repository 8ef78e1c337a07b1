"""Configs as their differences: from a record, and between two models."""

from collections.abc import Sequence

from agents.protocol.config import Metric
from orchestrator.render import cells
from orchestrator.render.blocks import Section, section, sentences
from orchestrator.render.studies.verdicts import outcome_cell
from orchestrator.render.tables import Row, table
from orchestrator.results.result import Result
from orchestrator.results.studies.ladder import Rung
from orchestrator.results.studies.models import ModelPair

LADDER_METRICS: tuple[Metric, ...] = ("first_request_tps", "after_ttft_tps", "wall_tps")


def ladder_sections(rungs: Sequence[Rung], results: Sequence[Result]) -> list[Section]:
    """Of one point on one model of card."""
    if not rungs:
        return []
    outcomes = {result.config: outcome_cell(result) for result in results}
    rows: list[Row] = [
        [
            rung.config,
            canary_score(rung),
            *map(cells.number, (rung.first_request_tps, rung.after_ttft_tps, rung.wall_tps)),
            outcomes[rung.config],
        ]
        for rung in rungs
    ]
    shapes = {(r.prompt_tokens, r.output_tokens) for r in rungs if r.wall_tps is not None}
    notes = [
        f"Every request had {prompt} prompt tokens and {output} output tokens."
        for prompt, output in shapes
        if prompt and len(shapes) == 1
    ]
    headers = ["config", "canary", "first request\nafter TTFT t/s", "mean after\nTTFT t/s"]
    return section(
        f"Ladder · {rungs[0].workload} · {rungs[0].device}",
        table(
            [*headers, "wall\nt/s", "verdict"],
            rows,
            left=(0, -1),
            footnotes=notes,
            ends_in_verdict=True,
        ),
        sentences(map(_recipe, rungs)),
    )


def canary_score(rung: Rung) -> str | None:
    return f"{rung.canary_passed}/{rung.canary_total}" if rung.canary_total else None


def recipes(rungs: Sequence[Rung]) -> list[Section]:
    """For points whose figures are shown elsewhere."""
    return section("Differences from the record", sentences(map(_recipe, rungs)))


def _recipe(rung: Rung) -> str | None:
    if rung.differences is None:
        return None
    if not rung.differences:
        return f"{rung.config} is {rung.origin}, unchanged."
    changes = "; ".join(difference.words for difference in rung.differences)
    return f"{rung.config} is {rung.origin} with {changes}."


def model_sections(pairs: Sequence[ModelPair]) -> list[Section]:
    note = "Any of these differences may cause a gap in speed, and this experiment can't say which."
    return section(
        "What differs between the models",
        *(
            table(
                ["", *pair.configs],
                [[d.name, d.before or "unset", d.after or "unset"] for d in pair.differences],
                left=range(3),
                footnotes=[note if pair.causes > 1 else None],
            )
            for pair in pairs
        ),
    )
