"""What an agent is asked to do for each pending attempt of a round."""

from collections.abc import Sequence

from agents.contract import Point, Trial
from agents.engine.command import context_tokens_for
from orchestrator.scheduler.checks import Checks
from orchestrator.store import footprints
from orchestrator.store.database import Transaction
from orchestrator.store.history import History, Run
from orchestrator.store.tables import RoundRow


def trials_of(tx: Transaction, past: History, runs: Sequence[Run]) -> tuple[Trial, ...]:
    groups, checks = _groups_of_points(past, runs[0].round), Checks(past)
    trials = [_trial(past, run, groups, checks) for run in runs]
    fingerprints = [run.config.fingerprint or "" for run in runs]
    contexts = dict(zip(fingerprints, (trial.context_tokens for trial in trials), strict=True))
    used = footprints.last_used_bytes(tx, runs[0].round.device_ids[0], contexts)
    return tuple(
        trial.model_copy(update={"used_before_bytes": used.get(fingerprint)})
        for trial, fingerprint in zip(trials, fingerprints, strict=True)
    )


def _groups_of_points(past: History, round_: RoundRow) -> list[tuple[set[int], list[Point]]]:
    """Points by the configs that run them, the most shared first.

    Opponents must come to a point after the same work, so only points that the same configs run
    may share a server.
    """
    in_round = {run.config.id for own in past.by_round if own.round is round_ for run in own.runs}
    groups: dict[tuple[frozenset[int], str | None], list[Point]] = {}
    for point in past.experiment.plan.points:
        runners = frozenset(c for c in in_round if past.entries[c].get(point.name) in round_.lanes)
        must_come_first = point.name if point.metric == "first_request_tps" else None
        groups.setdefault((runners, must_come_first), []).append(point)
    found = [(set(runners), points) for (runners, _), points in groups.items()]
    return sorted(found, key=lambda group: -len(group[0]))


def _trial(
    past: History,
    run: Run,
    groups: Sequence[tuple[set[int], list[Point]]],
    checks: Checks,
) -> Trial:
    plan, config = past.experiment.plan, run.config
    own = [points for runners, points in groups if config.id in runners]
    # From the whole plan, so that it is the same for opponents and in every round.
    context_tokens = context_tokens_for(config.config, plan.points)
    stage = "rerun" if run.assignment.rerun_of else run.round.phase
    points = tuple(point for group in own for point in group)
    # Checks follow the timed requests. Rounds that run at once leave them to the earliest.
    first = all(r.round.number >= run.round.number for r in past.pending if r.config is config)
    owes_canary = first and config.name not in checks.canaries
    return Trial(
        attempt_id=run.id,
        label=f"Round {run.round.number + 1} ({stage}): {config.name}",
        config=config.config,
        points=points,
        fresh_at=tuple(group[0].name for group in own[1:]),
        context_tokens=context_tokens,
        round_number=run.round.number,
        canary_repeats=plan.canary_repeats if owes_canary else 0,
        score_at=tuple(p.name for p in points if first and checks.owes_scores(config.name, p)),
        transcribe_at=tuple(
            p.name for p in points if first and checks.owes_transcripts(config.name, p)
        ),
    )
