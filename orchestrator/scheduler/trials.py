"""What an agent is asked to do for each pending attempt of a round."""

from collections.abc import Sequence

from agents.engine.command import context_tokens_for
from agents.protocol.config import Config
from agents.protocol.orders import OutputTask, Trial
from agents.protocol.speculation import without_speculation
from agents.system.keyring import values_of
from orchestrator.decide.checks.every import Checks
from orchestrator.evidence.contest import checks_of
from orchestrator.store import attempts, footprints
from orchestrator.store.database import Transaction
from orchestrator.store.history import History
from orchestrator.store.runs import Run

# These come on top of a spec's `rounds`.
_EXTRA = {
    "confirm": "extra, to confirm a gain",
    "extend": "added, to settle a verdict",
    "prove": "extra, to confirm a gain",
    "settle": "extra, to settle a verdict",
}


def with_values(config: Config) -> Config:
    """As it is run, and as its fingerprint is taken."""
    return config.model_copy(update={"env": values_of(config.env)})


def trials_of(tx: Transaction, past: History, runs: Sequence[Run]) -> tuple[Trial, ...]:
    if runs[0].round.tasks:
        return tuple(_output_trial(tx, past, run) for run in runs)
    if runs[0].round.phase in ("screen", "fill"):
        return tuple(_search_trial(past, run) for run in runs)
    checks = checks_of(past)
    trials = [_trial(past, run, checks) for run in runs]
    fingerprints = [run.config.fingerprint or "" for run in runs]
    contexts = dict(zip(fingerprints, (trial.context_tokens for trial in trials), strict=True))
    used = footprints.last_used_bytes(tx, runs[0].round.device_ids[0], contexts)
    return tuple(
        trial.model_copy(update={"used_before_bytes": used.get(fingerprint)})
        for trial, fingerprint in zip(trials, fingerprints, strict=True)
    )


def _output_trial(tx: Transaction, past: History, run: Run) -> Trial:
    plan, config = past.experiment.plan, with_values(run.config.config)
    points = {lane: point for own in past.entries.values() for point, lane in own.items()}
    asked = tuple(
        OutputTask(
            point=plan.point(points[task.lane]),
            reference=task.anchor and attempts.reference(tx, task.anchor.id),
            prompt=task.prompt,
        )
        for task in run.tasks
    )
    is_reference = run.tasks[0].kind == "reference"
    stage = "reference output" if is_reference else "output check"
    return Trial(
        attempt_id=run.id,
        label=f"Round {run.round.number + 1} ({stage}): {run.config.name}",
        config=without_speculation(config) if is_reference else config,
        points=(),
        context_tokens=context_tokens_for(config, plan.points),
        output_tasks=asked,
    )


def _search_trial(past: History, run: Run) -> Trial:
    """Every probe meets the first round's prompts, so that none is luckier in them."""
    plan, config, fills = past.experiment.plan, run.config, run.round.phase == "fill"
    assert plan.search
    stage = "filling the context" if fills else "screening"
    return Trial(
        attempt_id=run.id,
        label=f"Round {run.round.number + 1} ({stage}): {config.name}",
        config=with_values(config.config),
        points=() if fills else (plan.search.screen,),
        context_tokens=context_tokens_for(config.config, plan.points[:1]),
        sustained=past.contest.heat == "sustained",
        fills_context=fills,
    )


def _trial(past: History, run: Run, checks: Checks) -> Trial:
    plan, config = past.experiment.plan, run.config
    # Enough for any of its untimed requests. Timed ones have servers of their own size.
    own = [point for point in plan.points if point.name in past.entries[config.id]]
    context_tokens = context_tokens_for(config.config, own)
    stages = dict.fromkeys(("confirm", "prove"), "proving a change") if plan.bisect else _EXTRA
    stage = "rerun" if run.assignment.rerun_of else stages.get(run.round.phase, run.round.phase)
    points = tuple(p for p in own if past.entries[config.id][p.name] in run.round.lanes)
    # Checks follow the timed requests. Rounds that run at once leave them to the earliest.
    timed = (r for r in past.pending if r.config is config and not r.round.tasks)
    first = all(r.round.number >= run.round.number for r in timed)
    owes_canary = first and checks.canary.is_owed(config.name)
    return Trial(
        attempt_id=run.id,
        label=f"Round {run.round.number + 1} ({stage}): {config.name}",
        config=with_values(config.config),
        points=points,
        context_tokens=context_tokens,
        round_number=run.round.number,
        sustained=past.contest.heat == "sustained",
        canary_repeats=plan.canary_repeats if owes_canary else 0,
        score_at=tuple(p.name for p in points if first and checks.accuracy.is_owed(config.name, p)),
        transcribe_at=tuple(
            p.name for p in points if first and checks.greedy.is_owed(config.name, p)
        ),
    )
