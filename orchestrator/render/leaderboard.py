"""The leaderboard as tables, and as Markdown and CSV."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from orchestrator.exchange.spreadsheets import CsvValue, write_csv
from orchestrator.model import figures
from orchestrator.model.metrics import METRICS
from orchestrator.render import cells
from orchestrator.render.blocks import Section, Sentences
from orchestrator.render.cells import Cell
from orchestrator.render.markdown import markdown_table, markdown_text
from orchestrator.render.tables import Row, Table
from orchestrator.results.leaderboard import RecordReport, RunnerUp
from orchestrator.results.record_curves import Entry, entries

_HEADERS = ("workload", "config", "figure (95% interval)", "gain", "record")
_UNPAIRED = "†"
SCALED_RUNNER_UP = (
    "≈ is an estimate, not a measurement: the runner-up ran other rounds than the record, so this "
    "is the record's figure with the paired gains applied. Its experiment has what was measured."
)
UNPAIRED_RUNNER_UP = (
    f"{_UNPAIRED} This runner-up was not paired with the record, so their figures can't be "
    "compared."
)
_CSV_HEADERS = (
    *("record_id", "lane", "device", "model", "workload", "depth", "metric", "config"),
    *("value", "low", "high", "experiment", "supersedes", "standing", "opponent"),
    *("gain", "gain_low", "gain_high", "set_at", "arch", "backend", "quantisation", "lane_words"),
    *("output", "host_cpu", "changed_since"),
)


def sections(records: Sequence[RecordReport]) -> Iterator[Section]:
    """One for each model on each card."""
    for (device, model), group in groupby(records, lambda record: (record.device, record.model)):
        own = list(group)
        # Runners-up belong to one depth, so with them a curve is spread out.
        spread = any(record.runners_up for record in records)
        listed = [Entry((record,)) for record in own] if spread else entries(own)
        shared = [word for word in listed[0].traits if all(word in e.traits for e in listed)]
        rows: list[Row] = []
        for entry in listed:
            lane = ", ".join([entry.workload, *(w for w in entry.traits if w not in shared)])
            rows += _curve(lane, entry) if entry.is_curve else _lane(lane, entry.records[0])
        title = " · ".join(filter(None, (model, device, ", ".join(shared))))
        notes = [*_caveats(listed), *_changes(listed)]
        if own[-1] is records[-1]:
            notes += _footnotes(records) if spread else _about_curves(records)
        yield leaderboard_section(title, _HEADERS, rows, notes)


def leaderboard_section(
    title: str, headers: Sequence[str], rows: Sequence[Row], notes: Sequence[str]
) -> Section:
    listed = Table.of(headers, rows, right=(2, 3), folds=(0, 1))
    return Section(title, (listed, Sentences(tuple(notes))))


def _lane(lane: str, record: RecordReport) -> list[Row]:
    figure = Cell(
        record.value, figures.number(record.value), figures.bounds(record.low, record.high)
    ).followed_by(f" {METRICS[record.metric].unit}")
    own: Row = (lane, record.config, figure, cells.gain(record.gain), record.record_id)
    return [own, *(_runner_up(other, record) for other in record.runners_up)]


def _curve(lane: str, entry: Entry) -> list[Row]:
    """From its first depth to its last."""
    first, last = entry.records[0], entry.records[-1]
    held = [f"{own[0].config} at {_depths(own)}" for own in entry.stretches]
    ends = f"{figures.number(first.value)} → {figures.number(last.value)}"
    gains = [cells.gain(record.gain).text for record in (first, last)]
    return [
        (
            f"{lane}, depth {_depths(entry.records)}",
            "; ".join(held) if len(held) > 1 else first.config,
            Cell(first.value, f"{ends} {METRICS[first.metric].unit}"),
            Cell(first.gain, " → ".join(dict.fromkeys(gains))),
            figures.counted(len(entry.records), "depth"),
        )
    ]


def _depths(records: Sequence[RecordReport]) -> str:
    return " to ".join(dict.fromkeys(str(record.depth) for record in (records[0], records[-1])))


def _about_curves(records: Sequence[RecordReport]) -> Iterator[str]:
    if any(entry.is_curve for entry in entries(records)):
        yield (
            "A depth curve gives its first and last figures. For each depth's record, run "
            "`paddock leaderboard --runners-up`."
        )


def _footnotes(records: Sequence[RecordReport]) -> Iterator[str]:
    others = [other for record in records for other in record.runners_up]
    if others:
        yield "Gains and verdicts are against the lane's holder at the time, else the baseline."
    yield from runner_up_notes(records)


def runner_up_notes(records: Sequence[RecordReport]) -> Iterator[str]:
    others = [other for record in records for other in record.runners_up]
    if any(cells.number(other.figure).is_scaled for other in others):
        yield SCALED_RUNNER_UP
    if any(other.beside_record is None for other in others):
        yield UNPAIRED_RUNNER_UP


def as_markdown(sections: Iterable[Section]) -> str:
    paragraphs = []
    for section in sections:
        paragraphs.append(f"### {markdown_text(section.title)}")
        for block in section.blocks:
            if isinstance(block, Table):
                paragraphs.append(markdown_table(block))
            elif isinstance(block, Sentences):
                paragraphs += map(markdown_text, block.items)
    return "\n\n".join(paragraphs)


def as_csv(records: Sequence[RecordReport], more: Iterable[Mapping[str, CsvValue]] = ()) -> str:
    """`more` are further rows, by the names of the columns."""
    rows: list[dict[str, CsvValue]] = []
    for record in records:
        own: dict[str, CsvValue] = dict(record)
        rows.append(own | {"standing": "record", "changed_since": record.since_in_words})
        for other in record.runners_up:
            row = own | dict(other)
            row.update(standing="runner-up", set_at=other.decided_at)
            row.update(record_id=None, supersedes=None, backend=None, output=None, host_cpu=None)
            row.update(changed_since=None)
            rows.append(row)
    file = io.StringIO()
    write_csv(
        file, _CSV_HEADERS, ([row.get(name) for name in _CSV_HEADERS] for row in [*rows, *more])
    )
    return file.getvalue()


def _runner_up(other: RunnerUp, record: RecordReport) -> Row:
    """It follows its record's, with its verdict in place of an id."""
    place = "runner-up" if other.same_experiment else other.experiment
    place += f" {_UNPAIRED}" * (other.beside_record is None)
    figure = cells.number(other.figure).followed_by(f" {METRICS[record.metric].unit}")
    verdict = "former" if other.verdict == "record" else other.verdict
    return f"↳ {place}", other.config, figure, cells.gain(other.gain), verdict


def _caveats(listed: Sequence[Entry]) -> Iterator[str]:
    for caveat in dict.fromkeys(c for e in listed for record in e.records for c in record.caveats):
        ids = {r.record_id for e in listed for r in e.records if caveat in r.caveats}
        yield f"{_named(listed, ids) or 'Each of these'}: {caveat}"


def _changes(listed: Sequence[Entry]) -> Iterator[str]:
    """One sentence for all the records that a new driver or a rebuild overtook."""
    overtaken: dict[str, set[str]] = {}
    for record in (record for entry in listed for record in entry.records):
        if since := record.since_in_words:
            overtaken.setdefault(since, set()).add(record.record_id)
    for changes, ids in overtaken.items():
        subject = f"{_named(listed, ids) or 'these'} {'was' if len(ids) == 1 else 'were'}"
        yield f"Since {subject} set: {changes}."


def _named(listed: Sequence[Entry], ids: set[str]) -> str:
    """As the table names them, which gives no ids for a curve. Empty for all of several."""
    if len(ids) == sum(len(entry.records) for entry in listed) > 1:
        return ""
    return ", ".join(
        f"{entry.workload} at depth {record.depth}" if entry.is_curve else record.record_id
        for entry in listed
        for record in entry.records
        if record.record_id in ids
    )
