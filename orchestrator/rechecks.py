"""Measuring a record again, beside what it beat. `Recheck` is public JSON: add to it, only."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from agents.devices.device import Device
from agents.errors import InputError
from agents.frozen import Frozen
from orchestrator.decide.identity import vram_gib
from orchestrator.questions import question, request
from orchestrator.reports.experiment import Result, experiment_report
from orchestrator.reports.leaderboard import RecordReport, record_report, words_of_lanes
from orchestrator.reports.lookup import find_record
from orchestrator.reports.today import Today
from orchestrator.spec.plan import BuildLayer, Layer, Plan, PlannedBuild, PlannedConfig
from orchestrator.store import experiments, records
from orchestrator.store.database import Transaction
from orchestrator.store.tables import ConfigRow

Outcome = Literal[
    "holds",  # it ran, and was again proved faster than what it beat, if anything
    "unproven",  # it keeps its lane, but its gain was not shown again
    "beaten",  # another config was proved faster, and holds the lane
    "behind",  # a former record ran, and did not win its lane back
    "stale",  # it can't run, or its output is now wrong, so it has left the lane
    "not_measured",
]


class Recheck(Frozen):
    record: RecordReport
    """As it stands afterwards."""
    outcome: Outcome
    reason: str
    experiment: str | None = None
    value: float | None = None
    """Today's figure. It is of another day than the record's, so the two only describe."""
    low: float | None = None
    high: float | None = None


@question
def chosen(tx: Transaction, wanted: Sequence[str]) -> list[str]:
    """Their ids. By default, of every current record."""
    holdings = [find_record(tx, name) for name in wanted] or records.current(tx)
    for record in (holding.record for holding in holdings):
        if record.state == "retracted":
            raise InputError(
                f"{record.id} was retracted ({record.retraction}). To let it compete again, run "
                f"the spec that `paddock export spec {record.id}` writes."
            )
    return list(dict.fromkeys(holding.record.id for holding in holdings))


@request
def enqueue_recheck(tx: Transaction, record_id: str, cards: Sequence[Device]) -> str | None:
    """The experiment's id. None if none of these cards is of the record's kind."""
    holding = records.find(tx, record_id)
    lane = holding.lane.fields
    fitting = [c for c in cards if (c.model, vram_gib(c)) == (lane.card, lane.vram_gib)]
    if not fitting:
        return None
    hosts = [card.host for card in fitting]
    host = own if (own := holding.record.device.host) in hosts else hosts[0]
    first = experiments.get(tx, holding.experiment_id)
    rows = {holding.config.name: holding.config}
    if opponent := _opponent(tx, holding):
        name = opponent.name.removeprefix("record:")
        rows[f"{name} (before)" if name in rows else name] = opponent
    plan = first.plan.model_copy(
        update={
            **_parts_of(rows, holding.point),
            "name": f"recheck-{record_id}",
            "devices": tuple(card.id for card in fitting if card.host == host),
            "points": (first.plan.point(holding.point),),
            "origins": {holding.point: first.plan.origin_of(holding.point)},
            "policy": replace(first.plan.policy, rounds=None),
            "budget_s": None,
            "fastest_plain": False,
            "comparison": None,
            "is_recheck": True,
            "is_sustained": lane.sustained,
        }
    )
    return experiments.add(tx, Plan.model_validate(dict(plan)), spec_path="", spec_text="").id


@question
def outcome_of(tx: Transaction, record_id: str, experiment_id: str | None) -> Recheck:
    holding = records.find(tx, record_id)
    words = words_of_lanes(records.one_for_each_lane(tx))[holding.lane.id]
    record = record_report(holding, Today(tx), words)
    if experiment_id is None:
        return Recheck(record=record, outcome="not_measured", reason=f"No {record.device} is here.")
    report = experiment_report(tx, experiments.get(tx, experiment_id))
    in_lane = [result for result in report.results if result.lane == record.lane]
    own = next((r for r in in_lane if r.fingerprint == record.fingerprint), None)
    holder = next(iter(records.current(tx, [record.lane])), None)
    holds = holder is not None and holder.config.fingerprint == record.fingerprint
    rivals = [result for result in report.results if result.fingerprint != record.fingerprint]
    rival = next((r for r in rivals if r.verdict != "invalid"), next(iter(rivals), None))
    outcome: Outcome
    if record.state == "stale" and not holds and (own is None or own.value is None or own.alarm):
        outcome, reason = "stale", holding.record.stale_reason or ""
    elif own is None or own.value is None or report.state != "done":
        outcome, reason = "not_measured", _why_not(own, report.results, report.state)
    elif not holds:
        winner = next((r for r in in_lane if r.verdict == "record" and r.gain is not None), None)
        outcome = "beaten" if winner or own.verdict == "slower" else "behind"
        reason = (winner or own).reason
    elif rival is None or rival.verdict in ("slower", "reference"):
        outcome, reason = "holds", (rival if rival and rival.gain is not None else own).reason
    else:
        outcome, reason = "unproven", rival.reason
    figure = own.model_dump(include={"value", "low", "high"}) if own else {}
    return Recheck(
        record=record, outcome=outcome, reason=reason, experiment=experiment_id, **figure
    )


def _why_not(own: Result | None, results: Sequence[Result], state: str) -> str:
    if state == "cancelled" or not results:
        return f"Its experiment is {state}."
    tried = own or results[0]
    if tried.value is None:
        return tried.reason
    return "It ran, but in another lane: its prompts, a file or the card's cooling have changed."


def _opponent(tx: Transaction, holding: records.Holding) -> ConfigRow | None:
    """A former record meets the holder, which comes in by itself. A retracted one stays out."""
    opponent = records.opponent_of(tx, holding) if holding.record.state == "current" else None
    out = (h.config for h in records.of_lane(tx, holding.lane.id) if h.record.state == "retracted")
    return (
        None if opponent and any(c.fingerprint == opponent.fingerprint for c in out) else opponent
    )


def _parts_of(rows: dict[str, ConfigRow], point: str) -> dict[str, object]:
    builds, models, configs = {}, {}, []
    for name, config in ((name, row.config) for name, row in rows.items()):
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
