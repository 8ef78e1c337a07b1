"""Attempts on this host's disk, from before they start until the store has them."""

import os
from datetime import UTC, datetime
from pathlib import Path

from pydantic import ValidationError

from agents.contract import Attempt, Setting


class Spool:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder

    def begin(self, attempt_id: str, setting: Setting) -> None:
        """Leave word that is delivered only if the agent dies before `put`."""
        cut_off = Attempt(
            id=attempt_id,
            outcome="failed",
            cause="agent_died",
            reason="Its agent was killed before it finished.",
            started_at=datetime.now(UTC),
            setting=setting,
        )
        self._write(cut_off, ".begun")

    def put(self, attempt: Attempt) -> None:
        self._write(attempt, ".json")
        (self._folder / f"{attempt.id}.begun").unlink(missing_ok=True)

    def recover(self) -> None:
        """For a starting agent: whatever its predecessor had begun will never finish."""
        for begun in self._folder.glob("*.begun"):
            if begun.with_suffix(".json").exists():
                begun.unlink()
            else:
                begun.replace(begun.with_suffix(".json"))

    def is_empty(self) -> bool:
        return not any(self._folder.glob("*.json"))

    def waiting(self) -> list[Attempt]:
        attempts = []
        for file in self._folder.glob("*.json"):
            try:
                attempts.append(Attempt.model_validate_json(file.read_bytes()))
            except ValidationError:
                self.set_aside(file.stem)
        return sorted(attempts, key=lambda attempt: attempt.started_at)

    def forget(self, attempt_id: str) -> None:
        (self._folder / f"{attempt_id}.json").unlink(missing_ok=True)

    def set_aside(self, attempt_id: str) -> None:
        """Keep, but stop delivering, what is damaged or belongs to a store that is gone."""
        file = self._folder / f"{attempt_id}.json"
        if file.exists():
            file.replace(file.with_suffix(".unclaimed"))

    def _write(self, attempt: Attempt, suffix: str) -> None:
        partial = self._folder / f"{attempt.id}.partial"
        with partial.open("wb") as file:
            file.write(attempt.model_dump_json().encode())
            file.flush()
            os.fsync(file.fileno())
        partial.replace(partial.with_suffix(suffix))
