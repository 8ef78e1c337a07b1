"""Builds and models that were found ready for one round, remembered for the next.

Finding them runs the toolchain's programs and reads the models' headers, while the card is idle.
"""

import time
from dataclasses import dataclass
from pathlib import Path

from agents.builds.binaries import PROGRAMS
from agents.models.header import header_of
from agents.protocol.config import Config, Prepared
from agents.protocol.flags import files_named
from agents.system.hashing import FileStamp, all_settled_before, stamp_of
from agents.system.progress import Progress
from agents.trial.hardware import Hardware
from agents.trial.preflight import find_parts

# The programs, and the libraries that are part of a build's identity.
_BUILD_FILES = (*PROGRAMS, "libggml*", "libllama*", "libmtmd*")


@dataclass(frozen=True)
class Found:
    prepared: Prepared
    stamps: dict[Path, FileStamp | None]

    def changed_file(self) -> Path | None:
        """One that has been written, replaced or deleted since."""
        for path, then in self.stamps.items():
            now = _stamp(path)
            is_same = now and then and now._replace(changed_ns=then.changed_ns) == then
            if then and not is_same and not path.is_dir():
                return path
        return None


class ReadyParts:
    """A file that was touched in any way has everything found, and so verified, again."""

    def __init__(self) -> None:
        self._found: dict[tuple[object, ...], Found] = {}

    def forget(self) -> None:
        """A new experiment takes the toolchain as it is now, and its rounds must too."""
        self._found = {}

    def of(self, config: Config, hardware: Hardware, progress: Progress) -> Found:
        parts = config.model_dump_json(exclude={"flags", "env"})
        key = parts, *files_named(config.flags), *(device.id for device in hardware.devices)
        # Held, so that a search which `forget` overtakes is forgotten too.
        known = self._found
        found = known.get(key)
        if found and all(_stamp(path) == stamp for path, stamp in found.stamps.items()):
            return found
        began_ns = time.time_ns()
        prepared = find_parts(config, hardware, progress)
        stamps = {path: _stamp(path) for path in _files_of(config, prepared)}
        # One that changed meanwhile may not be what was verified. An image has no file to watch.
        changes_ns = [stamp.changed_ns for stamp in stamps.values() if stamp]
        if not all_settled_before(changes_ns, began_ns):
            is_verified = find_parts(config, hardware, progress) == prepared
            return Found(prepared, stamps) if is_verified else self.of(config, hardware, progress)
        if not config.build.image:
            known[key] = Found(prepared, stamps)
        return Found(prepared, stamps)


def _files_of(config: Config, prepared: Prepared) -> list[Path]:
    build = prepared.build
    # A folder's own stamp changes when a file is added to it.
    files = [Path(folder) for folder in (build.bin_folder, *build.library_folders)]
    files += [file for folder in files for name in _BUILD_FILES for file in folder.glob(name)]
    files += [Path(asked.path) for asked in (config.model, config.draft) if asked and asked.path]
    for model in filter(None, (prepared.model, prepared.draft)):
        files += header_of(model).shards
    return [*files, *map(Path, prepared.file_sha256)]


def _stamp(path: Path) -> FileStamp | None:
    try:
        return stamp_of(path)
    except OSError:
        return None
