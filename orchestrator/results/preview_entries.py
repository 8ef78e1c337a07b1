"""The fingerprint and the lanes that a config would get, where the files that are here tell.

Nothing is guessed from a name or a path. A config with a part of unknown content has no entry.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from agents.models.fetch import cached_path
from agents.protocol.builds import Build, source_identity
from agents.protocol.config import Prepared
from agents.protocol.devices import Device
from agents.protocol.flags import files_named
from agents.protocol.models import ModelFile, combined_sha256, shard_names
from agents.system.errors import Missing, PaddockError
from agents.system.hashing import remembered_sha256
from agents.workloads.suites import load_suite
from orchestrator.model.lanes import fingerprint_of, lane_of
from orchestrator.model.plan import PlannedConfig
from orchestrator.results.preview_refusals import without_build
from orchestrator.scheduler.trials import with_values
from orchestrator.spec.known_sources import known_source
from orchestrator.spec.load import LoadedSpec
from orchestrator.spec.pin import with_sources
from orchestrator.store.lane_entries import Entry


class ForeseenEntries:
    def __init__(
        self, loaded: LoadedSpec, model_folders: Sequence[Path], is_in_use: Callable[[str], bool]
    ) -> None:
        """A source is read only for a lane that `is_in_use`."""
        self._plan = loaded.plan
        self._model_folders = model_folders
        self._is_in_use = cache(is_in_use)
        self._build = cache(partial(with_sources, loaded, source_of=known_source))
        self._weights = cache(self._read_weights)

    def on(self, device: Device) -> Iterator[Entry]:
        """As `lane_entries.on_trial` will give them."""
        configs = self._plan.configs_on(device)
        baselines = {config.baseline for config in configs if config.baseline != config.name}
        baselines |= {self._plan.search.start} if self._plan.search else set()
        for config in configs:
            if config.name not in baselines:
                with suppress(PaddockError, OSError):
                    yield from self._of(config, device)

    def _of(self, planned: PlannedConfig, device: Device) -> list[Entry]:
        plan, settled = self._plan, planned.settle(device)
        config = without_build(plan, planned, device)
        # Lanes and fingerprints read no more of these than is given here.
        parts = Prepared.model_construct(  # type: ignore[call-arg]
            model=self._weights(settled.model or ""),
            draft=self._weights(settled.draft) if settled.draft else None,
            file_sha256={path: _sha256(path) for path in files_named(config.flags)},
        )
        lanes = {
            point.name: lane_of(config, parts, point, device, _version(point.suite)).id
            for point in map(plan.point, planned.points)
        }
        if not any(map(self._is_in_use, lanes.values())):
            return []
        request = self._build(settled.build or "").request_for(device)
        build = Build.model_construct(backend=request.backend or device.backend)  # type: ignore[call-arg]
        fingerprint = fingerprint_of(
            with_values(config.model_copy(update={"build": request})),
            parts.model_copy(update={"build": build}),
            source_identity(request),
        )
        return [Entry(planned.name, device.model, *lane, fingerprint) for lane in lanes.items()]

    def _read_weights(self, name: str) -> ModelFile:
        request = self._plan.models[name]
        if not (sha256 := request.sha256):
            if not (path := cached_path(request, self._model_folders)):
                raise Missing(f"The model {name} is not here.")
            sha256 = combined_sha256([_sha256(shard) for shard in shard_names(str(path))])
        return ModelFile.model_construct(sha256=sha256)  # type: ignore[call-arg]


def _sha256(path: str) -> str:
    """Weights take minutes to hash, and any that have run here have been hashed already."""
    if not (sha256 := remembered_sha256(Path(path))):
        raise Missing(f"{path} has not been hashed since it changed.")
    return sha256


@cache
def _version(suite: str | None) -> int | None:
    return load_suite(suite).version if suite else None
