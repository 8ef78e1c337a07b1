"""A joined host looks after the files of the records that were set on it."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from agents.builds.kept import keep
from agents.builds.request import Source
from agents.contract import Prepared, Survey
from agents.errors import PaddockError
from agents.frozen import Frozen
from agents.head import Head, Unreachable
from agents.inputs import send_inputs
from agents.progress import Progress
from agents.survey import Surveyor
from orchestrator.questions import ask_head, question, request, verbatim
from orchestrator.reports.today import runs_on
from orchestrator.store import records, usage
from orchestrator.store.database import Transaction

_log = logging.getLogger("paddock")
_EVERY_S = 60.0


class Watched(Frozen):
    record_id: str
    source: Source
    runs: tuple[tuple[datetime, Prepared], ...]
    survey: Survey
    """As the store has it."""


@verbatim
@question
def watched_by(tx: Transaction, host: str) -> list[Watched]:
    return [
        Watched(
            record_id=held.record.id,
            source=held.config.config.build.source,
            runs=tuple(runs_on(host, held)),
            survey=held.record.survey or Survey(),
        )
        for held in records.current_on(tx, host)
    ]


@verbatim
@question
def needed_sources(tx: Transaction) -> list[Source]:
    return usage.needed_sources(tx)


@request
def note_surveys(tx: Transaction, surveys: dict[str, Survey]) -> None:
    for record_id, survey in surveys.items():
        records.find(tx, record_id).record.survey = survey


class RecordWatch:
    def __init__(self, head: Head, host: str) -> None:
        self._head, self._host = head, host
        self._shared: set[str] | None = None

    def look(self) -> None:
        watched, surveyor = ask_head(self._head, watched_by, self._host), Surveyor()
        found = {each.record_id: surveyor.survey(each.source, each.runs) for each in watched}
        if news := {
            w.record_id: found[w.record_id] for w in watched if found[w.record_id] != w.survey
        }:
            ask_head(self._head, note_surveys, news)
        # Binaries that only this host has must reach the head, whose backups then carry them.
        if self._shared != found.keys():
            sources = ask_head(self._head, needed_sources)
            for source in sources:
                keep(source, Progress())
            send_inputs(self._head, sources, Progress())
            self._shared = set(found)

    @contextmanager
    def running(self) -> Iterator[None]:
        ended = threading.Event()

        def watch() -> None:
            while not ended.is_set():
                try:
                    self.look()
                except Unreachable:
                    pass  # The supervisor says so.
                except (PaddockError, OSError) as error:
                    _log.warning("The files of this host's records were not looked at: %s", error)
                ended.wait(_EVERY_S)

        threading.Thread(target=watch, name="records", daemon=True).start()
        try:
            yield
        finally:
            ended.set()
