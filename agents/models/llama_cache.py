"""The models that llama.cpp has downloaded for itself. They are only ever read."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from agents.models.hub_choice import model_among
from agents.models.own_copies import is_whole
from agents.protocol.models import ModelRequest
from agents.system.folders import expand_home

CACHE_VARIABLES = {
    "LLAMA_CACHE": "",
    "HF_HUB_CACHE": "",
    "HUGGINGFACE_HUB_CACHE": "",
    "HF_HOME": "hub",
    "XDG_CACHE_HOME": "huggingface/hub",
    "HOME": ".cache/huggingface/hub",
}
"""The first that is set says where the cache is, as in llama.cpp's hf-cache.cpp."""


@dataclass(frozen=True)
class Snapshot:
    """What is here of one commit of a repository."""

    folder: Path
    files: tuple[str, ...]

    @property
    def commit(self) -> str:
        return self.folder.name

    def file_for(self, request: ModelRequest) -> str | None:
        if request.quant:
            return model_among(self.files, request.quant)
        return request.file if request.file in self.files else None


def cache_folder(env: Mapping[str, str] = os.environ) -> Path:
    places = (Path(env[name], below) for name, below in CACHE_VARIABLES.items() if env.get(name))
    return next(places, expand_home("~") / CACHE_VARIABLES["HOME"])


def repository_folder(repository: str, cache: Path | None = None) -> Path:
    return (cache or cache_folder()) / f"models--{repository.replace('/', '--')}"


def snapshot_of(request: ModelRequest, cache: Path | None = None) -> Snapshot | None:
    folder = repository_folder(request.repository, cache)
    commit = request.revision or "main"
    try:
        if not _is_commit(commit):
            commit = (folder / "refs" / commit).read_text().strip()
        if not _is_commit(commit):
            return None
        folder = folder / "snapshots" / commit
        whole = filter(is_whole, folder.rglob("*.gguf"))
        return Snapshot(folder, tuple(str(path.relative_to(folder)) for path in whole))
    except (OSError, ValueError):
        return None


def cached_file(request: ModelRequest, cache: Path | None = None) -> Path | None:
    """The file that llama.cpp would load if it could not ask the hub."""
    snapshot = snapshot_of(request, cache)
    file = snapshot and snapshot.file_for(request)
    return snapshot.folder / file if snapshot and file else None


def older_place(repository: str, file: str) -> Path:
    """Where builds kept a download before they shared the hub's cache."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or expand_home("~/.cache"))
    folder = Path(os.environ.get("LLAMA_CACHE") or caches / "llama.cpp")
    return folder / f"{repository}/{file}".replace("/", "_")


def _is_commit(text: str) -> bool:
    return re.fullmatch(r"[0-9a-f]{40}", text) is not None
