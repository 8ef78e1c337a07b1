"""The next job of a contest, worked out from the store alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from agents.contract import Point, PrepareJob, RoundJob, Trial
from agents.engine.command import context_tokens_for
from orchestrator.decide import cards
from orchestrator.decide.ladder import advance
from orchestrator.scheduler.evidence import evidence_of
from orchestrator.scheduler.opponents import bring_in_holders
from orchestrator.scheduler.steps import carry_out, rule_on_validity
from orchestrator.store import attempts, devices, history
from orchestrator.store.database import Conflict, Store, Transaction
from orchestrator.store.history import History, Run
from orchestrator.store.tables import RoundRow

# Each conflict is another experiment taking a lane at the same moment; a run of them is a fault.
_MOST_CONFLICTS = 5


@dataclass(frozen=True)
class Work:
    job: PrepareJob | RoundJob
    history: History


def next_work(store: Store, contest_id: int, device_ids: Sequence[str]) -> Work | None:
    """Advance the contest until it needs a device, and lease that. None once it is concluded."""
    conflicts = 0
    while True:
        try:
            with store.write() as tx:
                past = history.load(tx, contest_id)
                if past.contest.concluded_at or past.experiment.state != "running":
                    return None
                if job := _advance_once(tx, past, device_ids):
                    return Work(job, past)
        except Conflict:
            if (conflicts := conflicts + 1) == _MOST_CONFLICTS:
                raise


def _advance_once(
    tx: Transaction, past: History, device_ids: Sequence[str]
) -> PrepareJob | RoundJob | None:
    if unprepared := [c for c in past.configs if c.prepared is None and c.refusal is None]:
        return PrepareJob(
            device_ids=tuple(device_ids), configs={c.id: c.config for c in unprepared}
        )
    if pending := past.pending:
        return _lease(tx, past, [run for run in pending if run.round is pending[0].round])
    if not bring_in_holders(tx, past):
        evidence = evidence_of(past)
        rule_on_validity(tx, past, evidence)
        carry_out(tx, past, advance(evidence, past.experiment.plan.policy), device_ids)
    return None


def _lease(tx: Transaction, past: History, runs: Sequence[Run]) -> RoundJob:
    round_ = runs[0].round
    devices.lease(tx, round_.device_ids, round_.id)
    disturbed = devices.recently_disturbed(tx, round_.device_ids[0], cards.WINDOW)
    # It warms the card, so if one of these trials needs it, all of them run it.
    tested = {
        run.config.id
        for run in past.runs
        if run.attempt and run.attempt.canary and not run.ruling("lost")
    }
    needs_canary = any(run.config.id not in tested for run in runs)
    groups = _groups_of_points(past, round_)
    return RoundJob(
        device_ids=round_.device_ids,
        trials=tuple(_trial(tx, past, run, groups, needs_canary) for run in runs),
        is_rerun=runs[0].assignment.rerun_of is not None,
        rest_s=cards.rest_s(disturbed),
    )


def _groups_of_points(past: History, round_: RoundRow) -> list[tuple[set[int], list[Point]]]:
    """Points by the configs that run them, the most shared first.

    Opponents must come to a point after the same work, so only points that the same configs run
    may share a server.
    """
    in_round = {run.config.id for run in past.runs if run.round is round_}
    groups: dict[tuple[frozenset[int], str | None], list[Point]] = {}
    for point in past.experiment.plan.points:
        runners = frozenset(c for c in in_round if past.entries[c].get(point.name) in round_.lanes)
        must_come_first = point.name if point.metric == "first_request_tps" else None
        groups.setdefault((runners, must_come_first), []).append(point)
    found = [(set(runners), points) for (runners, _), points in groups.items()]
    return sorted(found, key=lambda group: -len(group[0]))


def _trial(
    tx: Transaction,
    past: History,
    run: Run,
    groups: Sequence[tuple[set[int], list[Point]]],
    needs_canary: bool,
) -> Trial:
    plan, config = past.experiment.plan, run.config
    own = [points for runners, points in groups if config.id in runners]
    # From the whole plan, so that it is the same for opponents and in every round.
    context_tokens = context_tokens_for(config.config, plan.points)
    stage = "rerun" if run.assignment.rerun_of else run.round.phase
    return Trial(
        attempt_id=run.id,
        label=f"Round {run.round.number + 1} ({stage}): {config.name}",
        config=config.config,
        points=tuple(point for points in own for point in points),
        fresh_at=tuple(points[0].name for points in own[1:]),
        context_tokens=context_tokens,
        round_number=run.round.number,
        canary_repeats=plan.canary_repeats if needs_canary else 0,
        used_before_bytes=attempts.memory_last_used(
            tx, config.fingerprint, run.round.device_ids[0], context_tokens
        ),
    )
