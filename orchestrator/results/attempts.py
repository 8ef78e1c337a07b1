"""Attempts as `show` and `logs` give them. These models are JSON that programs rely on."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from statistics import fmean
from typing import Literal

from pydantic import Field

from agents.protocol.attempt import Agreement, Answer, CanaryAnswer, Cause, Measurement, Transcript
from agents.protocol.config import Prepared
from agents.protocol.devices import Device, Telemetry
from agents.system.errors import InputError
from agents.system.frozen import Frozen
from orchestrator.decide.evidence import Phase
from orchestrator.model.grouping import grouped
from orchestrator.results.commands import without_inherited_path
from orchestrator.store import attempts, contests, experiments, history
from orchestrator.store.database import Transaction
from orchestrator.store.history import History
from orchestrator.store.runs import Run
from orchestrator.store.tables import AttemptRow, RulingRow


class AttemptReport(Frozen):
    id: str
    config: str
    device: str | None
    state: Literal["ok", "rejected", "failed", "superseded", "lost"]
    reason: str | None
    rerun_of: str | None
    cause: Cause | None
    round: int
    phase: Phase
    started_at: datetime | None
    duration_s: float | None
    """Both, and the device, are None for an attempt that was ruled lost and never reported back."""
    counts_at: tuple[str, ...] = ()
    """The points at which it counts. One that is `superseded` at one point may count at others."""

    @property
    def shown_state(self) -> str:
        return "partly superseded" if self.state == "superseded" and self.counts_at else self.state


class OutputLog(Agreement):
    lane: str
    reference: str | None
    """None where it gave the reference, and this is its floor."""
    kl: float


class AttemptLog(AttemptReport):
    command: tuple[str, ...]
    env: dict[str, str]
    nice: int | None
    context_tokens: int | None
    asked_context_tokens: int | None
    devices: tuple[Device, ...]
    prepared: Prepared | None
    telemetry: Telemetry
    canary: tuple[CanaryAnswer, ...]
    measurements: tuple[Measurement, ...]
    log: str
    commands: tuple[tuple[str, ...], ...] = ()
    notes: tuple[str, ...] = ()
    load_s: float | None = Field(default=None, exclude_if=lambda value: value is None)
    outputs: tuple[OutputLog, ...] = ()
    answers: tuple[Answer, ...] = ()
    transcripts: tuple[Transcript, ...] = ()


def attempt_reports(past: History) -> list[AttemptReport]:
    return [attempt_report(past, r) for r in past.runs if r.attempt or r.ruling("lost")]


def attempt_report(past: History, run: Run) -> AttemptReport:
    attempt = run.attempt
    # A rerun for one point is a spare at the others, and still counts where it was needed.
    superseded = [ruling for ruling in run.rulings if ruling.kind == "superseded"]
    everywhere = superseded if len(superseded) == len(run.samples) else []
    dips = [ruling for ruling in superseded if ruling.is_dip]
    overruled = run.ruling("lost") or next(iter(dips + everywhere), None)
    ruling = overruled or run.ruling("invalid")
    reason = _as_it_stands(past, run, ruling) if ruling else attempt and attempt.reason
    counts_at = [point for point in run.samples if run.counts_at(point)]
    if overruled and counts_at:
        reason = f"{reason} It still counts at {len(counts_at)} of its {len(run.samples)} points."
    return AttemptReport.model_validate(
        {
            "id": run.id,
            "config": run.config.name,
            "device": attempt and attempt.device_id,
            "state": overruled.kind if overruled else attempt and attempt.outcome,
            "reason": reason,
            "rerun_of": run.assignment.rerun_of,
            "cause": attempt and attempt.cause,
            "round": run.round.number,
            "phase": run.round.phase,
            "started_at": attempt and attempt.started_at,
            "duration_s": attempt and attempt.duration_s,
            "counts_at": counts_at,
        }
    )


def _as_it_stands(past: History, run: Run, ruling: RulingRow) -> str:
    """A ruling's own words name the attempt that it kept, which a later ruling may have ousted."""
    if ruling.by_attempt_id is None:
        return ruling.reason
    point = next(at for at, own in run.measurement_ids.items() if own == ruling.measurement_id)
    kept = past.run(ruling.by_attempt_id)
    while (later := kept.ruling("superseded", point)) and later.by_attempt_id:
        kept = past.run(later.by_attempt_id)
    if kept.id == ruling.by_attempt_id:
        return f"At {point}: " * (len(run.samples) > 1) + ruling.reason
    return f"{run.config.name} was run again at {point}, and the attempt that counts is {kept.id}."


def get_logs(tx: Transaction, wanted: str | None, config: str | None) -> list[AttemptLog]:
    """`wanted` names an experiment, or else one attempt."""
    return [_attempt_log(tx, *each) for each in _logged(tx, wanted, config)]


def public_logs(tx: Transaction, wanted: str) -> list[AttemptLog]:
    return [
        _attempt_log(tx, past, run, attempt).model_copy(
            update={"env": without_inherited_path(attempt.setting.env, run.config.config)}
        )
        for past, run, attempt in _logged(tx, wanted, None)
    ]


def _logged(
    tx: Transaction, wanted: str | None, config: str | None
) -> list[tuple[History, Run, AttemptRow]]:
    try:
        own = contests.of_experiment(tx, experiments.find(tx, wanted).id)
        pasts = [history.load(tx, contest.id) for contest in own]
        runs = [(past, run) for past in pasts for run in past.runs]
    except InputError:
        assignment = attempts.find(tx, wanted or "")
        if assignment is None:
            raise
        past = history.load(tx, attempts.config_of(tx, assignment).contest_id)
        runs = [(past, past.run(assignment.id))]
    names = dict.fromkeys(run.config.name for _, run in runs)
    if config and names and config not in names:
        raise InputError(f'No attempt ran a config "{config}". Those that ran: {", ".join(names)}.')
    return [
        (past, run, run.attempt)
        for past, run in runs
        if run.attempt and config in (None, run.config.name)
    ]


def _attempt_log(tx: Transaction, past: History, run: Run, attempt: AttemptRow) -> AttemptLog:
    return AttemptLog(
        **dict(attempt_report(past, run)),
        **{name: value for name, value in attempt.setting if name != "like_bench"},
        telemetry=attempt.telemetry,
        canary=attempt.canary,
        measurements=tuple(attempts.measurements_in_full(tx, run.id)),
        log=attempt.log,
        outputs=tuple(
            OutputLog(
                **dict(found),
                lane=run.tasks[at].lane,
                reference=anchor.name if (anchor := run.tasks[at].anchor) else None,
                kl=fmean(found.divergences),
            )
            for at, found in sorted(run.outputs.items())
            if found.divergences
        ),
        answers=tuple(attempts.answers_in_full(tx, run.id)),
        transcripts=tuple(found for own in run.transcripts.values() for found in own),
    )


def reruns_of(past: History) -> Iterator[tuple[str, list[str]]]:
    """Why each was made, or for a dip how it came out; and the attempts that this accounts for."""
    arrived = [run for run in past.runs if run.attempt and not run.ruling("lost")]
    for number, runs in grouped(arrived, lambda run: run.round.number).items():
        where = f"Round {number + 1}"
        replaced = _replaced(runs)
        dipped = {run.config.name for _, run, ruling in replaced if ruling.is_dip}
        reruns = (run for run in runs if run.assignment.rerun_of)
        for why, batch in grouped(reruns, lambda run: run.assignment.rerun_reason).items():
            firsts = [past.run(run.assignment.rerun_of or run.id) for run in batch]
            stood = all(map(_is_spare, batch)) and not any(r.ruling("superseded") for r in firsts)
            asked = [] if batch[0].assignment.by_hand else firsts
            rejected = [r.id for r in asked if r.attempt and r.attempt.outcome == "rejected"]
            if rejected or not any(run.config.name in dipped for run in batch):
                yield f"{where}: {why}{' The first measurement stands.' * stood}", rejected
        for point, run, ruling in replaced if dipped else ():
            yield f"{where}, {point}: {ruling.reason}", [run.id]


def _replaced(runs: Sequence[Run]) -> list[tuple[str, Run, RulingRow]]:
    """Each figure of a round that gave way to a later one: point by point, as it happened."""
    found = [
        (point, run, ruling)
        for at, run in enumerate(runs)
        for point in run.samples
        if (ruling := run.ruling("superseded", point))
        and ruling.by_attempt_id not in {earlier.id for earlier in runs[:at]}
    ]
    by_point = grouped(found, lambda each: each[0]).values()
    return [each for own in by_point for each in sorted(own, key=lambda each: each[2].id)]


def _is_spare(rerun: Run) -> bool:
    return bool(rerun.samples) and all(rerun.ruling("superseded", point) for point in rerun.samples)
