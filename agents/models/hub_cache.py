"""Where hub models are kept, and what each request for one turned out to be. All offline."""

import re
from pathlib import Path

from pydantic import ValidationError

from agents.protocol.models import ModelRequest, combined_sha256, shard_names
from agents.system import folders
from agents.system.errors import InputError
from agents.system.frozen import Frozen, content_hash


class Shard(Frozen):
    path: str
    sha256: str


class Resolution(Frozen):
    commit: str | None
    """None if the model was found by its hash alone, without asking the hub."""
    shards: tuple[Shard, ...]

    @property
    def sha256(self) -> str:
        return combined_sha256([shard.sha256 for shard in self.shards])


def repository_folder(repository: str) -> Path:
    if not re.fullmatch(r"(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", repository, re.ASCII):
        raise InputError(f'"{repository}" is no name on the hub. Use owner/repo.')
    return folders.cache() / "models" / repository.replace("/", "--")


def file_names(repository: str, file: str | None) -> list[str]:
    """The model's files below a commit's folder, which none of these names can leave."""
    if file is None:
        return [f"{repository.rpartition('/')[2]}-Q8_0.gguf"]
    if not file.isprintable() or {"", ".", ".."} & set(file.split("/")):
        raise InputError(
            f"{file!r} is no file name within a repository. Give it as the hub lists it."
        )
    if not file.lower().endswith(".gguf"):
        raise InputError(f'"{file}" is not a GGUF file. Name a .gguf file of {repository}.')
    return shard_names(file)


def recall(request: ModelRequest) -> Resolution | None:
    """What the request meant the first time. Its files may have gone or changed since."""
    for sha256 in (request.sha256, None):
        try:
            note = _note(request, request.revision, sha256)
            resolution = Resolution.model_validate_json(note.read_bytes())
        except (OSError, ValidationError):
            continue
        if request.sha256 is None or request.sha256.lower() == resolution.sha256:
            return resolution
    return None


def remember(request: ModelRequest, resolution: Resolution) -> None:
    """Call with the repository's lock held."""
    notes = [_note(request, request.revision, request.sha256)]
    if resolution.commit:
        # Adding the commit to a spec, or dropping its hash, should not need the network.
        for revision in (request.revision, resolution.commit):
            if not (note := _note(request, revision, None)).exists():
                notes.append(note)
    for note in notes:
        note.parent.mkdir(parents=True, exist_ok=True)
        draft = note.with_suffix(".partial")
        draft.write_text(resolution.model_dump_json())
        draft.replace(note)


def _note(request: ModelRequest, revision: str | None, sha256: str | None) -> Path:
    first = request.file and file_names(request.repository, request.file)[0]
    key = content_hash([first or request.quant, revision or "main", sha256])
    return repository_folder(request.repository) / "resolved" / f"{key}.json"
