"""`paddock history`, `diff` and `recheck`."""

import shlex
from collections.abc import Iterator, Sequence
from datetime import datetime

from agents.builds.carrying import Carried
from agents.builds.source_patch import SourcePatch
from agents.protocol.builds import describe
from orchestrator.model import figures
from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import METRICS
from orchestrator.render.tables import Table
from orchestrator.render.terminal.page import Page
from orchestrator.render.terminal.tries import day, gain_of, opponent_of, verdict_of
from orchestrator.results.config_diff import Basis, ConfigDiff, Figure, FigurePair, Side
from orchestrator.results.lane_history import LaneHistory, RecordStep
from orchestrator.results.rechecks import Recheck
from orchestrator.results.tries import DeadEnd

_WHY_DESCRIPTIVE: dict[Basis | None, str] = {
    "different_lanes": "they are in different lanes, so they answer different questions",
    "different_sittings": "they were not measured in the same rounds",
    "single_attempt": "one attempt has no interval",
}
_PATCH_STYLES = {"+": "green", "-": "red", "@": "cyan", "d": "bold"}
_OUTCOMES = {
    "unproven": "holds, but its gain was not shown again",
    "behind": "runs, but did not win its lane back",
    "not_measured": "not measured",
    "stays": "stays, since the newer source did not beat it",
    "not_carried": "can't be carried onto the newer source",
}


def print_history(page: Page, history: LaneHistory) -> None:
    page.line(f"{history.model} · {history.device} · {history.lane_words}", "bold")
    empty = "no record holds it any more" if history.records else "it has never had a record"
    held = f"held by {history.holder}" if history.holder else f"empty: {empty}"
    page.line(f"Lane {history.lane}, {held}.")
    tries = grouped(history.dead_ends or (), lambda end: (end.tried_at, end.experiment))
    events: list[tuple[datetime, RecordStep | Sequence[DeadEnd]]]
    events = [(step.set_at, step) for step in history.records]
    events += [(at, ends) for (at, _), ends in tries.items()]
    notes = {step.experiment for step in history.records}
    for _, event in sorted(events, key=lambda event: event[0]):
        if isinstance(event, RecordStep):
            _print_record(page, event)
        else:
            _print_dead_ends(page, event, with_note=event[0].experiment not in notes)
    if len(history.records) > 1 or history.dead_ends is not None:
        page.line()
    if history.dead_ends == ():
        page.line("No other config has been judged in this lane.")
    if len(history.records) > 1:
        page.line("Each gain is from paired rounds. Figures of different days only describe.")


def _print_record(page: Page, step: RecordStep) -> None:
    figure = figures.with_interval(step.value, step.low, step.high)
    page.heading(f"{day(step.set_at)}  {step.record_id}  {step.config}  ({step.state})")
    page.line(f"{figure} {METRICS[step.metric].unit} in {step.experiment_name} ({step.experiment})")
    if step.note:
        page.line(f"Note: {step.note}")
    page.sentences(_story(step))


def _print_dead_ends(page: Page, ends: Sequence[DeadEnd], *, with_note: bool) -> None:
    """Those of one experiment."""
    first, count = ends[0], figures.counted(len(ends), "dead end")
    page.heading(f"{day(first.tried_at)}  {count} in {first.experiment_name} ({first.experiment})")
    if first.note and with_note:
        page.line(f"Note: {first.note}")
    rows = [
        (
            end.config + f" (tried {end.times} times)" * (end.times > 1),
            opponent_of(end),
            # Two sources' addresses and hashes would fill the table, and say little.
            "\n".join(c.name if c.name == "source" else c.words for c in end.changes),
            gain_of(end),
            verdict_of(end),
        )
        for end in ends
    ]
    headers = ["config", "against", "changed", "gain", "verdict"]
    page.table(Table.of(headers, rows, right=(3,), folds=(0, 1, 2)))
    if patched := next((e for e in ends if any(c.part == "source" for c in e.changes)), None):
        both = (f"{patched.experiment}:{name}" for name in (patched.opponent, patched.config))
        page.verbatim(f"`paddock diff {shlex.join(both)}` shows how they differ.")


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
        yield f"Stale since {day(step.stale_at)}, so it left the lane. {step.stale_reason}"
        yield f"If it can run again, `paddock recheck {step.record_id}` lets it compete."
    elif step.stale_at:
        yield f"It was stale on {day(step.stale_at)}, and so left the lane."
    if step.retracted_at:
        yield f"Retracted on {day(step.retracted_at)}: {step.retraction}"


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
    if diff.patch:
        _print_patch(page, diff.patch)


def _print_patch(page: Page, patch: SourcePatch) -> None:
    if patch.files_changed is None:
        page.heading("No patch can be shown.")
        page.line(patch.unavailable or "")
        return
    if not patch.files_changed:
        page.heading("The two sources hold the same files.")
        return
    page.heading(f"From A to B, {figures.counted(patch.files_changed, 'file')} changed:")
    for line in patch.text.replace("\r\n", "\n").split("\n")[:-1]:
        page.verbatim(line, _PATCH_STYLES.get(line[:1], ""))
    left_out = [file for file in patch.files if not file.in_text]
    if binary := [file.path for file in left_out if file.is_binary]:
        page.line(f"Binary, and not shown: {figures.listed(binary)}.")
    if long := [file.path for file in left_out if not file.is_binary]:
        page.line(f"Left out, to keep the patch short: {figures.listed(long)}.")
    if more := patch.files_changed - len(patch.files):
        page.line(f"The first {len(patch.files)} files were compared, and {more} more differ.")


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


def _carried(carried: Carried) -> Iterator[str]:
    yield f"The newer source is {describe(carried.onto)}."
    for change in carried.changes:
        yield {
            "applies": f"{change.name} still applies.",
            "contained": f"It already contains {change.name}.",
            "conflicts": f"{change.name} no longer applies: it conflicts in "
            f"{figures.listed(change.files, 3)}.",
        }[change.state]
    if not (carried.shares_history or carried.obstacle):
        yield "Its old source came without history, so only its patches could be carried."


def print_rechecks(page: Page, rechecks: Sequence[Recheck], asked: int) -> None:
    holding = sum(recheck.outcome in ("holds", "unproven") for recheck in rechecks)
    answer = f"Still holding: {holding}"
    if any(recheck.carried for recheck in rechecks):
        won = sum(bool(r.newer and r.newer.verdict == "record") for r in rechecks)
        answer = f"The newer source takes {won}"
    page.line(f"{answer} of {figures.counted(asked, 'record')}.", "bold")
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
        if recheck.carried:
            said[:0] = _carried(recheck.carried)
        if record.changed_since:
            said.append(f"Since it was set: {'; '.join(record.changed_since)}.")
        if recheck.experiment:
            said.append(f"`paddock show {recheck.experiment}` has the details.")
        page.sentences(said)
