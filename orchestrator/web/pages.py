"""Each page's HTML, from answers that are already redacted.

Links are relative and end in .html, so the same pages work served, under any path and as files.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.resources import files

from orchestrator.exchange.imports import ImportedFigure
from orchestrator.exchange.record_commands import RecordCommand
from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import METRICS
from orchestrator.render.charts.kinds import Progress, Step
from orchestrator.render.document.contents import FINDINGS, document_of
from orchestrator.render.document.html import style_sheet, templates
from orchestrator.render.leaderboard import runner_up_notes
from orchestrator.results import filters
from orchestrator.results.attempts import AttemptReport
from orchestrator.results.lane_history import LaneHistory
from orchestrator.results.leaderboard import RecordReport, VacantLane
from orchestrator.results.report_data import ReportData
from orchestrator.results.site import AttemptInContext
from orchestrator.results.status import ExperimentStatus, Status
from orchestrator.results.watches import Watch
from orchestrator.store.experiments import UNFINISHED
from orchestrator.web import (
    attempt_page,
    experiment_page,
    imported_page,
    leaderboard_page,
    watch_page,
)
from orchestrator.web.timeline import timeline

CONTENT_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'"
)
RUNNERS_UP = 3
RECENT_EXPERIMENTS = 5
EVERY_EXPERIMENT = 1_000_000

_PACKAGE = "orchestrator.web"
_ASSETS = ("site.css", "site.js", "idiomorph.js", "icon.svg")


def assets() -> dict[str, str]:
    """The text of each file under assets/."""
    folder = files(_PACKAGE) / "assets"
    own = {name: (folder / name).read_text("utf-8") for name in _ASSETS}
    return own | {"site.css": style_sheet() + own["site.css"]}


def stamp_of(state: object) -> str:
    """A live page sends it back, to ask whether anything has changed."""
    return hashlib.sha256(repr(state).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Pages:
    title: str
    served: bool
    """If not, they are a snapshot: nothing refreshes, and they say when they were made."""

    def leaderboard(
        self,
        records: Sequence[RecordReport],
        vacant: Sequence[VacantLane],
        commands: Mapping[str, RecordCommand],
    ) -> str:
        return self._page(
            "leaderboard",
            "",
            cards=grouped(
                leaderboard_page.in_order(records), lambda entry: entry.records[0].device
            ),
            vacant=vacant,
            commands=leaderboard_page.shown_commands(commands),
            choices=leaderboard_page.choices(records),
            facets=leaderboard_page.facets,
            purpose=leaderboard_page.purpose,
            runner_up_notes=runner_up_notes,
            warnings=leaderboard_page.warnings,
            rules=filters.rules(),
        )

    def lane(self, history: LaneHistory, commands: Mapping[str, RecordCommand]) -> str:
        steps = tuple(
            Step(f"#{at}", r.set_at, r.value, r.low, r.high, r.state == "retracted")
            for at, r in enumerate(history.records, 1)
            if r.value is not None
        )
        chart = Progress("The record over time, in UTC", METRICS[history.metric].in_words, steps)
        holder = next((r for r in history.records if r.record_id == history.holder), None)
        shown = leaderboard_page.shown_commands(commands)
        return self._page(
            "lane", "../", history=history, chart=chart, holder=holder, commands=shown
        )

    def experiments(self, status: Status) -> str:
        return self._page("experiments", "", stamp_of(status), status=status)

    def experiment(self, data: ReportData, now: ExperimentStatus, stamp: str | None = None) -> str:
        report = data.report
        stamp = stamp if report.state in UNFINISHED else None
        by_device: dict[str | None, list[AttemptReport]] = {}
        for attempt in sorted(report.attempts, key=lambda a: (a.device is None, a.device)):
            by_device.setdefault(attempt.device, []).append(attempt)
        return self._page(
            "experiment",
            "../",
            stamp,
            report=report,
            document=document_of(data),
            findings=FINDINGS,
            now=now,
            lanes=experiment_page.lane_links(report),
            attempts_by_device=by_device,
        )

    def attempt(self, attempt: AttemptInContext) -> str:
        return self._page(
            "attempt",
            "../",
            attempt=attempt,
            peaks=attempt_page.peaks(attempt),
            chart=timeline(attempt),
            replies=attempt_page.replies(attempt),
            untimed=attempt_page.untimed(attempt),
            setting=attempt_page.setting(attempt),
        )

    def cards(self, status: Status) -> str:
        queue = [row for row in status.experiments if row.state in UNFINISHED]
        queue.sort(key=lambda row: (not row.jobs, -row.priority, row.submitted_at))
        names = {row.id: row.name for row in status.experiments}
        return self._page("cards", "", stamp_of(status), status=status, queue=queue, names=names)

    def watches(self, watches: Sequence[Watch]) -> str:
        return self._page(
            "watches",
            "",
            stamp_of(watches),
            watches=[(watch, watch_page.chart_of(watch)) for watch in watches],
            regressions=watch_page.regressions,
            short=watch_page.SHORT_COMMIT,
        )

    def imported(self, imported: Sequence[ImportedFigure]) -> str:
        return self._page("imported", "", files=imported_page.by_file(imported))

    def problem(self, heading: str, message: str, depth: int) -> str:
        return self._page("problem", "../" * depth, heading=heading, message=message)

    def _page(self, name: str, root: str, stamp: str | None = None, **values: object) -> str:
        template = templates(_PACKAGE).get_template(f"{name}.html")
        return template.render(
            site=self.title,
            root=root,
            stamp=stamp if self.served else None,
            made_at=None if self.served else datetime.now(UTC),
            policy=CONTENT_POLICY,
            metrics=METRICS,
            **values,
        )
