"""All that the writers need to know about a record, read at one moment."""

from agents.protocol.attempt import Sample
from agents.protocol.config import Point, Prepared
from agents.protocol.devices import Device
from agents.system.frozen import Frozen
from orchestrator.evidence.contest import loops_of
from orchestrator.model.figures import number
from orchestrator.model.metrics import METRICS
from orchestrator.results.leaderboard import RecordReport, record_report
from orchestrator.results.lookup import find_record
from orchestrator.results.today import Today
from orchestrator.store import attempts, experiments, history, records
from orchestrator.store.database import Transaction
from orchestrator.store.records import Holding

_OUTPUT = {"unchecked": ", output not checked", "failed": ", with WRONG OUTPUT"}


class ServingFacts(Frozen):
    """What a record's command is made from. No history is read for it."""

    record: RecordReport
    point: Point
    device: Device
    prepared: Prepared
    command: tuple[str, ...]
    """Of the last process that measured its figure: llama-server, or llama-bench."""
    like_bench: tuple[str, ...] | None = None
    """A server's with llama-bench's settings. Earlier releases did not store it."""
    env: dict[str, str]
    context_tokens: int | None
    """Per slot, if that server reported it."""
    parts_now: Prepared | None = None
    """If the measured binaries or models are now elsewhere."""


class Tuned(Frozen):
    """How the user of a search serves."""

    experiment_id: str
    serve_with: tuple[str, ...]
    add_again: tuple[str, ...]


class RecordFacts(ServingFacts):
    trials: tuple[tuple[Sample, ...], ...]
    """Those that its figure was made from, without the prompts that looped."""
    peak_memory_bytes: int | None
    load_s: float
    """The longest load. Where none was timed, the longest wait for an attempt's first sample."""
    tuned: Tuned | None = None
    """Of the latest search that it won. A start may have been the record long before."""

    @property
    def in_words(self) -> str:
        record = self.record
        state = "" if record.state == "current" else f" ({record.state})"
        return (
            f"Paddock record {record.record_id}{state}: {record.config}, {record.model} on "
            f"{record.device}, {number(record.value)} {METRICS[record.metric].unit} "
            f"at {record.workload}"
            + (", sustained" if record.lane_fields.sustained else "")
            + (f", with {record.host_cpu}" if record.host_cpu else "")
            + _OUTPUT.get(record.output, "")
            + (f". Since then: {record.since_in_words}" if record.since_in_words else "")
        )


def serving_facts(tx: Transaction, holding: Holding, today: Today) -> ServingFacts:
    last = holding.decision.figure_attempts[-1]
    setting, start = attempts.setting_of(tx, last), attempts.server_start(tx, last, holding.point)
    command = setting.command_of(start)
    assert holding.config.prepared  # A config that was measured was prepared.
    return ServingFacts(
        record=record_report(holding, today),
        parts_now=today.survey(holding).parts,
        point=experiments.get(tx, holding.experiment_id).plan.point(holding.point),
        device=holding.record.device,
        prepared=holding.config.prepared,
        command=command,
        like_bench=setting.like_bench.get(holding.point),
        env=setting.env,
        context_tokens=setting.context_tokens if command == setting.command else None,
    )


def record_facts(tx: Transaction, wanted: str) -> RecordFacts:
    holding = find_record(tx, wanted)
    contest = history.load(tx, holding.config.contest_id)
    runs = [contest.run(attempt_id) for attempt_id in holding.decision.figure_attempts]
    loops = loops_of(contest)[holding.point]
    return RecordFacts(
        **dict(serving_facts(tx, holding, Today(tx))),
        trials=tuple(tuple(loops.kept(run.samples[holding.point])) for run in runs),
        load_s=max(
            run.attempt.setting.load_s
            or min(sample.started_s for samples in run.samples.values() for sample in samples)
            for run in runs
            if run.attempt
        ),
        peak_memory_bytes=max(
            filter(None, (r.memory_at(holding.point) for r in runs)), default=None
        ),
        tuned=_tuned(tx, holding),
    )


def _tuned(tx: Transaction, holding: Holding) -> Tuned | None:
    for won in records.experiments_won_by(tx, holding):
        if search := experiments.get(tx, won).plan.search:
            words, add_again = search.serve_with, search.add_again
            return Tuned(experiment_id=won, serve_with=words, add_again=add_again)
    return None
