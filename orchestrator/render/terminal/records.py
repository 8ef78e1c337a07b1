"""`paddock history`, `diff` and `recheck`."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from orchestrator.model import figures
from orchestrator.model.metrics import METRICS
from orchestrator.render.tables import Table
from orchestrator.render.terminal.page import Page
from orchestrator.results.config_diff import Basis, ConfigDiff, Figure, FigurePair, Side
from orchestrator.results.lane_history import LaneHistory, RecordStep
from orchestrator.results.rechecks import Recheck

_WHY_DESCRIPTIVE: dict[Basis | None, str] = {
    "different_lanes": "they are in different lanes, so they answer different questions",
    "different_sittings": "they were not measured in the same rounds",
    "single_attempt": "one attempt has no interval",
}
_OUTCOMES = {
    "unproven": "holds, but its gain was not shown again",
    "behind": "runs, but did not win its lane back",
    "not_measured": "not measured",
}


def print_history(page: Page, history: LaneHistory) -> None:
    page.line(f"{history.model} · {history.device} · {history.lane_words}", "bold")
    held = f"held by {history.holder}" if history.holder else "empty: no record holds it any more"
    page.line(f"Lane {history.lane}, {held}.")
    for step in history.records:
        figure = figures.with_interval(step.value, step.low, step.high)
        page.heading(f"{_day(step.set_at)}  {step.record_id}  {step.config}  ({step.state})")
        page.line(
            f"{figure} {METRICS[step.metric].unit} in {step.experiment_name} ({step.experiment})"
        )
        page.sentences(_story(step))
    if len(history.records) > 1:
        page.line()
        page.line("Each gain was proved in paired rounds. Figures of different days only describe.")


def _story(step: RecordStep) -> Iterator[str]:
    if step.gain is None:
        yield "Took the empty lane as its baseline."
    else:
        beaten = (step.opponent or "").removeprefix("record:")
        held = f" ({step.supersedes})" if step.supersedes else ", its baseline,"
        yield f"Beat {beaten}{held} by {_gain(step.gain, step.gain_low, step.gain_high)}."
    yield from (change.words for change in step.changes)
    if found := step.quality:
        yield f"Its output has a KL of {found.kl:.4f} from that of {found.reference}."
    yield from step.caveats
    if step.card_changes:
        yield f"The card had changed too: {'; '.join(step.card_changes)}."
    if step.state == "current" and step.since_in_words:
        yield f"Since then: {step.since_in_words}."
    if step.stale_at and step.state == "stale":
        yield f"Stale since {_day(step.stale_at)}, so it left the lane. {step.stale_reason}"
        yield f"If it can run again, `paddock recheck {step.record_id}` lets it compete."
    elif step.stale_at:
        yield f"It was stale on {_day(step.stale_at)}, and so left the lane."
    if step.retracted_at:
        yield f"Retracted on {_day(step.retracted_at)}: {step.retraction}"


def print_diff(page: Page, diff: ConfigDiff) -> None:
    page.line(f"A  {_side(diff.a)}", "bold")
    page.line(f"B  {_side(diff.b)}", "bold")
    page.line()
    if diff.differences:
        rows = [(d.name, d.before or "unset", d.after or "unset") for d in diff.differences]
        page.table(Table.of(["setting", "A", "B"], rows, folds=(0, 1, 2)))
    else:
        page.line("The same source, build, models, flags and environment.")
    if diff.figures:
        page.line()
        rows_of_figures = [_row(pair) for pair in diff.figures]
        page.table(Table.of(["workload", "A", "B", "B over A"], rows_of_figures, right=(1, 2, 3)))
    page.sentences([*dict.fromkeys(_remarks(diff)), *diff.notes])


def _side(side: Side) -> str:
    named = side.record_id and f"record {side.record_id}"
    named = named or (side.attempt_id and f"attempt {side.attempt_id}")
    return " · ".join(filter(None, (side.config, named, side.experiment, side.device)))


def _row(pair: FigurePair) -> tuple[str, ...]:
    shown = [figure for figure in (pair.a, pair.b) if figure]
    workload = " → ".join(dict.fromkeys(figure.workload for figure in shown))
    if pair.basis == "paired" and pair.paired:
        gain = _gain(pair.paired.gain, pair.paired.gain_low, pair.paired.gain_high)
    else:
        gain = figures.gain(pair.gain) + (", descriptive" if pair.basis else "")
    return workload, _figure(pair.a), _figure(pair.b), gain


def _figure(figure: Figure | None) -> str:
    if figure is None or figure.value is None:
        return figures.UNKNOWN
    return f"{figures.number(figure.value)} {METRICS[figure.metric].unit}"


def _remarks(diff: ConfigDiff) -> Iterator[str]:
    for pair in diff.figures:
        if pair.basis == "paired":
            yield "A gain with a 95% interval is from paired rounds. `paddock show` has verdicts."
        elif pair.basis:
            yield f"Descriptive, and no evidence of a gain: {_WHY_DESCRIPTIVE[pair.basis]}."
        if pair.b and pair.basis != "paired" and (paired := pair.paired):
            yield (
                f"They did run side by side in {paired.experiment}, where B's gain at "
                f"{pair.b.workload} was {_gain(paired.gain, paired.gain_low, paired.gain_high)}."
            )


def _gain(gain: float, low: float | None, high: float | None) -> str:
    bounds = "" if low is None else f" ({figures.gain(low)} to {figures.gain(high)})"
    return figures.gain(gain) + bounds


def _day(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d}"


def print_rechecks(page: Page, rechecks: Sequence[Recheck], asked: int) -> None:
    holding = sum(recheck.outcome in ("holds", "unproven") for recheck in rechecks)
    page.line(f"Still holding: {holding} of {figures.counted(asked, 'record')}.", "bold")
    if len(rechecks) < asked:
        page.line(f"The recheck stopped before {asked - len(rechecks)} of them.")
    for recheck in rechecks:
        record, outcome = recheck.record, _OUTCOMES.get(recheck.outcome, recheck.outcome)
        page.heading(f"{record.record_id}  {record.config}: {outcome}")
        page.line(f"{record.model} · {record.device} · {record.lane_words}")
        said = [recheck.reason]
        if recheck.value is not None:
            then = figures.with_interval(record.value, record.low, record.high)
            now = figures.with_interval(recheck.value, recheck.low, recheck.high)
            said.insert(0, f"Today {now} {METRICS[record.metric].unit}; when it was set, {then}.")
        if record.changed_since:
            said.append(f"Since it was set: {'; '.join(record.changed_since)}.")
        if recheck.experiment:
            said.append(f"`paddock show {recheck.experiment}` has the details.")
        page.sentences(said)
