"""Notices that an address did not get. They wait in files, for this process or the next."""

import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from agents.system import folders
from agents.system.errors import PaddockError
from agents.system.file_changes import change_files
from agents.system.frozen import Frozen
from orchestrator.results.notices import Notice

# Each pause is as long as the notice is old, within these. That makes about 35 tries in a day.
_SHORTEST_PAUSE_S = 3.0
_LONGEST_PAUSE_S = 3600.0
# Older news would confuse more than it tells.
_KEPT_S = 24 * 3600.0


class Waiting(Frozen):
    notice: Notice
    first_tried_at: float
    due_at: float


@dataclass(frozen=True)
class Undelivered:
    folder: Path
    """One address's own."""

    def keep(self, notice: Notice, first_tried_at: float) -> bool:
        """False if it will not be tried again."""
        age_s = time.time() - first_tried_at
        pause_s = min(max(age_s, _SHORTEST_PAUSE_S), _LONGEST_PAUSE_S)
        if age_s + pause_s > _KEPT_S:
            return False
        waiting = Waiting(
            notice=notice, first_tried_at=first_tried_at, due_at=time.time() + pause_s
        )
        file = self.folder / f"{first_tried_at:.6f}-{uuid.uuid4().hex}.json"
        with suppress(OSError, PaddockError):
            folders.make_folder(self.folder)
            change_files([(file, waiting.model_dump_json().encode())])
        return file.exists()

    def next_due_at(self) -> float | None:
        return min((waiting.due_at for _, waiting in self._read()), default=None)

    def take_due(self) -> Waiting | None:
        """The oldest. Whoever removes its file sends it, so two processes never both do."""
        for file, waiting in self._read():
            if waiting.due_at <= time.time():
                with suppress(OSError):
                    file.unlink()
                    if time.time() - waiting.first_tried_at <= _KEPT_S:
                        return waiting
        return None

    def _read(self) -> Iterator[tuple[Path, Waiting]]:
        for file in sorted(self.folder.glob("[0-9]*.json")):
            with suppress(OSError, ValueError):
                yield file, Waiting.model_validate_json(file.read_bytes())
