"""Finding a lane or a record by the start of an id, or by a few words such as "mi50 qwen code"."""

import re
from collections.abc import Sequence
from typing import TypeVar

from agents.protocol.selectors import matches
from agents.system.errors import InputError
from orchestrator.model.plan import FoundRecord, StartingRecord
from orchestrator.results.filters import mentions
from orchestrator.results.lane_labels import LaneLabel
from orchestrator.results.leaderboard import labels_of_lanes
from orchestrator.store import experiments, lane_entries, records
from orchestrator.store.database import Transaction
from orchestrator.store.lane_entries import UnwonLane
from orchestrator.store.records import Holding

_MOST_LISTED = 12
_Lane = TypeVar("_Lane", Holding, UnwonLane)


class Unknown(InputError):
    """Nothing goes by that name."""


class Ambiguous(InputError):
    """Several things go by that name. The message lists them."""


def find_lane(tx: Transaction, wanted: str) -> str:
    """The id of a lane that has, or once had, a record."""
    return _find(tx, wanted)[0].lane.id


def find_unwon_lane(tx: Transaction, wanted: str) -> tuple[UnwonLane, LaneLabel] | None:
    """Among those that have never had a record, as when every experiment has `promotion: off`."""
    start, lanes = wanted.strip().lower(), lane_entries.unwon_lanes(tx)
    words = labels_of_lanes(lanes)
    found = [each for each in lanes if start and each.lane.id.startswith(start)]
    found = found or _described(lanes, words, start)
    if len(found) > 1:
        listed = [f"{x.lane.id[:8]}  {_place(x)} · {words[x.lane.id]}" for x in found]
        raise ambiguity(wanted, "lanes", listed, "Add a word, or give one of these ids:")
    return (found[0], words[found[0].lane.id]) if found else None


def find_record(tx: Transaction, wanted: str) -> Holding:
    """The record with that id, in whatever state, or else the one that holds that lane."""
    holding, by_record_id = _find(tx, wanted)
    if by_record_id or holding.record.state == "current":
        return holding
    raise InputError(
        f"No record holds lane {holding.lane.id}: each was retracted or is stale. "
        f"`paddock history {holding.lane.id[:8]}` lists them."
    )


def ambiguity(wanted: str, kind: str, candidates: Sequence[str], advice: str) -> Ambiguous:
    lines = [f'"{wanted}" fits {len(candidates)} {kind}. {advice}', *candidates[:_MOST_LISTED]]
    if len(candidates) > _MOST_LISTED:
        lines.append(f"and {len(candidates) - _MOST_LISTED} more")
    return Ambiguous("\n  ".join(lines))


def _find(tx: Transaction, wanted: str) -> tuple[Holding, bool]:
    """A record, or the one that stands for a lane; and whether a record's id named it."""
    start = wanted.strip().lower()
    lanes = records.one_for_each_lane(tx)
    words = labels_of_lanes(lanes)
    by_id = records.starting_with(tx, start)
    by_lane = [held for held in lanes if start and held.lane.id.startswith(start)]
    if not any(start in (held.record.id, held.lane.id) for held in by_id + by_lane):
        by_lane += [held for held in _described(lanes, words, start) if held not in by_lane]
    if len(by_id + by_lane) == 1:
        return (by_id + by_lane)[0], bool(by_id)
    if not by_id + by_lane:
        raise Unknown(
            f'No lane or record fits "{wanted}". Give the start of an id, or words from its '
            "card, model and workload. `paddock leaderboard` lists them."
        )
    listed = [(_place(h), f"{h.record.id}  {h.config.name} · {words[h.lane.id]}") for h in by_id]
    by_lane.sort(key=lambda h: (_place(h), h.lane.fields.depth, str(words[h.lane.id])))
    listed += [(_place(h), f"{h.lane.id[:8]}  {words[h.lane.id]}") for h in by_lane]
    lines = [
        f"  {line}" if at and place == listed[at - 1][0] else f"{place}\n    {line}"
        for at, (place, line) in enumerate(listed)
    ]
    kind = "records or lanes" if by_id and by_lane else "records" if by_id else "lanes"
    raise ambiguity(wanted, kind, lines, "Add a word, or give one of these ids:")


def _place(holding: Holding | UnwonLane) -> str:
    return f"{holding.config.model_label} · {holding.lane.fields.card}"


def _described(lanes: Sequence[_Lane], words: dict[str, LaneLabel], wanted: str) -> list[_Lane]:
    """Lanes that fit every word. If some fit by whole words, only those."""
    asked = re.findall(r"[^\s,/·]+", wanted)
    loosely, wholly = [], []
    for held in lanes if asked else ():
        lane, prepared = held.lane.fields, held.config.prepared
        quantisation = prepared and prepared.model.quantisation
        text = f"{_place(held)} {words[held.lane.id]} {quantisation or ''} {lane.metric}"
        text += f" depth={lane.depth}"
        device = held.record.device if isinstance(held, Holding) else held.device
        left = [word for word in asked if not matches(word, device)]
        if all(mentions(text, word) for word in left):
            loosely.append(held)
            if all(re.search(rf"(?<!\w){re.escape(w)}(?!\w)", text.lower()) for w in left):
                wholly.append(held)
    return wholly or loosely


def starting_record(tx: Transaction, wanted: str) -> FoundRecord | str:
    """Or why there is none yet. A name that fits several is a fault of the spec's."""
    try:
        holding = find_record(tx, wanted)
    except Unknown as error:
        return str(error)
    if holding.record.state == "retracted":
        raise InputError(f"record {holding.record.id} was retracted: {holding.record.retraction}")
    record = StartingRecord(
        id=holding.record.id,
        lane=holding.lane.id,
        card=holding.lane.fields.card,
        config_name=holding.config.name,
        config=holding.config.config,
    )
    plan = experiments.get(tx, holding.experiment_id).plan
    return FoundRecord(record=record, point=plan.point(holding.point), origin=holding.origin)
