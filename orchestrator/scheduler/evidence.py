"""A contest's history as `decide` takes it. Figures and validity come from raw samples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from agents.engine.speculation import remembers_requests
from agents.frozen import content_hash
from orchestrator.decide.evidence import Attempt, Contender, Evidence, Lane, Measurement, Round
from orchestrator.decide.metrics import figure, step_rate
from orchestrator.decide.validity import depends_on_history, why_invalid
from orchestrator.store.history import History, Run
from orchestrator.store.tables import AttemptRow, ConfigRow

# Longer than any cool-down or rest, so it takes an interruption to part a round's trials.
_BREAK = timedelta(minutes=15)


def evidence_of(history: History) -> Evidence:
    runs_by_round: dict[int, list[Run]] = {round_.id: [] for round_ in history.rounds}
    remembering = set()
    for run in history.runs:
        runs_by_round[run.round.id].append(run)
        if depends_on_history(run.config.config, [s for own in run.samples.values() for s in own]):
            remembering.add(run.config.name)
    entered = [config for config in history.configs if history.entries[config.id]]
    budget_s = history.experiment.plan.budget_s
    return Evidence(
        contenders=tuple(
            Contender(
                name=config.name,
                fingerprint=config.fingerprint or "",
                refused=config.refusal,
                canary_reference=_canary_reference(config, entered),
                history_dependent=config.name in remembering
                or (config.config.keep_history and remembers_requests(config.config)),
            )
            for config in entered
        ),
        lanes=tuple(_lane(history, lane_id) for lane_id in history.lanes),
        rounds=tuple(
            Round(
                number=round_.number,
                phase=round_.phase,
                configs=tuple(dict.fromkeys(run.config.name for run in runs_by_round[round_.id])),
                lanes=round_.lanes,
                duels=round_.duels,
                attempts=tuple(_attempts(history, runs_by_round[round_.id])),
            )
            for round_ in history.rounds
        ),
        out_of_budget=budget_s is not None and history.experiment_used_s >= budget_s,
        other_lanes=history.lanes_elsewhere,
    )


def _lane(history: History, lane_id: str) -> Lane:
    fields = history.lanes[lane_id]
    configs = [config for config in history.configs if history.point_in(config, lane_id)]
    names = [config.name for config in configs]
    # A lane without its baseline (other weights, another KV type) starts from its first config.
    incumbent = next((c.baseline for c in configs if c.baseline in names), None) or names[0]
    holding = history.holders.get(lane_id)
    holders = [c.name for c in configs if holding and c.fingerprint == holding.config.fingerprint]
    if holders and incumbent not in holders and history.experiment.plan.policy.promote:
        incumbent = holders[0]
    return Lane(
        id=lane_id,
        metric=fields.metric,
        contenders=tuple(names),
        incumbent=incumbent,
        held=incumbent in holders,
        fixed_prompts=fields.prompts.startswith("sha256:"),
        curve=content_hash(fields.model_dump(mode="json", exclude={"depth"})),
        depth=fields.depth,
    )


def _canary_reference(config: ConfigRow, entered: Sequence[ConfigRow]) -> str | None:
    """Its baseline; but other weights are another model, which may fairly know less."""
    if config.baseline is None or config.prepared is None:
        return None
    weights = config.prepared.model.sha256
    alike = [
        other.name
        for other in entered
        if other.baseline and other.prepared and other.prepared.model.sha256 == weights
    ]
    reference = config.baseline if config.baseline in alike else alike[0]
    return None if reference == config.name else reference


def _attempts(history: History, runs: Sequence[Run]) -> Iterator[Attempt]:
    sitting, last_end = 0, None
    for run in runs:
        row = run.attempt
        if row is None or run.ruling("lost"):
            continue
        if last_end and row.started_at - last_end > _BREAK:
            sitting += 1
        last_end = row.started_at + timedelta(seconds=row.duration_s)
        attempt = _attempt(history, run, row, sitting)
        if row.canary:
            passed = sum(answer.passed for answer in row.canary)
            attempt = replace(attempt, canary_passed=passed, canary_total=len(row.canary))
        yield attempt


def _attempt(history: History, run: Run, row: AttemptRow, sitting: int) -> Attempt:
    return Attempt(
        id=run.id,
        config=run.config.name,
        # A config that spills or misses its card would do so again.
        outcome="failed" if row.cause == "misplaced" else row.outcome,
        reason=row.reason,
        measurements=tuple(
            _measurement(history, run, point) for point in run.samples if row.outcome == "ok"
        ),
        rerun_of=run.assignment.rerun_of,
        sitting=sitting,
    )


def _measurement(history: History, run: Run, point_name: str) -> Measurement:
    point, samples = history.experiment.plan.point(point_name), run.samples[point_name]
    return Measurement(
        lane=history.entries[run.config.id][point_name],
        # Where there is no figure the measurement is invalid, and its value is never read.
        value=figure(point.metric, samples) or float("nan"),
        step_rate=step_rate(point.metric, samples) or float("nan"),
        drafted_tokens=sum(sample.drafted_tokens or 0 for sample in samples),
        accepted_tokens=sum(sample.accepted_tokens or 0 for sample in samples),
        wall_tps=figure("wall_tps", samples),
        ttft_ms=figure("ttft_ms", samples),
        invalid=why_invalid(point, run.config.config, run.samples),
        superseded=run.ruling("superseded", point_name) is not None,
    )
