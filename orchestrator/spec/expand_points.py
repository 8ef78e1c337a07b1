"""From `workloads`, their sweeps and their depths to points."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any

from agents.protocol.config import LlamaBench, Point
from agents.workloads.suites import load_suite
from orchestrator.model.lanes import question_of
from orchestrator.model.plan import PointOrigin, suffix_of
from orchestrator.spec.document import Document
from orchestrator.spec.expand_configs import label_of
from orchestrator.spec.problems import ProblemFiles
from orchestrator.spec.spec import Spec
from orchestrator.spec.validation import validate
from orchestrator.spec.workload_section import LlamaBenchSpec, WorkloadSpec

# Every point is a lane, and a trial visits them all.
MOST_POINTS = 500
# Each point carries its prompts into the store and to the agent. All of GSM8K's test is 0.5 MiB.
MOST_PROMPT_BYTES = 32 << 20
# llama-bench's own defaults, which published tables use.
_PROMPT_TOKENS, _OUTPUT_TOKENS = 512, 128
# Enough for nearly every answer to the known sets, thinking aside.
_SCORE_TOKENS = 2048
_TOO_MUCH = (
    f"takes the spec past {MOST_POINTS} points, or past {MOST_PROMPT_BYTES >> 20} MiB of prompts "
    "over all of them. Sweep less, or set limit."
)
_AS_WRITTEN = {"tokens", "temperature", "thinking", "concurrency", "request", "metric"}
_FOR_LLAMA_BENCH = {"llama_bench", "depths", "configs", "sweep"}
_FOR_FILES = ("score", "score_tokens", "run_code")
_NEED_NO_DECODING = ("prefill_tps", "wall_tps", "ttft_ms")


class PointExpansion:
    def __init__(self, spec: Spec, document: Document) -> None:
        self._spec = spec
        self._document = document
        self.files = ProblemFiles(document)
        self.origins: dict[str, PointOrigin] = {}

    def expand(self) -> list[Point]:
        count = sum(map(_count, self._spec.workloads.values()))
        if count > MOST_POINTS:
            message = f"expands to {count:,} points; the limit is {MOST_POINTS}. Sweep less."
            raise self._document.error(["workloads"], message)
        points: list[Point] = []
        asked: dict[str, str] = {}
        size_bytes = 0
        for name in self._spec.workloads:
            for labels, unnamed in self._points(name):
                point = unnamed.model_copy(update={"name": name + suffix_of(labels)})
                # Until a file is here, nothing shows that two points ask the same.
                question = (
                    point.name if point.dataset and not point.problems else question_of(point)
                )
                if question in asked or point.name in self.origins:
                    twin = asked.get(question, point.name)
                    message = f'"{point.name}" repeats "{twin}", and they would share a lane.'
                    raise self._document.error(["workloads", name], f"{message} Keep one.")
                size_bytes += len(point.model_dump_json())
                if size_bytes > MOST_PROMPT_BYTES or len(points) == MOST_POINTS:
                    raise self._document.error(["workloads", name], _TOO_MUCH)
                asked[question] = point.name
                self.origins[point.name] = PointOrigin(workload=name, swept=labels)
                points.append(point)
        return points

    def _points(self, name: str) -> Iterator[tuple[dict[str, str], Point]]:
        written = self._spec.workloads[name]
        is_a_load = written.concurrency > 1 or "concurrency" in written.sweep
        for values in product(*written.sweep.values()):
            swept = dict(zip(written.sweep, values, strict=True))
            workload = self._with_values(name, swept) if swept else written
            for key, message in contradictions(workload):
                where = ("sweep", key) if key in swept else (key,)
                raise self._document.error(("workloads", name, *where), message)
            if is_a_load and "metric" not in workload.model_fields_set and not workload.llama_bench:
                # A wave's decode rate rewards a server that makes the first token wait.
                workload = workload.model_copy(update={"metric": "wall_tps"})
            labels = {key: label_of(value) for key, value in swept.items() if key != "depths"}
            bench = workload.llama_bench
            tests = _bench_points(bench) if bench else [({}, self._server_point(name, workload))]
            for test, point in tests:
                if not workload.depths:
                    yield labels | test, point
                for depth in sorted(workload.depths):
                    at_depth = point.model_copy(update={"depth": depth})
                    yield labels | test | {"depth": str(depth)}, at_depth

    def _server_point(self, name: str, workload: WorkloadSpec) -> Point:
        fields = workload.model_dump(include=_AS_WRITTEN)
        ignore_eos = (
            workload.dataset is None if workload.ignore_eos is None else workload.ignore_eos
        )
        point = Point(name=name, ignore_eos=ignore_eos, **fields, **self._source(name, workload))
        distinct = len({*point.prompts, *(problem.prompt for problem in point.problems)})
        if 0 < distinct < point.concurrency:
            message = f"{point.concurrency} at once need as many distinct prompts, not {distinct}."
            raise self._document.error(("workloads", name, "concurrency"), message)
        return point

    def _source(self, name: str, workload: WorkloadSpec) -> dict[str, Any]:
        limit = workload.limit
        if workload.suite:
            # A limit that cuts nothing must not make a lane of its own.
            cuts = limit and limit < len(load_suite(workload.suite).prompts_for(0))
            lengths = {"limit": limit if cuts else None, "prompt_tokens": workload.prompt_tokens}
            return {"suite": workload.suite, **lengths}
        if isinstance(workload.prompts, tuple):
            return {"prompts": workload.prompts[:limit]}
        if workload.source == "prompt_tokens":
            length = workload.prompt_tokens or _PROMPT_TOKENS
            return {"prompt_tokens": length, "per_round": workload.per_round or limit}
        label, problems = self.files.problems_of(workload, ("workloads", name))
        usual = None if "tokens" in workload.model_fields_set else _SCORE_TOKENS
        is_scored = any(problem.scorer for problem in problems)
        return {
            "dataset": label,
            "problems": problems,
            "per_round": workload.per_round,
            "score_tokens": (workload.score_tokens or usual) if is_scored else None,
        }

    def _with_values(self, name: str, swept: dict[str, Any]) -> WorkloadSpec:
        """Validate the workload as if these values had been written in it."""
        spec: Any = self._document.data
        written = {key: value for key, value in spec["workloads"][name].items() if key != "sweep"}
        for key, value in swept.items():
            if key.startswith("request."):
                field = {key.removeprefix("request."): value}
                written["request"] = written.get("request", {}) | field
            else:
                written[key] = value
        return validate(WorkloadSpec, self._document.part(("workloads", name, "sweep"), written))


def _count(workload: WorkloadSpec) -> int:
    tests = len(_bench_points(workload.llama_bench)) if workload.llama_bench else 1
    return prod(map(len, workload.sweep.values())) * max(1, len(workload.depths)) * tests


def _bench_points(bench: LlamaBenchSpec) -> list[tuple[dict[str, str], Point]]:
    pp, tg = (bench.pp, bench.tg) if bench.pp or bench.tg else ([_PROMPT_TOKENS], [_OUTPUT_TOKENS])
    common: dict[str, Any] = {"name": "", "llama_bench": LlamaBench(repetitions=bench.repetitions)}
    return [
        ({"test": f"pp{n}"}, Point(prompt_tokens=n, tokens=0, metric="prefill_tps", **common))
        for n in pp
    ] + [({"test": f"tg{n}"}, Point(tokens=n, **common)) for n in tg]


def contradictions(workload: WorkloadSpec) -> Iterator[tuple[str, str]]:
    """Each key at fault, and what to do about it."""
    if len(set(workload.depths)) < len(workload.depths):
        yield "depths", "holds a depth twice, and the two would share a lane. Keep one."
    if workload.llama_bench:
        for key in sorted(workload.model_fields_set - _FOR_LLAMA_BENCH):
            yield key, "does not apply to llama-bench, whose tests are set with pp and tg."
        return
    if workload.tokens < 2 and workload.metric not in _NEED_NO_DECODING:
        yield "tokens", f"{workload.metric} needs at least 2 tokens."
    if workload.concurrency > 1 and any(workload.depths):
        yield "concurrency", "can't be combined with depths. Make two workloads."
    if workload.per_round and workload.per_round < workload.concurrency:
        yield "per_round", f"must be at least the concurrency, {workload.concurrency}."
    if workload.source == "prompt_tokens" and workload.limit and workload.per_round:
        yield "limit", "for seeded text, it means the same as per_round. Keep one."
    if not (workload.dataset or isinstance(workload.prompts, str)):
        for key in (key for key in _FOR_FILES if getattr(workload, key)):
            yield key, "needs problems with answers. Use dataset."
        if workload.per_round and workload.source != "prompt_tokens":
            yield "per_round", "goes with a file or seeded text. Use limit."
    elif workload.score is False:
        for key in (key for key in _FOR_FILES if getattr(workload, key)):
            yield key, "has no effect with score: off. Remove one."
