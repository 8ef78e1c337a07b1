"""What earlier experiments say about a spec that has not run: pace, noise, holders and tries."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from agents.protocol.devices import Device
from agents.protocol.models import ModelRequest
from agents.system.frozen import Frozen
from orchestrator.evidence.contest import evidence_of
from orchestrator.model.plan import Plan
from orchestrator.results.noise import Provable, noise_reports, provable
from orchestrator.results.preview_entries import ForeseenEntries
from orchestrator.results.tries import TriedBefore, earlier_tries
from orchestrator.spec.load import LoadedSpec
from orchestrator.store import contests, experiments, history, lane_entries, records
from orchestrator.store.database import Transaction
from orchestrator.store.held_secrets import held_secrets

# Older than this many contests, a card's pace and noise may no longer be what they were.
_LATEST_CONTESTS = 100


class PastRun(Frozen):
    seconds_per_token: float | None = None
    """Of whole trials, the load included."""
    noise_cv: float | None = None
    """The largest among the lanes of the latest calibration."""
    provable: Provable | None = None
    """By the longest confirmation that fits the budget."""


class PastRuns:
    """With no store there are none."""

    def __init__(self, tx: Transaction | None) -> None:
        self._tx = tx

    def of(self, device: Device, model: ModelRequest, plan: Plan, lanes: int) -> PastRun:
        if self._tx is None:
            return PastRun()
        pace = None
        for contest in contests.latest(self._tx, _LATEST_CONTESTS):
            earlier = experiments.get(self._tx, contest.experiment_id).plan
            alike = any(same_model(model, other) for other in earlier.models.values())
            if contest.device.model != device.model or not alike:
                continue
            if pace and not earlier.is_calibration:
                continue
            past = history.load(self._tx, contest.id)
            pace = pace or _seconds_per_token(past, model)
            noises = noise_reports(past, evidence_of(past)) if earlier.is_calibration else []
            if noises:
                worst = max(noises, key=lambda noise: noise.cv)
                affordable = [
                    option
                    for option in provable(worst.cv, worst.trial_s, plan.policy, lanes)
                    if plan.budget_s is None or option.seconds <= plan.budget_s
                ]
                best = affordable[-1] if affordable else None
                return PastRun(seconds_per_token=pace, noise_cv=worst.cv, provable=best)
        return PastRun(seconds_per_token=pace)

    def tried(
        self, loaded: LoadedSpec, devices: Sequence[Device], model_folders: Sequence[Path]
    ) -> tuple[TriedBefore, ...]:
        if self._tx is None:
            return ()
        entries = ForeseenEntries(loaded, model_folders, partial(lane_entries.has_any, self._tx))
        found = earlier_tries(self._tx, [entry for card in devices for entry in entries.on(card)])
        return held_secrets(self._tx).hidden(found) if found else ()

    def holdings(self) -> Sequence[records.Holding]:
        return records.current(self._tx) if self._tx else ()


def same_model(a: ModelRequest, b: ModelRequest) -> bool:
    if a.sha256 and b.sha256:
        return a.sha256 == b.sha256
    return (a.path, a.hf, a.file) == (b.path, b.hf, b.file)


def _seconds_per_token(past: history.History, model: ModelRequest) -> float | None:
    seconds, tokens = 0.0, 0
    for run in past.runs:
        ok = run.attempt and run.attempt.outcome == "ok" and run.samples
        if run.attempt and ok and same_model(model, run.config.config.model):
            seconds += run.attempt.duration_s
            tokens += sum(s.output_tokens for samples in run.samples.values() for s in samples)
    return seconds / tokens if tokens else None
