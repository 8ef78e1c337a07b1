"""A contest's history as `decide` takes it. Figures and validity come from raw samples."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import fmean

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
    used_s = sum(seconds for _, seconds in history.timeline)
    lanes = tuple(_lane(history, lane_id) for lane_id in history.lanes)
    scores = _canary_scores(history)
    sittings = _starts_of_sittings(history)
    return Evidence(
        contenders=tuple(
            Contender(
                name=config.name,
                fingerprint=config.fingerprint or "",
                refused=config.refusal,
                canary_reference=_canary_reference(config, entered, lanes, scores),
                only_defends=config.baseline is None,
                history_dependent=config.name in remembering
                or (config.config.keep_history and remembers_requests(config.config)),
            )
            for config in entered
        ),
        lanes=lanes,
        rounds=tuple(
            Round(
                number=round_.number,
                phase=round_.phase,
                configs=tuple(dict.fromkeys(run.config.name for run in runs_by_round[round_.id])),
                lanes=round_.lanes,
                duels=round_.duels,
                attempts=tuple(_attempts(history, runs_by_round[round_.id], sittings)),
            )
            for round_ in history.rounds
        ),
        out_of_budget=budget_s is not None and used_s >= budget_s,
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
    if holders and incumbent not in holders and not history.experiment.plan.is_calibration:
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


def _canary_scores(history: History) -> dict[str, float]:
    """Each config's first score, as a share of the tasks."""
    scores: dict[str, float] = {}
    for run in history.runs:
        row = run.attempt
        if row and row.canary and row.outcome != "failed" and not run.ruling("lost"):
            scores.setdefault(run.config.name, fmean(answer.passed for answer in row.canary))
    return scores


def _canary_reference(
    config: ConfigRow,
    entered: Sequence[ConfigRow],
    lanes: Sequence[Lane],
    scores: Mapping[str, float],
) -> str | None:
    """The better of its baseline and the holders that it challenges.

    Other weights are another model, which may fairly know less; and a baseline that gave no
    answers has the first config that did in its place.
    """
    if config.baseline is None or config.prepared is None:
        return None
    weights = config.prepared.model.sha256
    alike = [
        other.name
        for other in entered
        if other.name in scores and other.prepared and other.prepared.model.sha256 == weights
    ]
    rivals = [config.baseline] if config.baseline in alike else alike[:1]
    rivals += [lane.incumbent for lane in lanes if lane.held and config.name in lane.contenders]
    scored = [name for name in rivals if name in scores and name != config.name]
    return max(scored, key=scores.__getitem__, default=None)


def _starts_of_sittings(history: History) -> list[datetime]:
    return [
        later
        for (earlier, seconds), (later, _) in pairwise(history.timeline)
        if later - earlier > timedelta(seconds=seconds) + _BREAK
    ]


def _attempts(
    history: History, runs: Sequence[Run], sittings: Sequence[datetime]
) -> Iterator[Attempt]:
    for run in runs:
        row = run.attempt
        if row is None or run.ruling("lost"):
            continue
        attempt = _attempt(history, run, row, bisect_right(sittings, row.started_at))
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
