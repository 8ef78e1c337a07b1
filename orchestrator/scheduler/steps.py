"""Carrying out what `decide` answers, by writing it to the store."""

from collections.abc import Mapping, Sequence

from orchestrator.decide.steps import (
    Conclude,
    Propose,
    Rerun,
    Retire,
    RunRound,
    Step,
    Supersede,
    Sustain,
    Withdraw,
)
from orchestrator.model.plan import Plan
from orchestrator.model.proposals import Proposal
from orchestrator.store import attempts, contests, decisions, records, rounds
from orchestrator.store.database import Transaction
from orchestrator.store.history import History
from orchestrator.store.record_tables import DecisionRow, LastRun
from orchestrator.store.tables import now


def carry_out(tx: Transaction, history: History, step: Step, device_ids: Sequence[str]) -> None:
    match step:
        case RunRound():
            configs = [history.config(name) for name in step.configs]
            cards = max(config.config.cards for config in configs)
            rounds.add(tx, history.contest.id, step, [c.id for c in configs], device_ids[:cards])
        case Propose():
            plan, first_round = history.experiment.plan, len(history.by_round)
            add_proposed(tx, plan, history.contest.id, step.configs, first_round)
        case Rerun():
            order_rerun(tx, history, step)
        case Supersede():
            _supersede(tx, history, step)
        case Withdraw():
            record = history.holders[step.lane].record
            records.retract(tx, record, step.reason)
            record.output = step.output
        case Retire():
            records.mark_stale(tx, history.holders[step.lane].record, step.reason)
        case Sustain():
            sustained = contests.continue_sustained(tx, history.contest)
            # With those that it began with. Its strategy goes on from the new evidence.
            first = (c for c in history.configs if not (c.is_brought_in or c.first_round))
            contests.add_configs(tx, sustained.id, (row.proposal for row in first))
        case Conclude():
            _conclude(tx, history, step)


def add_proposed(
    tx: Transaction,
    plan: Plan,
    contest_id: int,
    proposals: Sequence[Proposal],
    first_round: int = 0,
) -> None:
    """One that can't run is refused like any other, so that the rest goes on."""
    points = tuple(point.name for point in plan.points)
    for row in contests.add_configs(tx, contest_id, proposals, first_round):
        if row.role != "probe" and not (row.points and set(row.points) <= set(points)):
            row.refusal = f"Its strategy must name some of these points: {', '.join(points)}."
            row.points = points


def order_rerun(tx: Transaction, history: History, step: Rerun) -> None:
    last = max(run.assignment.position for run in history.runs if run.round.number == step.round)
    for position, attempt_id in enumerate(step.attempts, start=last + 1):
        trial_id = history.run(attempt_id).assignment.trial_id
        rounds.assign(tx, trial_id, position, attempt_id, step.reason, step.by_hand)


def _supersede(tx: Transaction, history: History, step: Supersede) -> None:
    for ruling in step.rulings:
        run = history.run(ruling.attempt)
        attempts.rule(
            tx,
            run.id,
            "superseded",
            ruling.reason,
            measurement_id=run.measurement_ids[history.point_in(run.config, ruling.lane) or ""],
            by_attempt_id=ruling.by_attempt,
            is_dip=ruling.dip,
        )


def _conclude(tx: Transaction, history: History, step: Conclude) -> None:
    contest, policy = history.contest, history.experiment.plan.policy
    config_ids = {config.name: config.id for config in history.configs}
    contest.concluded_at = decided_at = now()
    for outcome in step.lanes:
        decided = decisions.add(tx, contest.id, outcome, config_ids, policy, decided_at)
        # After a rerun by hand, a record of ours follows the new decision.
        beaten = history.holders.get(outcome.lane)
        if own := history.own_records.get(outcome.lane):
            if own.config.name == outcome.promoted:
                own.record.decision_id = decided[outcome.promoted].id
                own.record.output = outcome.output or own.record.output
                continue
            winner = decided.get(outcome.promoted or "")
            if contest.extensions and winner and winner.opponent == own.config.name:
                beaten = own  # The baseline took an empty lane fairly, and has now lost it.
            else:
                records.retract(tx, own.record, "A rerun undid its evidence.", decided_at)
        if outcome.promoted:
            decision = decided[outcome.promoted]
            device = attempts.setting_of(tx, decision.figure_attempts[-1]).devices[0]
            records.promote(
                tx, decision, device, beaten.record.id if beaten else None, outcome.output
            )
        if beaten and (defended := outcome.defender_output):
            beaten.record.output = defended
        if beaten:
            _note_defence(tx, history, beaten, decided)
        sound = [s.config for s in outcome.standings if s.figure and not s.barred]
        ran = {history.config(name).fingerprint for name in sound}
        for stale in records.in_state(tx, [outcome.lane], "stale"):
            if stale.config.fingerprint in ran:
                records.revive(tx, stale.record)


def _note_defence(
    tx: Transaction, history: History, holding: records.Holding, decided: Mapping[str, DecisionRow]
) -> None:
    for name, decision in decided.items():
        is_holder = history.config(name).fingerprint == holding.config.fingerprint
        if is_holder and decision.value is not None and decision.figure_attempts:
            setting = attempts.setting_of(tx, decision.figure_attempts[-1])
            holding.record.last_run = LastRun(
                at=decision.decided_at,
                experiment=history.experiment.id,
                value=decision.value,
                low=decision.low,
                high=decision.high,
                device=setting.devices[0],
                prepared=setting.prepared or history.config(name).prepared,
            )
            return
