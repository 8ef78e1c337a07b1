"""A joined host looks after the files of the records that were set on it."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from agents.builds.kept import keep
from agents.service.head import Head, Unreachable
from agents.service.inputs import send_inputs
from agents.service.survey import Surveyor
from agents.system.errors import PaddockError
from agents.system.progress import Progress
from orchestrator import api

_log = logging.getLogger("paddock")
_EVERY_S = 60.0


class RecordWatch:
    def __init__(self, head: Head, host: str) -> None:
        self._head, self._host = head, host
        self._shared: set[str] | None = None

    def look(self) -> None:
        watched, surveyor = api.watched_by.through(self._head, self._host), Surveyor()
        found = {each.record_id: surveyor.survey(each.source, each.runs) for each in watched}
        if news := {
            w.record_id: found[w.record_id] for w in watched if found[w.record_id] != w.survey
        }:
            api.note_surveys.through(self._head, news)
        # Binaries that only this host has must reach the head, whose backups then carry them.
        if self._shared != found.keys():
            sources = api.needed_sources.through(self._head)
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
