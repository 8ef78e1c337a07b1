"""From `base`, `configs`, `sweep` and `matrix` to a flat list of named configs."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from math import prod

from agents.protocol.config import FlagValue
from agents.protocol.flags import setting_of
from agents.protocol.tensor_placement import leaves_placement
from orchestrator.model.plan import MOST_CONFIGS, Layer, PlannedConfig, suffix_of
from orchestrator.spec.config_layers import ConfigLayers
from orchestrator.spec.config_section import (
    NAMED_PARTS,
    ConfigChanges,
    ConfigSpec,
    axis_of,
)
from orchestrator.spec.document import Document, Location
from orchestrator.spec.spec import Spec
from orchestrator.spec.starts import FindRecord
from orchestrator.spec.validation import suggestion

# Each config holds all that it inherits. The most configs, each of a hundred flags, take 7 MiB.
MOST_CONFIG_BYTES = 32 << 20
FASTEST_PLAIN = "fastest-plain"


@dataclass(frozen=True)
class Expanded:
    family: str
    """The key under `configs` that it came from."""
    variant: str
    """Its name without the matrix entry's label."""
    config: PlannedConfig


@dataclass(frozen=True)
class _Axis:
    key: str
    values: tuple[FlagValue | None, ...]
    location: Location


@dataclass(frozen=True)
class _Variant:
    family: str
    name: str
    labels: dict[str, str]
    own: list[Layer]
    swept: list[Layer]
    only: tuple[tuple[str, ...], ...]


class ConfigExpansion:
    def __init__(self, spec: Spec, document: Document, find_record: FindRecord) -> None:
        self._spec = spec
        self._document = document
        self.layers = ConfigLayers(spec, document, find_record)
        self.notes: list[str] = []

    def expand(self) -> list[Expanded]:
        spec = self._spec
        families = spec.configs or {"base": ConfigSpec()}
        axes = {name: self._axes(name, config) for name, config in families.items()}
        count = sum(prod(len(a.values) for a in own) for own in axes.values())
        count *= max(1, len(spec.matrix)) * (2 if spec.compare else 1)
        if count > MOST_CONFIGS:
            message = f"expands to {count:,} configs; the limit is {MOST_CONFIGS:,}. Sweep less."
            raise self._document.error(["configs"], message)
        variants = list(self._variants(families, axes))
        expanded = []
        size_bytes = 0
        for label, entry in self._matrix():
            own = [self._in_entry(variant, label, entry) for variant in variants]
            baseline = self._baseline(own)
            for item in own:
                config = item.config.model_copy(update={"baseline": baseline})
                for planned in self._sides(config):
                    size_bytes += len(planned.model_dump_json(exclude_defaults=True))
                    if size_bytes > MOST_CONFIG_BYTES:
                        message = f"expands to over {MOST_CONFIG_BYTES >> 20} MiB. Sweep less."
                        raise self._document.error(["configs"], message)
                    self._check_complete(planned, item.family)
                    expanded.append(replace(item, config=planned))
        if len({item.config.name for item in expanded}) < len(expanded):
            raise self._document.error(["configs"], "two configs end up with one name. Rename one.")
        return expanded

    def _variants(
        self, families: Mapping[str, ConfigSpec], axes: Mapping[str, list[_Axis]]
    ) -> Iterator[_Variant]:
        base = self._spec.base
        start = [self._only_choices(), *self.layers.of_config(base, ("base",))]
        seen: Counter[str] = Counter()
        for family, config in families.items():
            own = _from_last_start(start + self.layers.of_config(config, ("configs", family)))
            only = tuple(only for only in (base.only, config.only) if only)
            for labels, swept in self._combinations(axes[family]):
                seen[name := family + suffix_of(labels)] += 1
                # A value swept twice is how users check the noise.
                name = name if seen[name] == 1 else f"{name}#{seen[name]}"
                yield _Variant(family, name, labels, own, swept, only)

    def _in_entry(self, variant: _Variant, label: str, entry: list[Layer]) -> Expanded:
        config = PlannedConfig(
            name=variant.name + label,
            baseline="",
            layers=(*variant.own, *entry, *variant.swept, *map(_its_drafter, entry)),
            points=(),
            only=variant.only,
            family=variant.family,
            swept=variant.labels,
            matrix=label.removeprefix("/") or None,
        )
        return Expanded(variant.family, variant.name, config)

    def _sides(self, config: PlannedConfig) -> list[PlannedConfig]:
        if (compare := self._spec.compare) is None:
            return [config]
        if self._spec.baseline:
            message = "with compare, each head's baseline is its base. Remove this key."
            raise self._document.error(["baseline"], message)
        if compare.base == compare.head:
            message = "is the same build as base. To see the noise, use `paddock calibrate`."
            raise self._document.error(["compare", "head"], message)
        sides = []
        # A spec without `configs` has just one, named "base", and "base/base" would say nothing.
        stem = f"{config.name}/" if self._spec.configs else f"{config.name}/".removeprefix("base/")
        for side, build in (("base", compare.base), ("head", compare.head)):
            self.layers.check_name("build", build, ("compare", side))
            changes = {
                "name": f"{stem}{side}",
                "baseline": f"{stem}base",
                "layers": (*config.layers, Layer(build=build)),
                "side": side,
            }
            sides.append(config.model_copy(update=changes))
        return sides

    def _only_choices(self) -> Layer:
        builds, models = list(self._spec.builds), list(self._spec.models)
        return Layer(
            build=builds[0] if len(builds) == 1 else None,
            model=models[0] if len(models) == 1 else None,
        )

    def _axes(self, family: str, config: ConfigSpec) -> list[_Axis]:
        # What a config sets itself, the base's sweep no longer varies.
        fixed = _set_by(config) | set(map(axis_of, config.sweep))
        inherited = [
            _Axis(key, values, ("base", "sweep", key))
            for key, values in self._spec.base.sweep.items()
            if values and axis_of(key) not in fixed and not config.from_
        ]
        return inherited + [
            _Axis(key, values, ("configs", family, "sweep", key))
            for key, values in config.sweep.items()
            if values
        ]

    def _combinations(self, axes: list[_Axis]) -> Iterator[tuple[dict[str, str], list[Layer]]]:
        choices = [
            [
                (axis.key, label_of(value), self.layers.of_swept(axis.key, value, axis.location))
                for value in axis.values
            ]
            for axis in axes
        ]
        for chosen in product(*choices):
            yield {key: label for key, label, _ in chosen}, [layer for _, _, layer in chosen]

    def _matrix(self) -> list[tuple[str, list[Layer]]]:
        entries = self._spec.matrix
        labels = [
            f"/{entry.name}"
            if entry.name
            else "".join(f"/{key}={v}" for key in ("build", "model") if (v := getattr(entry, key)))
            for entry in entries
        ]
        if "" in labels or len(set(labels)) < len(labels):
            labels = [f"/matrix={number}" for number in range(1, len(entries) + 1)]
        for at, entry in enumerate(entries):
            for family, config in self._spec.configs.items():
                if clash := sorted((_set_by(entry) & _set_by(config)) - {"draft"}):
                    place = self._document.place(("matrix", at))
                    self.notes.append(f"{place}: replaces {family}'s own {', '.join(clash)}.")
        layers = [
            self.layers.of_changes(entry, ("matrix", at), None) for at, entry in enumerate(entries)
        ]
        return [
            (label, [layer.model_copy(update={"only_replaces_draft": True})])
            for label, layer in zip(labels, layers, strict=True)
        ] or [("", [])]

    def _baseline(self, configs: list[Expanded]) -> str:
        """For fastest-plain, the first plain config stands in until some are measured."""
        wanted = self._spec.baseline
        for item in configs:
            if wanted in (None, item.family, item.variant):
                return item.config.name
        if wanted == FASTEST_PLAIN:
            if plain := next((item for item in configs if _is_plain(item.config)), None):
                return plain.config.name
            message = "every config speculates. Add one that does not, such as plain: {}."
            raise self._document.error(["baseline"], message)
        known = [name for item in configs for name in (item.family, item.variant)]
        advice = suggestion(wanted or "", dict.fromkeys([*known, FASTEST_PLAIN]))
        raise self._document.error(["baseline"], f'there is no config "{wanted}". {advice}')

    def _check_complete(self, config: PlannedConfig, family: str) -> None:
        for part in ("build", "model"):
            if not any(getattr(layer, part) for layer in config.layers):
                choices = ", ".join(getattr(self._spec, f"{part}s")) or "a record's, with from"
                raise self._document.error(
                    ("configs", family) if self._spec.configs else ("base",),
                    f"say which {part} to use ({choices}), here or under base.",
                )
        self._check_fit_target(config, family)
        drafts = any(x.draft or "draft-" in str(x.flags.get("spec-type")) for x in config.layers)
        swept = self._spec.configs.get(family, self._spec.base).sweep
        drafts |= bool(self.layers.starts.unresolved)
        if not drafts and any(axis_of(key).startswith("spec-draft-") for key in swept):
            place = self._document.place(("configs", family) if self._spec.configs else ("base",))
            self.notes.append(f"{place}: sweeps a drafter's flag, but has no drafter.")

    def _check_fit_target(self, config: PlannedConfig, family: str) -> None:
        if "fit-target" not in map(axis_of, config.swept):
            return
        if list(self._spec.devices) == ["cpu"]:
            why = "nothing is placed on a card. Remove it from the sweep."
        elif not leaves_placement(config.settle(None).flags):
            why = (
                "the config places the model itself. Remove n-gpu-layers, tensor-split, "
                "override-tensor, cpu-moe and their like, or sweep those instead."
            )
        else:
            return
        location = ("configs", family) if self._spec.configs else ("base",)
        raise self._document.error(location, f"sweeps fit-target, which does nothing where {why}")


def _set_by(written: ConfigChanges) -> set[str]:
    return {
        *(setting_of(name)[0] for name in written.flags),
        *(f"env.{name}" for name in written.env),
        *(written.model_fields_set & set(NAMED_PARTS)),
    }


def _from_last_start(layers: list[Layer]) -> list[Layer]:
    starts = [at for at, layer in enumerate(layers) if layer.starts_over and not layer.selector]
    return layers[max(starts, default=0) :]


def _is_plain(config: PlannedConfig) -> bool:
    return not config.settle(None).speculates


def _its_drafter(entry: Layer) -> Layer:
    """Laid last, so that it also reaches a drafter that a sweep names."""
    return Layer(draft=entry.draft, only_replaces_draft=True)


def label_of(value: object) -> str:
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return "+".join(value) if isinstance(value, tuple) else str(value)
