"""Puts what agents deliver into the store. Agents themselves never hold its address."""

from dataclasses import dataclass, field
from datetime import timedelta

from agents.protocol.attempt import Attempt
from agents.protocol.builds import BinSource, source_identity
from agents.protocol.config import Config, Prepared
from agents.protocol.models import ModelFile, ModelRequest
from agents.protocol.orders import JobNews, News, Preparation
from agents.protocol.tensor_placement import with_placement
from agents.workloads.suites import load_suite
from orchestrator.decide.validity import why_invalid
from orchestrator.model.lanes import fingerprint_of, lane_of
from orchestrator.model.reasons import CARD_CAUSES
from orchestrator.scheduler import failure_policy
from orchestrator.scheduler.fleet import LONGEST_PAUSE_S
from orchestrator.scheduler.trials import with_values
from orchestrator.store import attempts, contests, experiments, jobs, records
from orchestrator.store.cluster_tables import JobEnd, JobRow, TurnRow
from orchestrator.store.database import Transaction
from orchestrator.store.tables import ConfigRow, now

# Doubled for each fault in a row.
_FIRST_PAUSE_S = 2.0
_DIED_PREPARING = "Its agent was killed while it built and fetched."


@dataclass
class Recorded:
    """What one host's news came to."""

    stored: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    fresh: list[Attempt] = field(default_factory=list)
    refusals: list[tuple[str, str]] = field(default_factory=list)
    """Each a config's name, and why this host can't run it."""
    left_out: dict[str, dict[str, str]] = field(default_factory=dict)
    """By config and point, why it has no room there."""
    faults: list[str] = field(default_factory=list)
    attempted_in: set[int] = field(default_factory=set)
    """Contests that have a new attempt."""
    changed: set[int] = field(default_factory=set)
    """Those in which a job has ended, or a card's quarantine has asked for trials again."""
    changes_fleet: bool = False
    """A pause may have begun or ended, or a card been quarantined and its trials asked again."""
    wanted_jobs: set[str] = field(default_factory=set)


def record_news(tx: Transaction, host: str, news: News) -> Recorded:
    """Delivered twice, it is stored once."""
    recorded = Recorded()
    suspects = set()
    for attempt in news.attempts:
        slot = attempts.slot_of(tx, attempt.id)
        (recorded.stored if slot else recorded.unknown).append(attempt.id)
        if slot and record_attempt(tx, attempt, slot):
            recorded.fresh.append(attempt)
            recorded.attempted_in.add(slot.config.contest_id)
            if attempt.cause in CARD_CAUSES:
                suspects.add(attempt.setting.devices[0].id)
    reported = {job.id: job for job in news.jobs}
    for job, is_wanted in jobs.live_on(tx, host):
        report = reported.get(job.id)
        if report and report.is_running:
            job.activity = report.activity
            recorded.wanted_jobs |= {job.id} if is_wanted else set()
            continue
        _record_end(tx, job, report, recorded)
        suspects |= {*job.device_ids} if job.ending == "card_failed" else set()
    recorded.changed |= failure_policy.review_cards(tx, sorted(suspects))
    recorded.changes_fleet |= bool(suspects)
    return recorded


def record_attempt(tx: Transaction, attempt: Attempt, slot: attempts.Slot) -> bool:
    """False if the store had it already. One that was given up on is kept, and never counts."""
    if not attempts.add(tx, attempt):
        return False
    if slot.is_lost:
        return True
    assignment = slot.assignment
    if attempt.setting.devices[0].id not in slot.device_ids:
        failure_policy.run_again(tx, assignment, "It ran on a card that its round had left.")
    elif attempt.outcome == "ok":
        _rule_on_validity(tx, attempt, slot)
    elif failure_policy.is_cut_off(tx, attempt, assignment):
        failure_policy.run_again(tx, assignment, attempt.reason or "")
    return True


def _record_end(tx: Transaction, job: JobRow, report: JobNews | None, recorded: Recorded) -> None:
    recorded.changed.add(job.contest_id)
    ending: JobEnd
    if report is None:
        # A compile that takes its host down must not begin again at once, for ever.
        ending, fault = "gone", _DIED_PREPARING if job.round_id is None else None
    else:
        ending = "card_failed" if report.card_failed else "fault" if report.fault else "done"
        fault = report.fault
        recorded.faults += [fault] if fault else []
        for preparation in report.preparations:
            _record_preparation(tx, job.host, preparation, recorded)
    turn = jobs.end(tx, job, ending, fault)
    recorded.changes_fleet |= bool(fault or turn.faults_in_a_row)
    if fault:
        pause_after(turn, fault)
    elif ending == "done":
        turn.faults_in_a_row, turn.fault, turn.retry_at = 0, None, None


def pause_after(turn: TurnRow, fault: str) -> None:
    pause_s = min(_FIRST_PAUSE_S * 2 ** min(turn.faults_in_a_row, 16), LONGEST_PAUSE_S)
    turn.faults_in_a_row += 1
    turn.fault, turn.retry_at = fault, now() + timedelta(seconds=pause_s)


def _record_preparation(
    tx: Transaction, host: str, answer: Preparation, recorded: Recorded
) -> None:
    row = contests.get_config(tx, answer.config_id)
    if not answer.refusal and (clamped := _clamped(tx, row, answer.prepared)):
        answer = answer.model_copy(update={"refusal": clamped})
    if answer.prepared and not answer.refusal and not row.refusal:
        if row.prepared is None:
            settle_config(tx, answer)
            recorded.left_out[row.name] = answer.prepared.left_out
        elif part := _what_differs(row, answer.prepared):
            refusal = f"Its copy of the {part} differs from the one that this config was given."
            answer = answer.model_copy(update={"refusal": refusal})
    jobs.note_preparation(tx, host, answer)
    if answer.refusal:
        recorded.refusals.append((row.name, answer.refusal))


def _clamped(tx: Transaction, row: ConfigRow, prepared: Prepared | None) -> str | None:
    """A config that would run as another is refused, unless it has a record to defend."""
    if not (prepared and prepared.clamped) or row.prepared:
        return None
    config = with_values(_held_to(row.config, prepared))
    own = row.fingerprint or fingerprint_of(config, prepared, source_identity(config.build))
    return None if records.is_a_holder(tx, own) else " ".join(prepared.clamped)


def settle_config(tx: Transaction, answer: Preparation) -> None:
    """Only now are the weights' hashes known, and with them the fingerprint and the lanes."""
    row = contests.get_config(tx, answer.config_id)
    row.prepared, row.refusal, row.is_gone = answer.prepared, answer.refusal, answer.is_gone
    prepared = answer.prepared
    if prepared is None or row.is_brought_in:
        return
    row.config = config = _held_to(row.config, prepared)
    row.fingerprint = fingerprint_of(with_values(config), prepared, source_identity(config.build))
    contest = contests.get(tx, row.contest_id)
    plan = experiments.get(tx, contest.experiment_id).plan
    entered = () if row.role == "probe" else row.points
    for point in (plan.point(name) for name in entered if name not in prepared.left_out):
        suite_version = load_suite(point.suite).version if point.suite else None
        lane = lane_of(config, prepared, point, contest.device, suite_version)
        lane = lane.model_copy(update={"sustained": contest.heat == "sustained"})
        contests.enter(tx, row.id, point.name, plan.origins[point.name], lane)


def _what_differs(row: ConfigRow, theirs: Prepared) -> str | None:
    """Two hosts may prepare a config at once, each from files of its own."""
    ours = row.prepared or theirs
    is_prebuilt = isinstance(row.config.build.source, BinSource)
    differences = {
        "model": ours.model.sha256 != theirs.model.sha256,
        "drafter": (ours.draft and ours.draft.sha256) != (theirs.draft and theirs.draft.sha256),
        "files that its flags name": ours.file_sha256 != theirs.file_sha256,
        "binaries": is_prebuilt and ours.build.binary_sha256 != theirs.build.binary_sha256,
    }
    return next((part for part, differs in differences.items() if differs), None)


def _held_to(config: Config, prepared: Prepared) -> Config:
    """From here on, neither a file's content nor free memory can change it in silence."""

    def exact(request: ModelRequest | None, file: ModelFile | None) -> ModelRequest | None:
        if request is None or file is None:
            return None
        revision = (file.revision or request.revision) if request.hf else None
        return request.model_copy(update={"sha256": file.sha256, "revision": revision})

    source = config.build.source
    if isinstance(source, BinSource):
        source = source.model_copy(update={"sha256": prepared.build.binary_sha256})
    return config.model_copy(
        update={
            "build": config.build.model_copy(update={"source": source}),
            "model": exact(config.model, prepared.model),
            "draft": exact(config.draft, prepared.draft),
            "file_sha256": prepared.file_sha256,
            "flags": with_placement(config.flags, prepared.placement),
        }
    )


def _rule_on_validity(tx: Transaction, attempt: Attempt, slot: attempts.Slot) -> None:
    """For the SQL views, even if the round never ends. Decisions derive validity afresh."""
    assignment, config, plan = slot.assignment, slot.config, slot.plan
    samples = {each.point: each.samples for each in attempt.measurements}
    faults = {
        p: why for p in samples if (why := why_invalid(plan.point(p), config.config, samples))
    }
    stalls = [why for why in faults.values() if why.may_be_a_stall]
    if stalls and failure_policy.may_stall_again(tx, assignment.trial_id):
        failure_policy.run_again(tx, assignment, f"Its host may have stalled: {stalls[0]}.")
    else:
        attempts.rule_invalid(tx, attempt.id, {p: str(why) for p, why in faults.items()})
