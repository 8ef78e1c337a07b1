"""A spec with a record's fingerprint and lane: every source pinned, and its one point."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import assert_never

from agents.protocol.builds import (
    ArchiveSource,
    BinSource,
    BuildRequest,
    GitSource,
    PypiSource,
    Source,
    TreeSource,
)
from agents.protocol.config import Config, Point
from agents.protocol.tensor_placement import with_shorthands_last
from orchestrator.exchange.output import Output
from orchestrator.exchange.record_facts import RecordFacts
from orchestrator.spec.writing import as_typed, as_yaml, comment, quoted

Section = dict[str, object]


def record_spec(facts: RecordFacts) -> Output:
    record, config, point = facts.record, facts.record.recipe, facts.point
    folder = f"{record.record_id}-files"
    patches = {
        f"{folder}/{at}-{re.sub(r'[^A-Za-z0-9.]+', '-', patch.name)}": patch.text
        for at, patch in enumerate(config.build.patches, 1)
    }
    prompts = {f"{folder}/prompts.jsonl": prompt_lines(point)} if point.problems else {}
    models = {"target": config.model, "drafter": config.draft}
    parts = _given(draft=config.draft and "drafter") | settings_section(config, [point])
    build = build_section(config.build, list(patches))
    if facts.parts_now and "bin" in build:
        build["bin"] = facts.parts_now.build.bin_folder
    spec = {
        "name": f"reproduce-{record.record_id}",
        "devices": [facts.device.model],
        "builds": {"main": build},
        "models": {n: model.model_dump(exclude_none=True) for n, model in models.items() if model},
        "configs": {record.config: {"model": "target", **parts}},
        "workloads": {point.name: workload_section(point, next(iter(prompts), None))},
    }
    notes = tuple(_notes(facts))
    identity = f"Fingerprint {record.fingerprint}, lane {record.lane}."
    text = comment(f"{facts.in_words}.", identity, *notes) + as_yaml(quoted(spec))
    return Output(text, notes, patches | prompts)


def settings_section(config: Config, points: Sequence[Point]) -> Section:
    is_bench = any(point.llama_bench for point in points)
    return _given(
        cards=config.cards > 1 and config.cards,
        keep_history=config.keep_history,
        flags=as_typed(with_shorthands_last(config.flags) if is_bench else config.flags),
        env=as_typed(config.env),
    )


def build_section(build: BuildRequest, patches: list[str]) -> Section:
    options = _given(patches=patches, cmake=build.cmake, backend=build.backend, image=build.image)
    return _source(build.source) | options | ({} if build.run_in_image else {"run_in_image": False})


def _source(source: Source) -> Section:
    match source:
        case GitSource():
            picks = [{"git": pick.url, "ref": pick.commit} for pick in source.cherry_picks]
            return _given(git=source.url, ref=source.commit, cherry_pick=picks)
        case TreeSource():
            return {"path": source.path}
        case ArchiveSource():
            return {"archive": source.location, "sha256": source.sha256}
        case PypiSource():
            return {"pypi": f"{source.project}=={source.version}", "sha256": source.sha256}
        case BinSource():
            return {"bin": source.path}
        case _:
            assert_never(source)


def workload_section(point: Point, prompt_file: str | None) -> Section:
    depths = _given(depths=[point.depth] if point.depth else None)
    if point.llama_bench:
        test = {"pp": point.prompt_tokens} if point.prompt_tokens else {"tg": point.tokens}
        return {"llama_bench": test | point.llama_bench.model_dump(), **depths}
    source = _given(
        suite=point.suite,
        prompts=prompt_file or point.prompts,
        prompt_tokens=point.prompt_tokens,
        limit=point.limit,
        per_round=point.per_round,
    )
    asked = {"tokens", "temperature", "ignore_eos", "thinking", "concurrency", "request", "metric"}
    metric = {"metric": point.metric} if point.concurrency > 1 else {}  # Its default is another.
    return source | depths | point.model_dump(include=asked, exclude_defaults=True) | metric


def prompt_lines(point: Point) -> str:
    rows = ({"id": p.id, "class": p.prompt_class, "prompt": p.prompt} for p in point.problems)
    return "".join(json.dumps(row) + "\n" for row in rows)


def _notes(facts: RecordFacts) -> Iterator[str]:
    source = facts.record.recipe.build.source
    if isinstance(source, TreeSource):
        yield (
            f"If {source.path} has changed since, unpack kept/trees/{source.sha256}.tar from "
            "PADDOCK_HOME, and give that folder as the build's path."
        )
    if (
        isinstance(source, BinSource)
        and facts.record.state == "current"
        and not facts.record.changed_since
    ):
        yield (
            f"If {source.path} is rebuilt, give kept/bins/{source.sha256}/bin in "
            "PADDOCK_HOME as the build's bin."
        )
    if any(problem.scorer for problem in facts.point.problems):
        yield f"It times the prompts of {facts.point.dataset}, and does not score the answers."


def _given(**keys: object) -> Section:
    return {key: value for key, value in keys.items() if value}
