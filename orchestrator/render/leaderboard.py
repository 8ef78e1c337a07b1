"""The leaderboard as rows of text, and as Markdown and CSV."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from orchestrator.exchange.spreadsheets import Cell, write_csv
from orchestrator.model import figures
from orchestrator.render.markdown import markdown_table, markdown_text
from orchestrator.results.leaderboard import RecordReport, RunnerUp

_HEADERS = ("workload", "config", "figure (95% interval)", "gain", "record")
_OTHER_SITTING = "†"
_CSV_HEADERS = (
    *("record_id", "lane", "device", "model", "workload", "depth", "metric", "config"),
    *("value", "low", "high", "experiment", "supersedes", "standing", "opponent"),
    *("gain", "gain_low", "gain_high", "set_at", "arch", "backend", "quantisation", "lane_words"),
    *("output", "host_cpu", "changed_since"),
)


@dataclass(frozen=True)
class Section:
    """The figures of one model on one card. The third and fourth columns hold numbers."""

    title: str
    headers: tuple[str, ...]
    rows: list[tuple[str, ...]]
    """A runner-up's follows its record's, with its verdict in place of an id."""
    notes: list[str]


def sections(records: Sequence[RecordReport]) -> Iterator[Section]:
    for (device, model), group in groupby(records, lambda record: (record.device, record.model)):
        own = list(group)
        said = [record.lane_words.removeprefix(record.workload).split(", ")[1:] for record in own]
        shared = [word for word in said[0] if all(word in words for words in said)]
        rows: list[tuple[str, ...]] = []
        for record, words in zip(own, said, strict=True):
            lane = ", ".join([record.workload, *(word for word in words if word not in shared)])
            rows.append((lane, record.config, *_figures(record, record), record.record_id))
            rows += (_runner_up(other, record) for other in record.runners_up)
        title = " · ".join(filter(None, (model, device, ", ".join(shared))))
        notes = [*_caveats(own), *_changes(own)]
        if own[-1] is records[-1]:
            notes += _footnotes(records)
        yield Section(title, _HEADERS, rows, notes)


def _footnotes(records: Sequence[RecordReport]) -> Iterator[str]:
    others = [other for record in records for other in record.runners_up]
    if others:
        yield "Gains and verdicts are against the lane's holder at the time, else the baseline."
    if not all(other.same_experiment for other in others):
        yield f"{_OTHER_SITTING} A runner-up from another experiment: its figure is descriptive."


def as_markdown(tables: Iterable[Section]) -> str:
    blocks = []
    for table in tables:
        blocks.append(f"### {markdown_text(table.title)}")
        blocks.append(markdown_table(table.headers, table.rows, figures=(2, 3)))
        blocks += map(markdown_text, table.notes)
    return "\n\n".join(blocks)


def as_csv(records: Sequence[RecordReport], more: Iterable[Mapping[str, Cell]] = ()) -> str:
    """`more` are further rows, by the names of the columns."""
    rows: list[dict[str, Cell]] = []
    for record in records:
        own: dict[str, Cell] = dict(record)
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


def _figures(shown: RecordReport | RunnerUp, record: RecordReport) -> tuple[str, str]:
    figure = figures.with_interval(shown.value, shown.low, shown.high)
    return f"{figure} {figures.unit_of(record.metric)}", figures.gain(shown.gain)


def _runner_up(other: RunnerUp, record: RecordReport) -> tuple[str, ...]:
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
