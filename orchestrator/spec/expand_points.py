"""From `workloads` and their sweeps to points."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any

from agents.contract import Point
from agents.workloads.suites import load_suite
from orchestrator.spec.document import Document
from orchestrator.spec.expand_configs import label_of
from orchestrator.spec.spec import Spec
from orchestrator.spec.validation import validate
from orchestrator.spec.workload_section import WorkloadSpec

# Every point is a lane, and a trial visits them all.
MOST_POINTS = 500


def expand_points(spec: Spec, document: Document) -> dict[str, list[Point]]:
    """By the workload that they came from."""
    count = sum(prod(map(len, workload.sweep.values())) for workload in spec.workloads.values())
    if count > MOST_POINTS:
        message = f"expands to {count:,} points; the limit is {MOST_POINTS}. Sweep less."
        raise document.error(["workloads"], message)
    points = {name: list(_points(name, w, document)) for name, w in spec.workloads.items()}
    names: dict[str, str] = {}
    for workload, own in points.items():
        for point in own:
            content = point.model_dump_json(exclude={"name"})
            if content in names or point.name in names.values():
                twin = names.get(content, point.name)
                message = f'"{point.name}" repeats "{twin}", and they would share a lane. Keep one.'
                raise document.error(["workloads", workload], message)
            names[content] = point.name
    return points


def _points(name: str, workload: WorkloadSpec, document: Document) -> Iterator[Point]:
    for values in product(*workload.sweep.values()):
        swept = dict(zip(workload.sweep, values, strict=True))
        settled = _with_values(name, swept, document) if swept else workload
        prompts = (settled.prompts or ())[: settled.limit]
        # A limit that cuts nothing must not make a lane of its own.
        cuts = settled.suite and len(load_suite(settled.suite).prompts_for(0)) > (
            settled.limit or 0
        )
        yield Point(
            name=name + "".join(f"/{key}={label_of(value)}" for key, value in swept.items()),
            suite=settled.suite,
            prompts=prompts,
            limit=settled.limit if cuts else None,
            **settled.model_dump(
                include={"tokens", "temperature", "ignore_eos", "thinking", "request", "metric"}
            ),
        )


def _with_values(name: str, swept: dict[str, Any], document: Document) -> WorkloadSpec:
    """Validate the workload as if these values had been written in it."""
    spec: Any = document.data
    written = dict(spec["workloads"][name])
    for key, value in swept.items():
        if key.startswith("request."):
            written["request"] = written.get("request", {}) | {key.removeprefix("request."): value}
        else:
            written[key] = value
    return validate(WorkloadSpec, document.part(("workloads", name, "sweep"), written))
