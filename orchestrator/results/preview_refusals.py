"""What `run` would refuse, by its own checks, as far as the files that are here tell."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from agents.builds.cache import build_at_hand
from agents.builds.options import target_for
from agents.builds.pinning import folder_with_server
from agents.engine.changed_settings import clamped_settings
from agents.engine.command import check_flags
from agents.engine.context_fit import no_room_at_all, points_without_room
from agents.engine.dialect import Dialect, FlagError
from agents.engine.environment import server_environment
from agents.engine.header_checks import header_problems, too_few_cards
from agents.engine.server import ask_binary
from agents.models.fetch import cached_path
from agents.models.header import Header, read_header
from agents.protocol.config import Config
from agents.protocol.devices import Device
from agents.protocol.tensor_placement import with_placement
from agents.system.errors import InputError, PaddockError
from agents.system.progress import Progress
from orchestrator.model.plan import Plan, PlannedConfig
from orchestrator.spec.build_section import SOURCE_KEYS, BuildOverride
from orchestrator.spec.known_sources import known_source
from orchestrator.spec.load import LoadedSpec, load_host_settings
from orchestrator.spec.pin import with_sources


@dataclass(frozen=True)
class Foreseen:
    refusal: str | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    """By point, why the config has no room for it."""


class Foresight:
    """Nothing is fetched or compiled. A build that is here is only asked for its help."""

    def __init__(self, loaded: LoadedSpec, model_folders: Sequence[Path]) -> None:
        self._loaded = loaded
        self._model_folders = model_folders
        self.header = cache(self._read_header)
        self.dialect = cache(self._ask_dialect)

    def of(self, planned: PlannedConfig, cards: Sequence[Device], *, is_holder: bool) -> Foreseen:
        """Raises InputError for what `run` would not even submit."""
        device = cards[0] if cards else None
        plan, settled = self._loaded.plan, planned.settle(device)
        config = without_build(plan, planned, device)
        bin_folder = self.bin_folder(settled.build, device) if device else None
        # A spec for cards is often planned on a machine that has none.
        if device and device.backend != "cpu" and (why := too_few_cards(config, cards)):
            return Foreseen(why)
        try:
            model, drafter = self.header(settled.model), self.header(settled.draft)
        except InputError as error:
            return Foreseen(str(error))
        points = [plan.point(name) for name in planned.points]
        problems = [*header_problems(config, model, drafter, bin_folder)]
        problems += no_room_at_all(config, model, points)
        if device and (dialect := self.dialect(settled.build, device)):
            placed = config.model_copy(update={"flags": with_placement(config.flags, {})})
            try:
                check_flags(placed, dialect)
            except FlagError as error:
                problems.append(str(error))
        if not problems and not is_holder:
            problems += clamped_settings(config, drafter)
        if problems:
            return Foreseen(" ".join(problems))
        return Foreseen(left_out=points_without_room(config, model, points))

    def _read_header(self, name: str | None) -> Header | None:
        if name is None or name in self._loaded.unresolved_records:
            return None
        path = cached_path(self._loaded.plan.models[name], self._model_folders)
        return read_header(path) if path else None

    def _ask_dialect(self, name: str | None, device: Device) -> Dialect | None:
        """None where only `run` can tell, which also says what is wrong with a build."""
        with suppress(PaddockError, OSError):
            if name in self._loaded.plan.builds and name not in self._loaded.unresolved_records:
                request = with_sources(self._loaded, name, known_source).request_for(device)
                target = target_for(device, request)
                if build := build_at_hand(request, target, load_host_settings().builds):
                    argv = [str(Path(build.bin_folder) / "llama-server"), "--help"]
                    dialect = Dialect.from_help(
                        ask_binary(argv, server_environment(build), Progress())
                    )
                    return dialect if dialect.options else None
        return None

    def bin_folder(self, name: str | None, device: Device) -> Path | None:
        """One that is absent may be another host's. A lone program has no folder until it runs."""
        build, document = written_build(self._loaded, name, device), self._loaded.document
        if not (build and build.bin and document.resolve(build.bin).is_dir()):
            return None
        try:
            return folder_with_server(document.resolve(build.bin))
        except InputError as error:
            raise document.error(("builds", name or ""), str(error)) from None


def without_build(plan: Plan, planned: PlannedConfig, device: Device | None) -> Config:
    """A build is pinned only at submission, and the checks here read none."""
    settled = planned.settle(device)
    return Config.model_construct(  # type: ignore[call-arg]
        draft=plan.models.get(settled.draft or ""),
        flags=settled.flags,
        env=settled.env,
        cards=settled.cards,
        keep_history=settled.keep_history,
    )


def written_build(loaded: LoadedSpec, name: str | None, device: Device) -> BuildOverride | None:
    """With the source that it has on this device. None for a record's own."""
    if (written := loaded.spec.builds.get(name or "")) is None:
        return None
    selectors = [layer.selector for layer in loaded.plan.builds[name or ""].layers_on(device)]
    overrides = [written.for_[each] for each in selectors if each in written.for_]
    sources = [each for each in overrides if each.model_fields_set & SOURCE_KEYS]
    return written.with_source_of(sources[-1]) if sources else written
