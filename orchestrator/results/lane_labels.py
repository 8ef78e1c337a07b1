"""Lanes in words. Two lanes can share a workload's name, so say what else sets them apart."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from orchestrator.model.figures import counted
from orchestrator.model.lanes import LaneFields
from orchestrator.model.plan import PointOrigin
from orchestrator.results.differences import flag_text

# Longer values, such as a template or a file's hash, are only named.
_LONGEST_VALUE = 20
# The card and the model stand beside the words; the rest appear only if nothing else differs.
_UNSPOKEN = frozenset(
    {"version", "card", "vram_gib", "weights_sha256", "prompts", "per_round", "filler_version"}
)
# llama-bench samples nothing, and its test's name gives the lengths and the metric.
_UNSPOKEN_FOR_BENCH = frozenset({"tokens", "prompt_tokens", "metric", "ignore_eos"})
_USUAL: dict[str, object] = {
    "cards": 1,
    "depth": 0,
    "temperature": 0,
    "ignore_eos": True,
    "concurrency": 1,
    "metric": "decode_tps",
    "sustained": False,
}


class NamedLane(NamedTuple):
    fields: LaneFields
    model: str | None
    workload: str
    origin: PointOrigin


class LaneLabel(NamedTuple):
    """Such as "mixed, 256 tokens, cache-type-k q4_0": without the card and the model."""

    workload: str
    traits: tuple[str, ...]

    def __str__(self) -> str:
        return ", ".join((self.workload, *self.traits))


def lane_label(named: NamedLane) -> LaneLabel:
    lane, workload = named.fields, named.workload
    swept = {axis.removeprefix("request.") for axis in named.origin.swept}
    words, unspoken = [], _UNSPOKEN | swept
    if lane.prompts == "llama-bench":
        test = f"pp{lane.prompt_tokens}" if lane.prompt_tokens else f"tg{lane.tokens}"
        words.append("llama-bench" if test in workload else f"llama-bench {test}")
        unspoken |= _UNSPOKEN_FOR_BENCH
    for field, value in lane.model_dump(mode="json", exclude=set(unspoken)).items():
        if isinstance(value, dict):
            words += (_setting(name, inner) for name, inner in value.items() if name not in swept)
        elif value is not None and value != _USUAL.get(field):
            words.append(_words(field, value))
    return LaneLabel(workload, tuple(words))


def unique_lane_labels(lanes: Mapping[str, NamedLane]) -> dict[str, LaneLabel]:
    """By id, with more traits where two would read the same."""
    alike: dict[tuple[str, str | None, LaneLabel], list[str]] = {}
    for lane_id, lane in lanes.items():
        alike.setdefault((lane.fields.card, lane.model, lane_label(lane)), []).append(lane_id)
    labels = {}
    for (_, _, label), ids in alike.items():
        marks = [_marks(lanes[lane_id].fields) for lane_id in ids]
        telling = [own for own in zip(*marks, strict=True) if len(set(own)) > 1]
        more = [tuple(own[at] for own in telling) for at in range(len(ids))]
        for lane_id, own in zip(ids, more, strict=True):
            by_id = () if more.count(own) == 1 else (f"lane {lane_id[:6]}",)
            labels[lane_id] = LaneLabel(label.workload, (*label.traits, *own, *by_id))
    return labels


def _marks(lane: LaneFields) -> tuple[str, ...]:
    kind, _, digest = lane.prompts.partition("sha256:")
    return (
        f"{lane.vram_gib} GiB" if lane.vram_gib else "VRAM unknown",
        f"weights {lane.weights_sha256[:6]}",
        f"prompts {kind}{digest[:6]}",
        f"{lane.per_round or 'all'} a round",
    )


def _words(field: str, value: Any) -> str:
    match field:
        case "tokens" | "cards" | "prompt_tokens":
            return counted(value, field.replace("_", " ").removesuffix("s"))
        case "metric":
            return str(value)
        case "sustained":
            return "sustained"
        case "ignore_eos":
            return "stops at EOS"
    return _setting(field, value)


def _setting(name: str, value: Any) -> str:
    if isinstance(value, bool | str):
        text = flag_text(value)
    elif isinstance(value, list) and all(isinstance(item, str) for item in value):
        text = " ".join(value)
    else:
        text = json.dumps(value).removesuffix(".0")
    return f"{name} {text}" if len(text) <= _LONGEST_VALUE else name
