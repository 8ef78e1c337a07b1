"""What the scheduler has done since a moment, worded for someone who is away."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from agents.protocol.builds import GitSource
from agents.system.short_hash import short_hash
from orchestrator.model import figures
from orchestrator.model.metrics import METRICS
from orchestrator.results.experiment import experiment_report
from orchestrator.results.leaderboard import labels_of_lanes
from orchestrator.results.redaction import redacted
from orchestrator.spec.host_file import Event
from orchestrator.store import experiments, records, watches
from orchestrator.store.database import Transaction
from orchestrator.store.held_secrets import held_secrets
from orchestrator.store.tables import ExperimentRow
from orchestrator.store.watch_tables import WatchRow, WatchStepRow

# One study can fill dozens of lanes.
_MOST_RECORDS = 3
# Chat services refuse a message of over 2000 characters, or cut off its command.
_LONGEST_TEXT = 1500
_MENTION = re.compile(r"(?<!\w)@(?=[\w&!])")
_BAD_NEWS: frozenset[Event] = frozenset({"regression", "finished"})


@dataclass(frozen=True)
class Notice:
    events: frozenset[Event]
    """An address that asks for any of them gets it."""
    title: str
    """It holds none of the user's words, since not every service escapes a title."""
    body: str
    is_bad_news: bool = False


def notices_since(
    tx: Transaction, moment: datetime, wanted: Collection[Event]
) -> tuple[list[Notice], datetime]:
    """And the moment to ask from next. One scheduler writes these facts, so they come in order."""
    held, ended = records.set_since(tx, moment), experiments.ended_since(tx, moment)
    notices: list[Notice] = []
    if "record" in wanted:
        for experiment_id in dict.fromkeys(h.experiment_id for h in held):
            notices.append(_of_records(tx, [h for h in held if h.experiment_id == experiment_id]))
    for experiment in ended:
        notices += _of_end(tx, experiment, wanted)
    for step in (closed := watches.closed_since(tx, moment)):
        notices += _of_step(tx, step)
    times = [h.record.set_at for h in held] + [e.finished_at for e in ended if e.finished_at]
    return notices, max([*times, *(step.at for step in closed)], default=moment)


def _of_records(tx: Transaction, held: Sequence[records.Holding]) -> Notice:
    labels, lines = labels_of_lanes(held), []
    watch_id = experiments.get(tx, held[0].experiment_id).plan.watch
    if watch := tx.get(WatchRow, watch_id) if watch_id else None:
        sources = (holding.config.config.build.source for holding in held)
        commits = dict.fromkeys(short_hash(s.commit) for s in sources if isinstance(s, GitSource))
        lines.append(f"The watch {watch.name} measured commit {' and '.join(commits)}.")
    for holding in held[:_MOST_RECORDS]:
        lane, decision = holding.lane.fields, holding.decision
        speed = f"{figures.number(decision.value)} {METRICS[lane.metric].unit}"
        beat = "the first in its lane"
        if opponent := records.opponent_of(tx, holding):
            beat = f"{figures.gain(decision.gain)} over {opponent.name}"
        place = f"{holding.config.model_label} on {lane.card} ({labels[holding.lane.id]})"
        lines.append(f"{holding.config.name} runs {place} at {speed}, {beat}.")
    if others := len(held[_MOST_RECORDS:]):
        lines.append(f"It set records in {figures.counted(others, 'more lane')}.")
    title = "New record" if len(held) == 1 else f"{len(held)} new records"
    return Notice(frozenset({"record"}), title, _body(tx, lines, held[0].experiment_id))


def _of_end(
    tx: Transaction, experiment: ExperimentRow, wanted: Collection[Event]
) -> Iterator[Notice]:
    plan = experiment.plan
    if plan.watch or not (plan.bisect or "finished" in wanted):
        return
    report = experiment_report(tx, experiment, public=True)
    failed = report.state == "failed"
    text = f"{report.name}: {report.error if failed else report.conclusion}"
    body = _body(tx, [text], report.id)
    changes = (change for found in report.bisects if found.outcome for change in found.changes)
    if any(change.kind == "output" or (change.gain or 0) < 0 for change in changes):
        yield Notice(_BAD_NEWS, "Regression", body, is_bad_news=True)
    elif failed:
        yield Notice(frozenset({"finished"}), "Experiment failed", body, is_bad_news=True)
    else:
        yield Notice(frozenset({"finished"}), "Experiment finished", body)


def _of_step(tx: Transaction, step: WatchStepRow) -> Iterator[Notice]:
    """Only the watch's course knows what is news. A suspicion that it dismisses is not."""
    watch, found = tx.get_one(WatchRow, step.watch_id), step.finding
    if not (found and step.experiment_id and (found.head_failure or step.purpose == "bisection")):
        return
    course = watches.course_of(watch, watches.steps_by_card(tx, watch.id)[step.card])
    is_alarm = any(alarm.raised_by == step.number for alarm in course.alarms)
    experiment = experiments.get(tx, step.experiment_id)
    if not (is_alarm or step.number in course.troubles) or experiment.state == "cancelled":
        return
    report = experiment_report(tx, experiment, public=True)
    title = "Regression" if is_alarm else "Bisection without an answer"
    text = f"{report.name}: {report.error or report.conclusion}"
    if found.head_failure:
        title, why = "A watched commit does not run", found.head_failure.strip().partition("\n")[0]
        text = f"{watch.name}: {short_hash(step.head)} ({step.title}) fails on {step.card}. {why}"
    yield Notice(_BAD_NEWS, title, _body(tx, [text], report.id), is_bad_news=True)


def _body(tx: Transaction, lines: Sequence[str], experiment_id: str) -> str:
    """It leaves the machine, so it is fit to publish. No name or title in it calls up a channel."""
    secrets = held_secrets(tx)
    printable = ("".join(c if c.isprintable() else " " for c in secrets.hide(x)) for x in lines)
    text = _MENTION.sub("@\N{WORD JOINER}", redacted("\n".join(printable)))
    text = text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
    return f"{text}\npaddock show {experiment_id}"
