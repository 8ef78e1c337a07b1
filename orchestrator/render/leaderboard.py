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

_HEADERS = ("workload", "config", "figure (95% interval)", "gain", "record")
_OTHER_SITTING = "†"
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
        said = [record.lane_traits for record in own]
        shared = [word for word in said[0] if all(word in words for words in said)]
        rows: list[Row] = []
        for record, words in zip(own, said, strict=True):
            lane = ", ".join([record.workload, *(word for word in words if word not in shared)])
            rows.append((lane, record.config, *_figures(record, record), record.record_id))
            rows += (_runner_up(other, record) for other in record.runners_up)
        title = " · ".join(filter(None, (model, device, ", ".join(shared))))
        notes = [*_caveats(own), *_changes(own)]
        if own[-1] is records[-1]:
            notes += _footnotes(records)
        yield leaderboard_section(title, _HEADERS, rows, notes)


def leaderboard_section(
    title: str, headers: Sequence[str], rows: Sequence[Row], notes: Sequence[str]
) -> Section:
    listed = Table.of(headers, rows, right=(2, 3), folds=(0, 1))
    return Section(title, (listed, Sentences(tuple(notes))))


def _footnotes(records: Sequence[RecordReport]) -> Iterator[str]:
    others = [other for record in records for other in record.runners_up]
    if others:
        yield "Gains and verdicts are against the lane's holder at the time, else the baseline."
    if not all(other.same_experiment for other in others):
        yield f"{_OTHER_SITTING} A runner-up from another experiment: its figure is descriptive."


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


def _figures(shown: RecordReport | RunnerUp, record: RecordReport) -> tuple[Cell, Cell]:
    figure = Cell(shown.value, figures.number(shown.value), figures.bounds(shown.low, shown.high))
    return figure.followed_by(f" {METRICS[record.metric].unit}"), cells.gain(shown.gain)


def _runner_up(other: RunnerUp, record: RecordReport) -> Row:
    """It follows its record's, with its verdict in place of an id."""
    place = "runner-up" if other.same_experiment else f"{other.experiment} {_OTHER_SITTING}"
    verdict = "former" if other.verdict == "record" else other.verdict
    return f"↳ {place}", other.config, *_figures(other, record), verdict


def _caveats(records: Sequence[RecordReport]) -> Iterator[str]:
    for caveat in dict.fromkeys(caveat for record in records for caveat in record.caveats):
        ids = [record.record_id for record in records if caveat in record.caveats]
        yield f"{'Each of these' if len(ids) == len(records) > 1 else ', '.join(ids)}: {caveat}"


def _changes(records: Sequence[RecordReport]) -> Iterator[str]:
    """One sentence for all the records that a new driver or a rebuild overtook."""
    overtaken: dict[str, list[str]] = {}
    for record in records:
        if since := record.since_in_words:
            overtaken.setdefault(since, []).append(record.record_id)
    for changes, ids in overtaken.items():
        subject = f"{', '.join(ids)} {'was' if len(ids) == 1 else 'were'}"
        if len(ids) == len(records) > 1:
            subject = "these were"
        yield f"Since {subject} set: {changes}."
