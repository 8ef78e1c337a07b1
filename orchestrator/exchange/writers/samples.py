"""An experiment's raw samples, as CSV or JSONL. Each says whether it counts, and why not."""

import io
import json
from collections.abc import Iterator, Sequence
from datetime import datetime

from pydantic import JsonValue

from agents.protocol.attempt import Sample
from agents.protocol.config import Metric
from agents.system.frozen import Frozen
from agents.system.secrecy import SECRET, Secrets
from orchestrator.decide.ledger import Cell, sheets_of
from orchestrator.evidence.contest import evidence_of, loops_of
from orchestrator.exchange.spreadsheets import write_csv
from orchestrator.results.redaction import redacted
from orchestrator.store import attempts, contests, experiments, history
from orchestrator.store.database import Transaction


class Place(Frozen):
    """What the samples of one measurement share."""

    experiment: str
    config: str
    fingerprint: str | None
    device: str
    model: str | None
    workload: str
    depth: int
    lane: str | None
    metric: Metric
    round: int
    phase: str
    attempt: str
    attempt_started_at: datetime
    outcome: str
    counts: bool
    why_not: str | None


class PlacedSamples(Frozen):
    place: Place
    samples: tuple[Sample, ...]
    dropped: tuple[int, ...]
    """The positions of those that a looping prompt takes out of a measurement that counts."""


COLUMNS = (*Place.model_fields, "position", *Sample.model_fields)
_LOOPED = "dropped: its prompt, or one that it depends on, looped under some config."


def raw_samples(tx: Transaction, experiment: str | None) -> list[PlacedSamples]:
    own = contests.of_experiment(tx, experiments.find(tx, experiment).id)
    return [placed for contest in own for placed in _of_contest(tx, history.load(tx, contest.id))]


def as_jsonl(measurements: Sequence[PlacedSamples]) -> str:
    return "".join(json.dumps(row) + "\n" for row in _rows(measurements))


def as_csv(measurements: Sequence[PlacedSamples]) -> str:
    text = io.StringIO(newline="")
    rows = (
        [json.dumps(cell) if isinstance(cell, list | dict) else cell for cell in row.values()]
        for row in _rows(measurements)
    )
    write_csv(text, COLUMNS, rows)
    return text.getvalue()


def _rows(measurements: Sequence[PlacedSamples]) -> Iterator[dict[str, JsonValue]]:
    for measurement in measurements:
        place = measurement.place.model_dump(mode="json")
        for position, sample in enumerate(measurement.samples):
            row = place | {"position": position} | sample.model_dump(mode="json")
            is_dropped = position in measurement.dropped
            yield row | ({"counts": False, "why_not": _LOOPED} if is_dropped else {})


def _of_contest(tx: Transaction, contest: history.History) -> Iterator[PlacedSamples]:
    sheets, loops = sheets_of(evidence_of(contest)), loops_of(contest)
    for run in contest.runs:
        if run.attempt is None:
            continue
        for measurement in attempts.measurements_in_full(tx, run.id):
            point = contest.experiment.plan.point(measurement.point)
            lane = contest.entries[run.config.id].get(point.name)
            cell = sheets.get(lane or "", {}).get(run.config.name, {}).get(run.round.number)
            own = loops.get(point.name)
            kept = set(map(id, own.kept(measurement.samples) if own else measurement.samples))
            why_not = _why_not(run, point.name, cell, is_void=not kept)
            if run.round.phase == "screen":
                why_not = "A search screened with it, which proves nothing."
            if contest.contest.heat == "too_hot":
                why_not = why_not or "The experiment began again, heat-soaked."
            place = Place(
                experiment=contest.experiment.id,
                config=run.config.name,
                # It would confirm a guess at a secret.
                fingerprint=SECRET if Secrets(run.config.config) else run.config.fingerprint,
                device=contest.contest.device.model,
                model=run.config.model_label,
                workload=point.name,
                depth=point.depth,
                lane=lane,
                metric=point.metric,
                round=run.round.number,
                phase=run.round.phase,
                attempt=run.id,
                attempt_started_at=run.attempt.started_at,
                outcome=run.attempt.outcome,
                counts=why_not is None,
                # A reason may quote the server's log.
                why_not=why_not and redacted(why_not, run.config.config),
            )
            dropped = (at for at, s in enumerate(measurement.samples) if id(s) not in kept)
            yield PlacedSamples(
                place=place, samples=measurement.samples, dropped=() if why_not else tuple(dropped)
            )


def _why_not(run: history.Run, point: str, cell: Cell | None, *, is_void: bool) -> str | None:
    if cell and cell.counted and cell.counted.attempt.id == run.id:
        return None
    if ruling := run.ruled_out_at(point):
        return f"{ruling.kind}: {ruling.reason}"
    if run.attempt and run.attempt.outcome != "ok":
        return f"{run.attempt.outcome}: {run.attempt.reason}"
    if cell is None:
        return "Its round did not measure this lane."
    if cell.invalid:
        return f"invalid: {cell.invalid}"
    return _LOOPED if is_void else "Another attempt of its trial counts."
