"""What users and hosts ask of records: to retract one, to measure it again, to note its files."""

import re
from collections.abc import Sequence
from dataclasses import replace

from agents.protocol.builds import BuildRequest, GitSource
from agents.protocol.config import Config, Survey
from agents.protocol.devices import Device
from agents.system.errors import InputError
from agents.system.frozen import Frozen
from agents.system.short_hash import short_hash
from orchestrator.model.lanes import vram_gib
from orchestrator.model.plan import BuildLayer, Layer, Plan, PlannedBuild, PlannedConfig
from orchestrator.store import experiments, records
from orchestrator.store.database import Transaction
from orchestrator.store.tables import ConfigRow


class Retraction(Frozen):
    retracted: str
    lane: str
    holder: str | None
    """The record that holds the lane now."""
    holder_config: str | None


def retract_record(tx: Transaction, start_of_id: str, reason: str) -> Retraction:
    """By its id alone: a loose name could withdraw the wrong one."""
    if not reason.strip():
        raise InputError("--reason is empty. Say why the record is withdrawn.")
    row = records.find(tx, start_of_id).record
    records.retract(tx, row, reason)
    holder = next(iter(records.current(tx, [row.lane_id])), None)
    return Retraction(
        retracted=row.id,
        lane=row.lane_id,
        holder=holder.record.id if holder else None,
        holder_config=holder.config.name if holder else None,
    )


def enqueue_recheck(
    tx: Transaction, record_id: str, cards: Sequence[Device], newer: BuildRequest | None = None
) -> str | None:
    """The experiment's id. None if none of these cards is of the record's kind.

    The record meets what it beat, or else its own settings on the `newer` build.
    """
    holding = records.find(tx, record_id)
    lane = holding.lane.fields
    fitting = [c for c in cards if (c.model, vram_gib(c)) == (lane.card, lane.vram_gib)]
    if not fitting:
        return None
    hosts = [card.host for card in fitting]
    host = own if (own := holding.record.device.host) in hosts else hosts[0]
    first = experiments.get(tx, holding.experiment_id)
    rows = {holding.config.name: holding.config.config}
    if newer and isinstance(newer.source, GitSource):
        # One that is carried again and again keeps a short name.
        stem = re.sub(r"@[0-9a-f]{9}$", "", holding.config.name)
        name = f"{stem}@{short_hash(newer.source.commit)}"
        carried = holding.config.config.model_copy(update={"build": newer})
        rows[f"{name} (carried)" if name in rows else name] = carried
    elif opponent := _opponent(tx, holding):
        name = opponent.own_name
        rows[f"{name} (before)" if name in rows else name] = opponent.config
    plan = first.plan.model_copy(
        update={
            **_parts_of(rows, holding.point),
            "name": f"recheck-{record_id}",
            "devices": tuple(card.id for card in fitting if card.host == host),
            "points": (first.plan.point(holding.point),),
            "origins": {holding.point: first.plan.origins[holding.point]},
            "note": None,
            "watch": None,
            "priority": 0 if first.plan.watch else first.plan.priority,
            "policy": replace(first.plan.policy, rounds=None, check_all=False),
            "budget_s": None,
            "strategy": "grid",
            "search": None,
            "bisect": None,
            "fastest_plain": False,
            "comparison": None,
            "is_recheck": True,
            "is_sustained": lane.sustained,
        }
    )
    return experiments.add(tx, Plan.model_validate(dict(plan)), spec_path="", spec_text="").id


def _opponent(tx: Transaction, holding: records.Holding) -> ConfigRow | None:
    """A former record meets the holder, which comes in by itself. A retracted one stays out."""
    opponent = records.opponent_of(tx, holding) if holding.record.state == "current" else None
    out = (h.config for h in records.of_lane(tx, holding.lane.id) if h.record.state == "retracted")
    return (
        None if opponent and any(c.fingerprint == opponent.fingerprint for c in out) else opponent
    )


def _parts_of(rows: dict[str, Config], point: str) -> dict[str, object]:
    builds, models, configs = {}, {}, []
    for name, config in rows.items():
        layer = BuildLayer(**dict(config.build), from_record=True)
        builds[name] = PlannedBuild(layers=(layer,))
        models[name] = config.model
        drafter = None
        if config.draft:
            models[drafter := f"{name}, drafter"] = config.draft
        settings = {key: getattr(config, key) for key in ("flags", "env", "cards", "keep_history")}
        layers = (Layer(build=name, model=name, draft=drafter, **settings),)
        configs.append(
            PlannedConfig(name=name, baseline=next(iter(rows)), layers=layers, points=(point,))
        )
    return {"builds": builds, "models": models, "configs": tuple(configs)}


def note_surveys(tx: Transaction, surveys: dict[str, Survey]) -> None:
    for record_id, survey in surveys.items():
        records.find(tx, record_id).record.survey = survey
