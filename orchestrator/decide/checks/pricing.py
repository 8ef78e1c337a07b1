"""Across lanes: which is the most exact way to serve a model, for the others to be priced by."""

import re
from collections.abc import Iterator

from orchestrator.decide.checks.replies import Replies
from orchestrator.model.lanes import LaneFields

_KV_TYPES = ("cache-type-k", "cache-type-v")
_CHANGE_THE_MODEL = ("cache-type-", "control-vector", "lora", "override-kv", "rope-", "yarn-")


def priced_lanes(replies: Replies, measured: set[str]) -> Iterator[tuple[str, str]]:
    """Each of the measured lanes that has a more exact one at its point, with that one."""
    # In a comparison of builds, models are cases to test the builds on, and no rivals.
    if replies.compares_builds or len(measured) < 2:
        return
    groups: dict[tuple[str, str], dict[str, int]] = {}
    for entrant in replies.entrants.values():
        for point, lane in entrant.lanes.items():
            if (model := entrant.model) and lane in measured:
                groups.setdefault((point, model.shape or model.sha256), {})[lane] = model.size_bytes
    fields = replies.lane_fields
    for sizes in groups.values():
        ranks = {lane: (size, *_exactness(fields[lane])) for lane, size in sizes.items()}
        exact = max(ranks, key=ranks.__getitem__)
        yield from ((x, exact) for x in sizes if _model_of(fields[x]) != _model_of(fields[exact]))


def _model_of(lane: LaneFields) -> dict[str, object]:
    changes = {name: v for name, v in lane.settings.items() if name.startswith(_CHANGE_THE_MODEL)}
    return {"weights": lane.weights_sha256, **changes}


def _exactness(lane: LaneFields) -> tuple[int, int]:
    """The bits of its KV cache, as in the 4 of q4_0; then the fewer changes, the better."""
    types = " ".join(str(lane.settings.get(name, "f16")) for name in _KV_TYPES)
    return sum(map(int, re.findall(r"[fq](\d+)", types))), -len(_model_of(lane))
