"""An experiment's results. These models are the JSON of `paddock show`: add to them, only."""

from collections.abc import Mapping
from datetime import datetime

from agents.protocol.config import FlagValue
from agents.system.frozen import Frozen
from orchestrator.decide.evidence import Evidence
from orchestrator.decide.standings import standings
from orchestrator.decide.steps import UNCHECKED
from orchestrator.evidence.contest import evidence_of
from orchestrator.model import figures
from orchestrator.model.plan import Policy
from orchestrator.model.refusals import left_out_sentences
from orchestrator.results import bisection_words
from orchestrator.results.advice import Advice, advice_of
from orchestrator.results.attempts import AttemptReport, attempt_reports, reruns_of
from orchestrator.results.bisection import Bisection, bisection_of
from orchestrator.results.bisection_bug_report import for_a_maintainer
from orchestrator.results.caveats import blind_guards, caveats_of
from orchestrator.results.footing import side_by_side
from orchestrator.results.measured import Measured
from orchestrator.results.noise import NoiseReport, noise_reports
from orchestrator.results.recommendation import Recommendation, recommendation_of
from orchestrator.results.record_fates import as_they_stand
from orchestrator.results.result import Result, Results, results_of
from orchestrator.results.status import cards_elsewhere, is_paused
from orchestrator.results.studies.conclusion import conclusion_of
from orchestrator.results.studies.findings import Studies, studies_of
from orchestrator.scheduler.fleet import read_fleet
from orchestrator.scheduler.leadership import current_leader
from orchestrator.store import contests, decisions, experiments, history, records
from orchestrator.store.database import Transaction
from orchestrator.store.history import History
from orchestrator.store.tables import ExperimentRow, ExperimentState, now


class ExperimentReport(Frozen):
    id: str
    name: str
    state: ExperimentState
    error: str | None
    submitted_at: datetime
    policy: Policy
    results: tuple[Result, ...]
    attempts: tuple[AttemptReport, ...]
    reruns: tuple[str, ...]
    notes: tuple[str, ...]
    noise: tuple[NoiseReport, ...]
    conclusion: str = ""
    """The answer in a few sentences; empty while nothing is measured."""
    studies: Studies = Studies()
    recommendation: Recommendation | None = None
    """Of a search, on the first model of card that has an answer."""
    recommendations: tuple[Recommendation, ...] = ()
    bisect: Bisection | None = None
    """Of a bisection, on the first model of card that has found a change, or else the first."""
    bisects: tuple[Bisection, ...] = ()
    advice: tuple[Advice, ...] = ()
    """What to do about the conclusion."""
    caveats: tuple[str, ...] = ()
    """What weakens it, the gravest first."""
    paused: bool = False
    """It is `running`, but no scheduler is at it, as after Ctrl-C."""
    note: str | None = None
    """The spec's: what it was meant to test."""

    @property
    def shown_state(self) -> str:
        return "paused" if self.paused else self.state


def experiment_report(
    tx: Transaction, experiment: ExperimentRow, public: bool = False
) -> ExperimentReport:
    cards = []
    attempts: list[AttemptReport] = []
    reruns: list[str] = []
    notes: list[str] = []
    doubts: list[str] = []
    out_of_budget: list[str] = []
    retractions: list[str] = []
    noise: list[NoiseReport] = []
    for contest in contests.of_experiment(tx, experiment.id):
        past = history.load(tx, contest.id)
        attempts += attempt_reports(past)
        if contest.heat == "too_hot":
            continue
        evidence = evidence_of(past)
        if contest.concluded_at:
            outcomes = decisions.in_force(tx, contest)
        else:
            outcomes = standings(evidence, experiment.plan.policy)
        measured = Measured(past, evidence, public)
        own = side_by_side(measured, results_of(measured, outcomes))
        own = as_they_stand(tx, own, contest)
        cards.append((measured, own))
        reruns += dict.fromkeys(sentence for sentence, _ in reruns_of(past))
        retractions += _retractions(tx, past, evidence, own) + _gone_stale(tx, past)
        said = [note for outcome in outcomes for note in outcome.notes]
        said += [f"{name}: {UNCHECKED}" for name in records.unchecked_of(tx, contest.id)]
        said += _left_out(past) + _absent_baselines(past)
        notes += said + _changed_settings(past) + _unchecked(past)
        doubts += said + _changed_settings(past, placements=False)
        unrun = (r.verdict == "reference" and r.value is None for r in own.values())
        if (
            evidence.out_of_budget
            and not evidence.extensions
            and (any(unrun) or any(r.verdict == "undecided" for r in own.values()))
        ):
            out_of_budget.append(device := past.contest.device.model)
            notes.append(f"The `budget` ran out on {device}. A larger one would settle more.")
            doubts.append(notes[-1])
        if experiment.plan.is_calibration:
            noise += noise_reports(past, evidence)
    results = tuple(result for _, own in cards for result in own.values())
    answers = tuple(filter(None, (recommendation_of(*card) for card in cards)))
    bisected = [(measured, found) for measured, _ in cards if (found := bisection_of(measured))]
    if bisected:
        studies = Studies()
        conclusion = bisection_words.conclusion(bisected)
        advice = [each for card in bisected for each in for_a_maintainer(*card)]
    else:
        studies = studies_of(cards)
        conclusion = conclusion_of(
            results, studies, experiment, answers=answers, noise=noise, out_of_budget=out_of_budget
        )
        advice = advice_of(cards, studies, answers)
    bisects = sorted((found for _, found in bisected), key=lambda found: not found.changes)
    paused = is_paused(experiment, current_leader(tx))
    return ExperimentReport(
        id=experiment.id,
        name=experiment.name,
        state=experiment.state,
        error=experiment.error,
        submitted_at=experiment.submitted_at,
        policy=experiment.plan.policy,
        results=results,
        attempts=tuple(attempts),
        reruns=tuple(reruns),
        notes=tuple(dict.fromkeys(notes)),
        noise=tuple(noise),
        conclusion=" ".join(filter(None, [conclusion, *retractions])),
        studies=studies,
        recommendation=answers[0] if answers else None,
        recommendations=answers,
        bisect=bisects[0] if bisects else None,
        bisects=tuple(bisects),
        advice=(
            *advice,
            *([_going_on(tx, experiment)] if paused else []),
        ),
        caveats=tuple(caveats_of(cards, studies, doubts, out_of_budget)),
        paused=paused,
        note=experiment.plan.note,
    )


def _going_on(tx: Transaction, experiment: ExperimentRow) -> Advice:
    if obstacle := cards_elsewhere(tx, experiment, read_fleet(tx, present=())):
        return Advice(text=f"Nothing is running it, and {obstacle}.")
    return Advice(
        text="Nothing is running it. Go on with:", command=f"paddock resume {experiment.id}"
    )


def _left_out(past: History) -> list[str]:
    running = (row for row in past.configs if not row.refusal)
    return left_out_sentences({row.name: row.prepared.left_out for row in running if row.prepared})


def _absent_baselines(past: History) -> list[str]:
    present = {c.name for c in past.configs if past.entries[c.id] or not c.refusal}
    return [
        f"The baseline {config.baseline} does not run on {past.contest.device.model}, so the first "
        "config of each empty lane stands in for it."
        for config in past.configs
        if config.role != "probe" and config.name in present
        if config.baseline and config.baseline not in present
    ]


def _retractions(tx: Transaction, past: History, evidence: Evidence, results: Results) -> list[str]:
    """Of its configs' records that failed their first output check, and that no result names."""
    told = {result.record_id for result in results.values()}
    own = {contender.fingerprint for contender in evidence.contenders}
    return [
        f"Record {held.record.id} ({held.config.name}) is retracted. {held.record.retraction}"
        for held in records.in_state(tx, past.lanes, "retracted")
        if held.config.fingerprint in own
        and held.record.id not in told
        and held.record.output
        and held.record.output.state == "failed"
    ]


def _gone_stale(tx: Transaction, past: History) -> list[str]:
    """The holders that it found unable to run."""
    own = {row.fingerprint for row in past.configs}
    began, ended = past.experiment.submitted_at, past.contest.concluded_at or now()
    return [
        f"Record {held.record.id} ({held.config.name}) is stale, and has left its lane. Once it "
        f"can run again, `paddock recheck {held.record.id}` lets it compete."
        for held in records.in_state(tx, past.lanes, "stale")
        if held.config.fingerprint in own and began <= (held.record.stale_at or began) <= ended
    ]


def _changed_settings(past: History, *, placements: bool = True) -> list[str]:
    first = {run.config.name: run.attempt for run in reversed(past.runs) if run.samples}
    configs: dict[str, list[str]] = {}
    for row in (row for row in past.configs if row.role != "probe"):
        notes = attempt.setting.notes if (attempt := first.get(row.name)) else ()
        if placements and row.prepared and row.prepared.placement:
            notes += (_placed(row.prepared.placement, past.contest.device.model),)
        for note in notes:
            configs.setdefault(note, []).append(row.name)
    return [f"In {figures.listed(names)}, {note}." for note, names in configs.items()]


def _placed(placement: Mapping[str, FlagValue], card: str) -> str:
    """There is a rule for each layer, so the rules are left to `paddock logs`."""
    parts = [f"{name} {value}" for name, value in placement.items() if name != "override-tensor"]
    if moved := str(placement.get("override-tensor")).count("=CPU"):
        parts.append(f"override-tensor, which keeps parts of {moved} of the layers in RAM")
    return f"the placement was chosen to fit {card}: {figures.listed(parts)}"


def _unchecked(past: History) -> list[str]:
    listed = "; ".join(f"{guard} ({why})" for guard, why in blind_guards(past))
    return [f"Not checked on {past.contest.device.model}: {listed}."] if listed else []


def get_experiment(tx: Transaction, wanted: str | None) -> ExperimentReport:
    return experiment_report(tx, experiments.find(tx, wanted))
