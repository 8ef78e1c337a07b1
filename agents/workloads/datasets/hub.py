"""A dataset's file on a Hugging Face hub. Once it is cached, the hub is not asked again."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from agents.system import folders
from agents.system.errors import InputError
from agents.system.progress import Progress


@dataclass(frozen=True)
class HubDataset:
    repository: str
    file: str
    revision: str

    def __post_init__(self) -> None:
        """Neither name may lead out of the cache."""
        if not re.fullmatch(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", self.repository, re.ASCII):
            raise InputError("hf must be owner/name. A file in it goes under file.")
        parts = [*self.file.split("/"), self.revision]
        if not all(p.isprintable() and p.strip(".") and len(quote(p)) < 200 for p in parts):
            raise InputError("give file and revision as the hub lists them.")

    @property
    def cached_at(self) -> Path:
        folder = folders.cache() / "datasets" / self.repository.replace("/", "--")
        return folder / quote(self.revision, safe="") / self.file

    def fetch(self, progress: Progress) -> None:
        from agents.models.hub import Repository  # Only now: it loads huggingface_hub and httpx.

        repository = Repository(self.repository, self.revision, progress, kind="dataset")
        if not (file := repository.find(self.file)):
            raise InputError(
                f'{self.repository} has no file "{self.file}" at {self.revision}. Name one with '
                "`file`, or download the set and give its `path`."
            )
        self.cached_at.parent.mkdir(parents=True, exist_ok=True)
        repository.download(file, self.cached_at)
