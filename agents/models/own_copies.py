"""Models don't travel with a spec: each host looks for a copy of its own."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from agents.protocol.models import combined_sha256, shard_names
from agents.system.errors import InputError, Missing
from agents.system.folders import expand_home
from agents.system.hashing import file_sha256
from agents.system.progress import Progress

# A spec's ~ was expanded on the machine that submitted it.
_SOMEONES_HOME = re.compile(r"/root/|(/[^/]+)*?/(home\w*|[Uu]sers)/[^/]+/")
# Every trial asks, and a model folder may be a large network share.
_last_found: dict[tuple[Path, str, tuple[Path, ...]], Path] = {}


def find_copy(path: Path, sha256: str | None, search: Sequence[Path], progress: Progress) -> Path:
    """This host's copy of the model that a spec has at `path`.

    If there is none but something is at `path`, that is returned, for its own fault to be told.
    """
    if sha256 is None:
        found = path if is_whole(path) else _only_copy(path, search, progress)
    else:
        found = _copy_with_hash(path, sha256.lower(), search, progress)
    if found or any(map(os.path.exists, shard_names(str(path)))):
        return found or path
    if other := next(copies(path, search), None):
        if (theirs := _sha256(other, progress)) is None:
            raise InputError(f"This host's copy, {other}, can't be read. Check its permissions.")
        raise Missing(
            f"This host has no {path}, and its {other} is another model: it has sha256 "
            f"{theirs}, not {sha256}. Copy the right file here."
        )
    places = [str(place) for place in (_under_own_home(path), *search) if place not in (None, path)]
    looked = f" Also looked in {', '.join(places)}." if places else ""
    raise Missing(
        f"Cannot read {path}: No such file on this host.{looked} Check the path, or copy "
        f"{path.name} into a folder that model_folders in this host's host.yaml names."
    )


def copies(path: Path, search: Sequence[Path]) -> Iterator[Path]:
    """Whole models of that name, the likeliest first. Their content is not looked at."""
    yield from (place for place in (path, _under_own_home(path)) if place and is_whole(place))
    yield from named_in(search, path.name)


def named_in(search: Sequence[Path], name: str) -> Iterator[Path]:
    """The first shards of the whole models called `name`, at any depth."""
    pattern = glob.escape(shard_names(name)[0])
    for folder in search:
        yield from filter(is_whole, sorted(expand_home(folder).absolute().rglob(pattern)))


def is_whole(path: Path) -> bool:
    # Unlike Path.is_file, it takes a folder that may not be entered for one without the file.
    return all(map(os.path.isfile, shard_names(str(path))))


def _copy_with_hash(
    path: Path, sha256: str, search: Sequence[Path], progress: Progress
) -> Path | None:
    key = (path, sha256, tuple(search))
    if key in _last_found and _sha256(_last_found[key], progress) == sha256:
        return _last_found[key]
    for copy in copies(path, search):
        if _sha256(copy, progress) == sha256:
            _last_found[key] = copy
            return copy
    return None


def _only_copy(path: Path, search: Sequence[Path], progress: Progress) -> Path | None:
    if (own := _under_own_home(path)) and is_whole(own):
        return own
    by_hash: dict[str, Path] = {}
    for copy in named_in(search, path.name):
        if sha256 := _sha256(copy, progress):
            by_hash.setdefault(sha256, copy)
    if len(by_hash) > 1:
        listed = "; ".join(f"{copy} ({sha256})" for sha256, copy in by_hash.items())
        raise InputError(
            f"This host has no {path}, and different models of that name: {listed}. Add the "
            "`sha256` of the one that you mean."
        )
    return next(iter(by_hash.values()), None)


def _under_own_home(path: Path) -> Path | None:
    home = _SOMEONES_HOME.match(str(path))
    return expand_home("~") / str(path)[home.end() :] if home else None


def _sha256(path: Path, progress: Progress) -> str | None:
    """None for a copy that can't be read."""
    try:
        return combined_sha256([file_sha256(Path(n), progress) for n in shard_names(str(path))])
    except OSError:
        return None
