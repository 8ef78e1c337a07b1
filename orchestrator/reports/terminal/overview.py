"""`paddock leaderboard` and `paddock status`."""

from collections.abc import Sequence
from itertools import groupby

from orchestrator.reports.leaderboard import RecordReport
from orchestrator.reports.status import Status
from orchestrator.reports.terminal import figures
from orchestrator.reports.terminal.page import Page


def print_leaderboard(page: Page, records: Sequence[RecordReport]) -> None:
    if not records:
        page.line("No records yet. `paddock run SPEC` sets the first.")
    for at, ((device, model), group) in enumerate(groupby(records, lambda r: (r.device, r.model))):
        rows = list(group)
        if at:
            page.line()
        page.line(f"{model} · {device}", "bold")
        page.table(
            ["workload", "config", "figure (95% interval)", "gain", "record"],
            [
                [
                    _lane_in_words(record),
                    record.config,
                    f"{figures.with_interval(record.value, record.low, record.high)} "
                    + figures.unit_of(record.metric),
                    figures.gain(record.gain),
                    record.record_id,
                ]
                for record in rows
            ],
            figures=(2, 3),
            foldable=(0, 1),
        )
        page.sentences(
            f"Since {record.record_id} was set: {'; '.join(record.changed_since)}."
            for record in rows
            if record.changed_since
        )


def _lane_in_words(record: RecordReport) -> str:
    """Two lanes can share a workload's name, so say what else sets them apart."""
    lane = record.lane_fields
    words = [record.workload, f"{lane.tokens} tokens"]
    if lane.limit:
        words.append(f"limit {lane.limit}")
    if lane.metric != "decode_tps":
        words.append(lane.metric)
    if lane.temperature and "temperature" not in record.workload:
        words.append(f"temperature {lane.temperature:g}")
    if lane.cards > 1:
        words.append(f"{lane.cards} cards")
    for name, value in lane.settings.items():
        words.append(f"{name} {value}" if isinstance(value, str) and len(value) < 20 else name)
    return ", ".join(words)


def print_status(page: Page, status: Status) -> None:
    if not status.experiments:
        page.line("No experiments yet. `paddock init` writes a first spec.")
        return
    page.table(
        ["id", "name", "state", "attempts", "device time", "submitted"],
        [
            [
                experiment.id,
                experiment.name,
                experiment.state,
                str(experiment.attempts),
                figures.duration(experiment.device_time_s),
                f"{experiment.submitted_at.astimezone():%Y-%m-%d %H:%M}",
            ]
            for experiment in status.experiments
        ],
        figures=(3, 4),
        foldable=(1,),
    )
    page.sentences(f"{e.id} waits: {e.waiting}." for e in status.experiments if e.waiting)
    page.sentences(f"{e.id} failed: {e.error}" for e in status.experiments if e.error)
    page.sentences(
        f"{card.model} ({card.id}) keeps slowing down and is rested between rounds. Check its "
        "cooling, and what else runs on it."
        for card in status.cards
        if card.keeps_throttling
    )
