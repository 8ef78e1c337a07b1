"""Lists only what Paddock itself wrote, by the names that it gives, and follows no link."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from agents.builds.cache import label_path, read_label
from agents.models import hub_cache
from agents.protocol import cache_tags
from agents.protocol.models import shard_names
from agents.system import folders

Kind = Literal[
    "build",
    "compiler cache",
    "snapshot",
    "archive",
    "binaries",
    "commit",
    "model",
    "partial",
    "log",
]

_HEX = "[0-9a-f]"


@dataclass(frozen=True)
class Item:
    kind: Kind
    paths: tuple[Path, ...]
    tags: frozenset[str] = frozenset()
    lock: Path | None = None
    """Held by whoever is writing it."""
    made_from: frozenset[str] = frozenset()

    def measure(self) -> tuple[int, float]:
        """Its bytes, and when it last changed."""
        size_bytes, changed_at = 0, 0.0
        for top in self.paths:
            below = [Path(at, name) for at, _, names in os.walk(top) for name in names]
            for path in (top, *below):
                with suppress(FileNotFoundError):
                    status = path.lstat()
                    size_bytes += status.st_size
                    changed_at = max(changed_at, status.st_mtime)
        return size_bytes, changed_at


def items() -> list[Item]:
    cache = folders.cache().resolve()
    logs = folders.home().resolve() / "logs"
    return [
        *_builds(cache),
        *_sources(cache / "sources"),
        *_sources(folders.home().resolve() / folders.kept().name),
        *(item for folder in _entries(cache / "models", r"[\w.-]+") for item in _models(folder)),
        *(Item("log", (file,)) for file in _files_below(logs)),
    ]


def _builds(cache: Path) -> Iterator[Item]:
    entries = _entries(cache / "builds", rf"{_HEX}{{24}}(\.work|\.label)?")
    for folder in sorted({entry.with_suffix("") for entry in entries}):
        parts = (folder, folder.with_suffix(".work"), label_path(folder))
        own, made_from = read_label(folder)
        yield Item(
            "build",
            tuple(part for part in parts if part in entries),
            own | {cache_tags.of_build_key(folder.name)},
            folder.with_suffix(".lock"),
            made_from,
        )
    for folder in _entries(cache / "programs", rf"{_HEX}{{24}}"):
        tags = frozenset({cache_tags.of_build_key(folder.name)})
        for held in _entries(folder, "bin"):
            yield Item("binaries", (held,), tags, folder / "copy.lock")
    for folder in _entries(cache, "ccache"):
        yield Item("compiler cache", (folder,), lock=cache / "locks" / "host.lock")


def _sources(sources: Path) -> Iterator[Item]:
    def tagged(file: Path) -> frozenset[str]:
        return frozenset({cache_tags.of_content(file.stem)})

    for file in _entries(sources / "trees", rf"{_HEX}{{64}}\.tar"):
        yield Item("snapshot", (file,), tagged(file))
    for file in _entries(sources / "archives", rf"{_HEX}{{64}}"):
        yield Item("archive", (file,), tagged(file))
    for folder in _entries(sources / "bins", rf"{_HEX}{{64}}"):
        yield Item("binaries", (folder,), tagged(folder))
    for file in _entries(sources / "commits", rf"{_HEX}{{40}}\.tar"):
        yield Item("commit", (file,), tagged(file))
    for file in _entries(sources / "spans", rf"{_HEX}{{80}}\.tar"):
        yield Item("commit", (file,), tagged(file))
    for file in _entries(sources / "archives", rf"{_HEX}{{64}}\.partial"):
        yield Item("partial", (file,), tagged(file), file.with_suffix(".lock"))
    # What tempfile made for a copy that was killed.
    for name in ("", "trees", "archives"):
        yield from (Item("partial", (path,)) for path in _entries(sources / name, r"tmp\w{8}"))


def _models(repository: Path) -> Iterator[Item]:
    lock = repository / "fetch.lock"
    converted = hub_cache.file_names(repository.name.rpartition("--")[2], None)[0]
    for commit in _entries(repository, f"{_HEX}{{40}}"):
        for checkpoint in _entries(commit, "checkpoint"):
            if not any(checkpoint.rglob("*.gguf")):
                yield Item(
                    "partial", (checkpoint,), frozenset({cache_tags.of_model(converted)}), lock
                )
        files = _files_below(commit)
        models: dict[str, list[Path]] = {}
        for file in files:
            if file.name.lower().endswith(".gguf.partial"):
                yield Item("partial", (file,), frozenset({cache_tags.of_model(file.stem)}), lock)
            elif file.name.lower().endswith(".gguf"):
                models.setdefault(shard_names(str(file))[0], []).append(file)
        for first, shards in models.items():
            yield Item("model", tuple(shards), frozenset({cache_tags.of_model(first)}), lock)


def _entries(folder: Path, pattern: str) -> list[Path]:
    if not folder.is_dir() or folder.resolve() != folder:
        return []
    return sorted(
        p for p in folder.iterdir() if re.fullmatch(pattern, p.name) and not p.is_symlink()
    )


def _files_below(folder: Path) -> list[Path]:
    entries = _entries(folder, ".*")
    return [*filter(Path.is_file, entries), *(file for e in entries for file in _files_below(e))]
