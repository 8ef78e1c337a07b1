"""A contest's history as `decide` takes it. Figures and validity come from raw samples."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import accumulate
from statistics import fmean

from agents.contract import Sample
from agents.engine.speculation import remembers_requests, speculates
from agents.frozen import content_hash
from orchestrator.decide.evidence import Attempt, Contender, Evidence, Lane, Measurement, Round
from orchestrator.decide.loops import Loops
from orchestrator.decide.metrics import figure, step_rate
from orchestrator.decide.validity import depends_on_history, why_invalid
from orchestrator.scheduler.checks import Checks
from orchestrator.store.history import History, Run
from orchestrator.store.tables import ConfigRow

# Longer than any cool-down or rest, so it takes an interruption to part a round's trials.
_BREAK = timedelta(minutes=15)


def evidence_of(history: History) -> Evidence:
    runs_by_round: dict[int, list[Run]] = {round_.id: [] for round_ in history.rounds}
    remembering = set()
    for run in history.runs:
        runs_by_round[run.round.id].append(run)
        samples = [sample for own in run.samples.values() for sample in own]
        if not run.ruling("lost") and depends_on_history(run.config.config, samples):
            remembering.add(run.config.name)
    entered = [config for config in history.configs if history.entries[config.id]]
    budget_s = history.experiment.plan.budget_s
    used_s = sum(seconds for _, seconds in history.timeline)
    lanes = tuple(_lane(history, lane_id) for lane_id in history.lanes)
    checks, loops = Checks(history), loops_of(history)
    scores = {
        config: fmean(answer.passed for answer in run.attempt.canary)
        for config, run in checks.canaries.items()
        if run.attempt
    }
    breaks = _ends_of_breaks(history.timeline)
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
                alarm=checks.alarm(config.name),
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
                attempts=tuple(_attempts(history, runs_by_round[round_.id], breaks, checks, loops)),
            )
            for round_ in history.rounds
        ),
        out_of_budget=budget_s is not None and used_s >= budget_s,
        other_lanes=history.lanes_elsewhere,
    )


def loops_of(history: History) -> dict[str, Loops]:
    """By point."""
    points = history.experiment.plan.points
    seen: dict[str, dict[int, list[Sample]]] = {point.name: {} for point in points}
    for run in history.runs:
        if run.attempt and run.attempt.outcome == "ok" and not run.ruling("lost"):
            for point, samples in run.samples.items():
                seen[point].setdefault(run.round.number, []).extend(samples)
    return {point.name: Loops.of(point, seen[point.name]) for point in points}


def _lane(history: History, lane_id: str) -> Lane:
    fields = history.lanes[lane_id]
    configs = [config for config in history.configs if history.point_in(config, lane_id)]
    names = [config.name for config in configs]
    # A lane without its baseline (other weights, another KV type) starts from its first config.
    firsts = [c.baseline for c in configs if c.baseline and c.baseline in names]
    if history.experiment.plan.fastest_plain:
        firsts += [c.name for c in configs if not speculates(c.config)]
    incumbent = (firsts or names)[0]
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
        curve=content_hash(fields.model_dump(mode="json", exclude={"depth", "filler_version"})),
        depth=fields.depth,
    )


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


def _ends_of_breaks(timeline: Sequence[tuple[datetime, float]]) -> list[datetime]:
    """Attempts on several cards overlap, so a break begins only when all before it have ended."""
    ends = accumulate((start + timedelta(seconds=seconds) for start, seconds in timeline), max)
    starts = (start for start, _ in timeline[1:])
    return [start for start, end in zip(starts, ends, strict=False) if start - end > _BREAK]


def _attempts(
    history: History,
    runs: Sequence[Run],
    breaks: Sequence[datetime],
    checks: Checks,
    loops: Mapping[str, Loops],
) -> Iterator[Attempt]:
    arrived = [(run, run.attempt) for run in runs if run.attempt and not run.ruling("lost")]
    # Its own host may have been away while the rest of the experiment went on.
    firsts = [(r.started_at, r.duration_s) for run, r in arrived if not run.assignment.rerun_of]
    breaks = sorted([*breaks, *_ends_of_breaks(sorted(firsts))])
    sittings: dict[tuple[int, str], int] = {}
    for run, row in arrived:
        when_and_where = bisect_right(breaks, row.started_at), row.device_id
        canary = row.canary if checks.canaries.get(run.config.name) is run else ()
        points = run.samples if row.outcome == "ok" else ()
        yield Attempt(
            id=run.id,
            config=run.config.name,
            # A config that spills or misses its card would do so again.
            outcome="failed" if row.cause == "misplaced" else row.outcome,
            reason=row.reason,
            measurements=tuple(
                found for point in points if (found := _measurement(history, run, loops[point]))
            ),
            rerun_of=run.assignment.rerun_of,
            sitting=sittings.setdefault(when_and_where, len(sittings)),
            canary_passed=sum(answer.passed for answer in canary) if canary else None,
            canary_total=len(canary) or None,
            card=row.device_id,
        )


def _measurement(history: History, run: Run, loops: Loops) -> Measurement | None:
    """None where every prompt of the round is dropped."""
    point = loops.point
    samples = loops.kept(run.samples[point.name])
    invalid = why_invalid(point, run.config.config, run.samples)
    if not samples and not invalid:
        return None
    return Measurement(
        lane=history.entries[run.config.id][point.name],
        # Where there is no figure the measurement is invalid, and its value is never read.
        value=figure(point.metric, samples) or float("nan"),
        step_rate=step_rate(point.metric, samples) or float("nan"),
        drafted_tokens=sum(sample.drafted_tokens or 0 for sample in samples),
        accepted_tokens=sum(sample.accepted_tokens or 0 for sample in samples),
        wall_tps=figure("wall_tps", samples),
        ttft_ms=figure("ttft_ms", samples),
        invalid=invalid,
        superseded=run.ruling("superseded", point.name) is not None,
    )
