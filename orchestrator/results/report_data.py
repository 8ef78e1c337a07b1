"""An experiment's results, with all that is needed to say what they were measured on."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from agents.protocol.config import Config, Point, Prepared
from agents.protocol.devices import Device
from agents.system.frozen import Frozen
from agents.system.short_hash import short_hash
from orchestrator.results.attempts import reruns_of
from orchestrator.results.commands import without_inherited_path
from orchestrator.results.experiment import ExperimentReport, experiment_report
from orchestrator.results.today import Today
from orchestrator.store import contests, experiments, history, records
from orchestrator.store.database import Transaction
from orchestrator.store.history import History

# As llama-server begins its log, in older and newer releases; and as llama-bench gives it.
_SAYS_ITS_VERSION = (
    re.compile(r"\bbuild:? (?P<number>\d+) \((?P<commit>[0-9a-f]{7,40}|unknown)\)"),
    re.compile(r"\bbuild_info: b(?P<number>\d+)-(?P<commit>[0-9a-f]{7,40})"),
    re.compile(r'"build_commit": "(?P<commit>[0-9a-f]{7,40})",\s*"build_number": (?P<number>\d+)'),
)


class Setup(Frozen):
    """One config on one model of card."""

    name: str
    family: str
    """Its key under `configs`."""
    device: str
    config: Config
    prepared: Prepared | None
    commands: tuple[tuple[str, ...], ...]
    """Of its last good attempt, else of its last. Empty if no server was started."""
    env: dict[str, str]
    is_holder: bool
    """It was brought in from another experiment, to defend its record."""
    baseline: str | None
    points: tuple[str, ...]
    says_it_is: str | None
    """Its version as the binary logged it, such as "b6191 (f44f79317)"."""


class Terms(Frozen):
    """What a spec says beside its configs and its policy."""

    points: tuple[Point, ...]
    canary_repeats: int
    wide_gap_nats: float | None


class ReportData(Frozen):
    report: ExperimentReport
    finished_at: datetime | None
    paddock_version: str
    spec_path: str
    spec_text: str
    devices: tuple[Device, ...]
    """As the attempts saw them: a card whose driver changed on the way is here twice."""
    setups: tuple[Setup, ...]
    explained: frozenset[str]
    """The attempts of which the report's `reruns` say why they do not count."""
    terms: Terms | None
    """Only where its spec is not enough to run it elsewhere."""


def report_data(tx: Transaction, wanted: str | None) -> ReportData:
    experiment = experiments.find(tx, wanted)
    pasts = [history.load(tx, contest.id) for contest in contests.of_experiment(tx, experiment.id)]
    pasts = [past for past in pasts if past.contest.heat != "too_hot"]
    report = experiment_report(tx, experiment, public=True)
    return ReportData(
        report=report.model_copy(update={"notes": (*report.notes, *_overtaken(tx, report))}),
        finished_at=experiment.finished_at,
        paddock_version=experiment.paddock_version,
        spec_path=experiment.spec_path,
        spec_text=experiment.spec_text,
        devices=tuple(dict.fromkeys(device for past in pasts for device in _devices(past))),
        setups=tuple(setup for past in pasts for setup in _setups(past)),
        explained=frozenset(i for past in pasts for _, ids in reruns_of(past) for i in ids),
        terms=Terms(**{name: getattr(experiment.plan, name) for name in Terms.model_fields})
        if _needs_this_store(pasts)
        else None,
    )


def _needs_this_store(pasts: Sequence[History]) -> bool:
    """For a record that it started from or met, or to tell two patches of one name apart."""
    rows = [row for past in pasts for row in past.configs]
    patches = {(patch.name, patch.text) for row in rows for patch in row.config.build.patches}
    is_ambiguous = len(dict(patches)) < len(patches)
    return is_ambiguous or any(row.origin.record or row.role == "holder" for row in rows)


def _overtaken(tx: Transaction, report: ExperimentReport) -> Iterator[str]:
    """Its commands are those of its day, and may start something else by now."""
    today = Today(tx)
    for record_id in dict.fromkeys(filter(None, (result.record_id for result in report.results))):
        if changes := today.changes(records.find(tx, record_id)):
            yield f"Since record {record_id} was set: {'; '.join(changes)}."


def _devices(past: History) -> list[Device]:
    used = [device for run in past.runs if run.attempt for device in run.attempt.setting.devices]
    return used or [past.contest.device]


def _setups(past: History) -> list[Setup]:
    setups = []
    for config in (row for row in past.configs if row.role != "probe"):
        own = [
            run.attempt
            for run in past.runs
            if run.config is config and run.attempt and not run.round.tasks
        ]
        own.sort(key=lambda attempt: attempt.outcome == "ok")
        last = next((a.setting for a in reversed(own) if a.setting.command), None)
        setups.append(
            Setup(
                name=config.name,
                family=config.origin.family or config.name,
                device=past.contest.device.model,
                config=config.config,
                prepared=config.prepared,
                commands=distinct_commands(last.command, last.commands) if last else (),
                env=without_inherited_path(last.env, config.config) if last else {},
                is_holder=config.role == "holder",
                baseline=config.baseline,
                points=config.points or tuple(past.entries[config.id]),
                says_it_is=logged_version(own[-1].log) if own else None,
            )
        )
    return setups


def logged_version(log: str) -> str | None:
    if not (said := next(filter(None, (x.search(log) for x in _SAYS_ITS_VERSION)), None)):
        return None
    # The number counts commits, so it is 0 without git, and 1 in a shallow clone.
    number = f"b{said['number']}" if int(said["number"]) > 1 else None
    commit = None if said["commit"] == "unknown" else short_hash(said["commit"])
    return f"{number} ({commit})" if number and commit else number or commit


def distinct_commands(
    usual: tuple[str, ...], every: Sequence[tuple[str, ...]]
) -> tuple[tuple[str, ...], ...]:
    """Of one attempt. Older attempts hold only the usual one."""
    return tuple(dict.fromkeys(filter(None, (usual, *every))))
