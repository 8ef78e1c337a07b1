"""Puts what agents deliver into the store. Agents themselves never hold its address."""

from agents.builds.identity import source_identity
from agents.contract import Attempt, Config, Preparation, Prepared
from agents.models.request import ModelFile, ModelRequest
from agents.workloads.suites import load_suite
from orchestrator.decide.identity import fingerprint_of, lane_of
from orchestrator.store import attempts, contests, experiments, rounds
from orchestrator.store.database import Transaction
from orchestrator.store.tables import AssignmentRow

# A trial that takes its agent down this often is the cause, not the victim.
_MOST_AGENT_DEATHS = 3


def record_attempt(tx: Transaction, attempt: Attempt, assignment: AssignmentRow) -> bool:
    """False if the store had it already."""
    if not attempts.add(tx, attempt):
        return False
    cut_off = attempt.cause in ("stopped", "hidden_config") or (
        attempt.cause == "agent_died"
        and attempts.agent_deaths(tx, assignment.trial_id) < _MOST_AGENT_DEATHS
    )
    if cut_off:
        attempts.rule(tx, attempt.id, "lost", attempt.reason or "")
        rounds.assign(
            tx,
            assignment.trial_id,
            assignment.position,
            assignment.rerun_of,
            assignment.rerun_reason,
        )
    return True


def record_preparation(tx: Transaction, preparation: Preparation) -> None:
    """Only now are the weights' hashes known, and with them the fingerprint and the lanes."""
    row = contests.get_config(tx, preparation.config_id)
    row.prepared, row.refusal = preparation.prepared, preparation.refusal
    prepared = preparation.prepared
    if prepared is None or row.baseline is None:
        return
    row.config = config = _held_to(row.config, prepared)
    row.fingerprint = fingerprint_of(config, prepared, source_identity(config.build))
    contest = contests.get(tx, row.contest_id)
    plan = experiments.get(tx, contest.experiment_id).plan
    planned = next(planned for planned in plan.configs if planned.name == row.name)
    for point in map(plan.point, planned.points):
        suite_version = load_suite(point.suite).version if point.suite else None
        lane = lane_of(config, prepared, point, contest.device, suite_version)
        contests.enter(tx, row.id, point.name, lane)


def _held_to(config: Config, prepared: Prepared) -> Config:
    """From here on, a file with other content is an error and never a silent change."""

    def exact(request: ModelRequest | None, file: ModelFile | None) -> ModelRequest | None:
        if request is None or file is None:
            return None
        revision = (file.revision or request.revision) if request.hf else None
        return request.model_copy(update={"sha256": file.sha256, "revision": revision})

    return config.model_copy(
        update={
            "model": exact(config.model, prepared.model),
            "draft": exact(config.draft, prepared.draft),
            "file_sha256": prepared.file_sha256,
        }
    )
