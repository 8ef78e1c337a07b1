"""Attempts on this host's disk, from before they start until the store has them."""

import os
from datetime import datetime
from pathlib import Path

from pydantic import ValidationError

from agents.protocol.attempt import Attempt, Setting
from agents.system import folders


class Spool:
    def __init__(self, folder: Path) -> None:
        folders.make_folder(folder)
        folders.restrict(folder)
        folders.restrict_home()
        self.folder = folder
        # Results that a full disk refused. They are delivered all the same.
        self._unwritten: dict[str, Attempt] = {}

    def begin(self, attempt_id: str, setting: Setting, started_at: datetime) -> None:
        """Leave word that is delivered only if the agent dies before `put`."""
        cut_off = Attempt(
            id=attempt_id,
            outcome="failed",
            cause="agent_died",
            reason="Its agent was killed before it finished.",
            started_at=started_at,
            setting=setting,
        )
        self._write(cut_off, ".begun")

    def put(self, attempt: Attempt) -> None:
        try:
            self._write(attempt, ".json")
        except OSError:
            self._unwritten[attempt.id] = attempt
        else:
            (self.folder / f"{attempt.id}.begun").unlink(missing_ok=True)

    def recover(self) -> None:
        """For a starting agent: whatever its predecessor had begun will never finish."""
        for begun in self.folder.glob("*.begun"):
            if begun.with_suffix(".json").exists():
                begun.unlink()
            else:
                begun.replace(begun.with_suffix(".json"))

    def is_empty(self) -> bool:
        return not (self._unwritten or any(self.folder.glob("*.json")))

    def waiting(self) -> list[Attempt]:
        attempts = list(self._unwritten.values())
        for file in self.folder.glob("*.json"):
            try:
                attempts.append(Attempt.model_validate_json(file.read_bytes()))
            except ValidationError:
                self.set_aside(file.stem)
        return sorted(attempts, key=lambda attempt: attempt.started_at)

    def forget(self, attempt_id: str) -> None:
        self._unwritten.pop(attempt_id, None)
        for suffix in (".begun", ".partial", ".json"):
            (self.folder / f"{attempt_id}{suffix}").unlink(missing_ok=True)

    def set_aside(self, attempt_id: str) -> None:
        """Keep, but stop delivering, what is damaged or belongs to a store that is gone."""
        self._unwritten.pop(attempt_id, None)
        file = self.folder / f"{attempt_id}.json"
        if file.exists():
            file.replace(file.with_suffix(".unclaimed"))

    def _write(self, attempt: Attempt, suffix: str) -> None:
        partial = self.folder / f"{attempt.id}.partial"
        with partial.open("wb") as file:
            file.write(attempt.model_dump_json().encode())
            file.flush()
            os.fsync(file.fileno())
        partial.replace(partial.with_suffix(suffix))
        # The new name too must survive a trial that takes the whole host down.
        folder = os.open(self.folder, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
