"""Turns a spec's name for a model into a verified file on this host."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from agents.models import hub_cache, llama_cache
from agents.models.header import Header, read_header
from agents.models.hub_cache import Resolution, Shard
from agents.models.hub_choice import model_among
from agents.models.own_copies import copies, find_copy, is_whole, named_in
from agents.protocol.models import (
    ModelFile,
    ModelRequest,
    combined_sha256,
    shard_names,
    without_suffix,
)
from agents.system.errors import InputError, Missing, PaddockError
from agents.system.folders import expand_home
from agents.system.hashing import file_sha256
from agents.system.locks import hold
from agents.system.progress import Progress


def ensure_model(
    request: ModelRequest, progress: Progress, *, search: Sequence[Path] = ()
) -> ModelFile:
    """Fetch the model if need be. Once it is here, this is quick and contacts nothing.

    A file of the right name and hash under a `search` folder is used instead of a download,
    or of a `path` that this host lacks.
    """
    try:
        if request.path and not request.hf:
            copy = find_copy(Path(request.path), request.sha256, search, progress)
            model = _identify(copy, None, progress)
        elif request.hf and not request.path:
            found = _resolve(request, search, progress)
            model = _identify(Path(found.shards[0].path), found.commit, progress)
        else:
            raise InputError("A model needs either `path` or `hf`, and not both.")
    except OSError as error:
        raise PaddockError(
            f"Could not get the model {request.path or request.hf}: {error}. Check the "
            "permissions and the free space; PADDOCK_CACHE moves the cache."
        ) from None
    _require_hash(request, model.path, model.sha256)
    return model


def is_cached(request: ModelRequest, search: Sequence[Path] = ()) -> bool:
    """Whether the model's files are here. Nothing is contacted, and no content is checked."""
    return cached_path(request, search) is not None


def cached_path(request: ModelRequest, search: Sequence[Path] = ()) -> Path | None:
    """The first shard of its likeliest copy on this host."""
    if request.path:
        return next(copies(Path(request.path), search), None)
    if known := hub_cache.recall(request) if request.hf else None:
        paths = [Path(shard.path) for shard in known.shards]
        return paths[0] if all(path.is_file() for path in paths) else None
    return llama_cache.cached_file(request)


def _identify(path: Path, commit: str | None, progress: Progress) -> ModelFile:
    header = read_header(path)
    return ModelFile(
        label=without_suffix(header.path.name),
        path=str(header.path),
        sha256=combined_sha256([file_sha256(shard, progress) for shard in header.shards]),
        size_bytes=sum(shard.stat().st_size for shard in header.shards),
        architecture=header.architecture,
        quantisation=header.quantisation,
        revision=commit,
        shape=_shape(header),
    )


def _shape(header: Header) -> str:
    """Not its tensors: one quantiser shares the embedding with the output, and another doesn't."""
    sizes = ("block_count", "embedding_length", "feed_forward_length", "expert_count")
    counts = [header.vocabulary_size, *(header.integer(f"{{arch}}.{size}") for size in sizes)]
    return "/".join(map(str, [header.architecture, *counts]))


def _resolve(request: ModelRequest, search: Sequence[Path], progress: Progress) -> Resolution:
    known = hub_cache.recall(request)
    if known and all(_is_intact(shard, progress) for shard in known.shards):
        return known

    repository = request.repository
    folder = hub_cache.repository_folder(repository)
    names = hub_cache.file_names(repository, request.file)
    with hold(folder / "fetch.lock", f"another download of {repository}", progress):
        known = hub_cache.recall(request)
        damaged = [s for s in known.shards if not _is_intact(s, progress)] if known else []
        if known and not damaged:
            return known
        for shard in damaged:
            # A file in the user's own folders is never removed.
            if Path(shard.path).is_relative_to(folder):
                Path(shard.path).unlink(missing_ok=True)
        wanted = (request.sha256 or "").lower()
        if wanted and (shards := _search(repository, search, names[0], wanted, progress)):
            found = Resolution(commit=None, shards=shards)
        else:
            # The same commit as before, so that a branch that has moved can't change the model.
            revision = (known and known.commit) or request.revision or "main"
            at_revision = request.model_copy(update={"revision": revision})
            found = _from_hub_or_llama_cache(at_revision, search, progress)
        hub_cache.remember(request, found)
        return found


def _from_hub_or_llama_cache(
    request: ModelRequest, search: Sequence[Path], progress: Progress
) -> Resolution:
    """In llama.cpp's order: a cache may hold only the second best match for a quantisation."""
    from agents.models.hub import NoAnswer

    snapshot = llama_cache.snapshot_of(request)
    file = snapshot and snapshot.file_for(request)
    own = _of_the_quant(request, search)
    try:
        return _from_hub(request, search, progress, is_patient=not (file or own))
    except NoAnswer:
        if shards := _with_hash(own, (request.sha256 or "").lower(), progress):
            return Resolution(commit=None, shards=shards)
        if not (snapshot and file):
            raise
    shards = _hashed([snapshot.folder / name for name in shard_names(file)], progress)
    for shard in shards:
        # The cache names each file's content after its hash.
        name = Path(shard.path).resolve().name
        if re.fullmatch(r"[0-9a-f]{64}", name) and name != shard.sha256:
            raise PaddockError(
                f"{shard.path} in llama.cpp's cache is damaged, and the hub can't be asked for "
                "another copy. Check the connection and HF_ENDPOINT."
            )
    return Resolution(commit=snapshot.commit, shards=shards)


def _from_hub(
    request: ModelRequest, search: Sequence[Path], progress: Progress, *, is_patient: bool
) -> Resolution:
    # Only now: these load huggingface_hub, httpx and numpy.
    from agents.models.conversion import fetch_and_convert
    from agents.models.hub import HubFile, Repository

    name, first = request.repository, request.file
    repository = Repository(name, request.revision or "main", progress, is_patient=is_patient)
    folder = hub_cache.repository_folder(name)
    if request.quant and not (first := model_among(repository.file_names(), request.quant)):
        raise Missing(
            f"{name} has no model for :{request.quant} at revision {repository.revision}. Check "
            f"the quantisation after the colon.{repository.gguf_choice()}"
        )
    names = hub_cache.file_names(name, first)
    if first is None:
        paths = [fetch_and_convert(repository, folder, names[0], progress)]
    else:
        files: list[HubFile] = []
        for file_name in names:
            if not (file := repository.find(file_name)):
                raise Missing(
                    f'{name} has no file "{file_name}" at revision {repository.revision}. '
                    f"Check `hf`, `file` and `revision`.{repository.gguf_choice()}"
                )
            files.append(file)
        if all(file.checksum.kind == "sha256" for file in files):
            promised = combined_sha256([file.checksum.hexdigest for file in files])
            _require_hash(request, f"{name}/{names[0]}", promised)
            if shards := _search(name, search, names[0], promised, progress):
                return Resolution(commit=repository.revision, shards=shards)
        paths = [folder / repository.revision / file.name for file in files]
        for file, path in zip(files, paths, strict=True):
            promise = Shard(path=str(path), sha256=file.checksum.hexdigest)
            if not _is_intact(promise, progress):
                path.unlink(missing_ok=True)
                repository.download(file, path)
    return Resolution(commit=repository.revision, shards=_hashed(paths, progress))


def _search(
    repository: str, folders: Sequence[Path], name: str, sha256: str, progress: Progress
) -> tuple[Shard, ...] | None:
    """In the host's own folders, and among llama.cpp's downloads."""
    named = named_in([*folders, llama_cache.repository_folder(repository)], Path(name).name)
    older = filter(is_whole, [llama_cache.older_place(repository, name)])
    return _with_hash(chain(named, older), sha256, progress)


def _of_the_quant(request: ModelRequest, search: Sequence[Path]) -> list[Path]:
    """Only the hub knows the file's name, but its hash can tell it among these."""
    if not (request.quant and request.sha256):
        return []
    files = [file for folder in search for file in expand_home(folder).absolute().rglob("*.gguf")]
    stem = request.repository.rpartition("/")[2].lower().removesuffix("-gguf")
    matching = [file for file in files if model_among([str(file)], request.quant)]
    return sorted(matching, key=lambda file: (stem not in str(file).lower(), file))


def _with_hash(files: Iterable[Path], sha256: str, progress: Progress) -> tuple[Shard, ...] | None:
    for first in files:
        try:
            shards = _hashed(list(map(Path, shard_names(str(first)))), progress)
        except OSError:
            continue
        if combined_sha256([shard.sha256 for shard in shards]) == sha256:
            return shards
    return None


def _hashed(paths: Sequence[Path], progress: Progress) -> tuple[Shard, ...]:
    return tuple(Shard(path=str(path), sha256=file_sha256(path, progress)) for path in paths)


def _is_intact(shard: Shard, progress: Progress) -> bool:
    path = Path(shard.path)
    return path.is_file() and file_sha256(path, progress) == shard.sha256


def _require_hash(request: ModelRequest, name: str, sha256: str) -> None:
    if request.sha256 and request.sha256.lower() != sha256:
        scope = " over all its shards" if len(shard_names(name)) > 1 else ""
        raise Missing(
            f"{name} has sha256 {sha256}{scope}, but {request.sha256} was asked for. "
            "Name the right file and revision, or correct `sha256`."
        )
