"""Whether the files that a figure was measured with are still on this host, as they were."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from agents.builds.bin_copies import in_place, kept_copy, running_from
from agents.builds.binaries import folder_sha256
from agents.devices.drm import driver_version
from agents.protocol.builds import BinSource, Build, Source
from agents.protocol.config import Prepared, Survey
from agents.protocol.devices import Device
from agents.protocol.models import ModelFile, combined_sha256, shard_names
from agents.system.hashing import remembered_sha256
from agents.system.progress import Progress
from agents.system.sysfs import read_text


class Surveyor:
    """For one look at many records, which share few builds and models. It hashes no model."""

    def __init__(self) -> None:
        self._builds: dict[str, tuple[Build, str | None]] = {}

    def survey(self, source: Source, runs: Sequence[tuple[datetime, Prepared]]) -> Survey:
        """`runs` begin with the one that gave the figure. Later ones may have found parts anew."""
        measured = runs[0][1]
        builds = [prepared.build for _, prepared in runs]
        key = repr([source, builds])
        if key not in self._builds:
            self._builds[key] = _build_now(source, builds)
        found = {
            "build": self._builds[key],
            "model": _model_now("model", [(at, prepared.model) for at, prepared in runs]),
            "draft": _model_now("drafter", [(at, p.draft) for at, p in runs if p.draft]),
        }
        parts = measured.model_copy(update={name: part for name, (part, _) in found.items()})
        changes = tuple(change for _, change in found.values() if change)
        return Survey(changes=changes, parts=None if parts == measured else parts)


def loaded_driver(device: Device, root: Path) -> str | None:
    """As its reader would say, without waking the card."""
    module = "nvidia" if device.backend == "cuda" else (device.driver or "").partition(" ")[0]
    if not module or not (root / "sys/module" / module).is_dir():
        return None
    if module == "nvidia":
        return read_text(root / "sys/module/nvidia/version")
    return driver_version(root, module)


def _build_now(source: Source, builds: Sequence[Build]) -> tuple[Build, str | None]:
    measured, progress = builds[0], Progress()
    if isinstance(source, BinSource):
        if own := in_place(source, progress):
            return running_from(measured, own), None
        changed = f"the binaries in {source.path} have changed or gone"
        if copy := kept_copy(source, progress):
            return running_from(measured, copy), f"{changed} (those measured are in {copy.folder})"
        return measured, f"{changed}, and no copy of them was kept"
    for build in builds:
        folder = Path(build.bin_folder)
        if folder.is_dir() and folder_sha256(folder, progress) == measured.binary_sha256:
            return build, None
    if there := [build for build in builds if Path(build.bin_folder, "llama-server").is_file()]:
        return there[-1], "its source has been compiled again, to other binaries"
    return measured, "its build has left the cache (`paddock recheck` compiles it again)"


def _model_now(
    role: str, runs: Sequence[tuple[datetime, ModelFile]]
) -> tuple[ModelFile | None, str | None]:
    if not runs:
        return None, None
    changes = [_change_to(file, at) for at, file in reversed(runs)]
    if None in changes:
        return runs[-1 - changes.index(None)][1], None
    return runs[0][1], f"its {role} {changes[0]}"


def _change_to(model: ModelFile, verified_at: datetime) -> str | None:
    shards = [Path(name) for name in shard_names(model.path)]
    try:
        states = [shard.stat() for shard in shards]
        known = [remembered_sha256(shard) or "" for shard in shards]
    except OSError:
        return f"is no longer at {model.path}"
    is_resized = sum(state.st_size for state in states) != model.size_bytes
    if is_resized or (all(known) and combined_sha256(known) != model.sha256):
        return f"{model.path} has been replaced"
    if not all(known) and max(state.st_ctime for state in states) > verified_at.timestamp():
        return f"{model.path} has been touched, and may differ (`paddock recheck` finds out)"
    return None
