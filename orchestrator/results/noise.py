"""What a calibration says about a card."""

from statistics import fmean

from agents.system.frozen import Frozen
from orchestrator.decide.confirm import LOOKS
from orchestrator.decide.evidence import Evidence
from orchestrator.decide.noise import noise_of, smallest_provable_gain
from orchestrator.model.plan import Policy
from orchestrator.store.history import History


class Provable(Frozen):
    pairs: int
    seconds: float
    gain: float


class NoiseReport(Frozen):
    device: str
    workload: str
    lane: str
    cv: float
    """Between launches, as a fraction."""
    cv_low: float | None
    cv_high: float | None
    trials: int
    trial_s: float
    provable: tuple[Provable, ...]
    """The smallest gain that a confirmation of each length promotes nine times in ten."""


def noise_reports(past: History, evidence: Evidence) -> list[NoiseReport]:
    arrived = [run.attempt for run in past.runs if run.attempt and not run.ruling("lost")]
    durations = [attempt.duration_s for attempt in arrived if attempt.outcome == "ok"]
    reports = []
    for lane in evidence.lanes:
        noise = noise_of(evidence, lane.id)
        if noise.cv is None:
            continue
        trial_s = fmean(durations)
        reports.append(
            NoiseReport(
                device=past.contest.device.model,
                workload=past.point_in(past.config(lane.incumbent), lane.id) or "",
                lane=lane.id,
                cv=noise.cv,
                cv_low=noise.low,
                cv_high=noise.high,
                trials=noise.trials,
                trial_s=trial_s,
                provable=provable(
                    noise.cv, trial_s, past.experiment.plan.policy, len(evidence.lanes)
                ),
            )
        )
    return reports


def provable(cv: float, trial_s: float, policy: Policy, lanes: int) -> tuple[Provable, ...]:
    return tuple(
        Provable(pairs=pairs, seconds=2 * pairs * trial_s, gain=gain)
        for pairs in LOOKS
        if (gain := smallest_provable_gain(cv, pairs, policy, lanes)) is not None
    )
