"""A spec with its sweeps expanded and its paths absolute: what an experiment stores.

What depends on the device (`for`, `only`) stays open until devices are known.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

from pydantic import Field

from agents.protocol.backends import Backend
from agents.protocol.builds import BuildRequest, Patch, Source
from agents.protocol.config import Config, FlagValue, Point
from agents.protocol.devices import Device
from agents.protocol.flags import setting_of
from agents.protocol.models import ModelRequest
from agents.protocol.selectors import allowed, matches
from agents.protocol.speculation import types_in
from agents.protocol.tensor_placement import list_of, with_order_written
from agents.system.errors import InputError
from agents.system.frozen import Frozen

# Two rounds of this many take a day on one card; more is a slip in a sweep.
MOST_CONFIGS = 2000


class BuildLayer(Frozen):
    selector: str | None = None
    source: Source | None = None
    """None where it is inherited, and everywhere until the plan is pinned."""
    unavailable: str | None = None
    """Why its source could not be pinned. No device needed it at submission."""
    patches: tuple[Patch, ...] | None = None
    cmake: dict[str, str | None] = Field(default_factory=dict)
    backend: Backend | None = None
    image: str | None = None
    run_in_image: bool | None = None
    from_record: bool = False
    """It is a record's build, and so already pinned."""
    adds_patches: bool = False
    """Its patches follow those beneath it, and do not replace them."""


class PlannedBuild(Frozen):
    layers: tuple[BuildLayer, ...]
    only: tuple[str, ...] = ()

    def layers_on(self, device: Device) -> list[BuildLayer]:
        return [x for x in self.layers if x.selector is None or matches(x.selector, device)]

    def source_layer(self, device: Device) -> BuildLayer:
        return [x for x in self.layers_on(device) if x.source or x.unavailable][-1]

    def request_for(self, device: Device) -> BuildRequest:
        if problem := self.source_layer(device).unavailable:
            raise InputError(problem)
        fields: dict[str, object] = {}
        cmake: dict[str, str | None] = {}
        patches: tuple[Patch, ...] = ()
        for layer in self.layers_on(device):
            if layer.patches is not None:
                patches = (patches if layer.adds_patches else ()) + layer.patches
            cmake |= layer.cmake
            given = ("source", "backend", "image", "run_in_image")
            fields |= {key: value for key in given if (value := getattr(layer, key)) is not None}
        fields["cmake"] = {name: value for name, value in cmake.items() if value is not None}
        return BuildRequest.model_validate(fields | {"patches": patches})


class StartingRecord(Frozen):
    """A record that `from` named, as it stood at submission."""

    id: str
    lane: str
    card: str
    config_name: str
    config: Config


class Layer(Frozen):
    """One step from `base` to a config. None leaves a part as it is, and removes a flag."""

    selector: str | None = None
    build: str | None = None
    model: str | None = None
    draft: str | None = None
    removes_draft: bool = False
    only_replaces_draft: bool = False
    """A matrix entry's drafter goes to the configs that have one."""
    flags: dict[str, FlagValue | None] = Field(default_factory=dict)
    env: dict[str, str | None] = Field(default_factory=dict)
    cards: int | None = None
    keep_history: bool | None = None
    starts_over: bool = False
    """It comes from `from`, and replaces all that is beneath it."""
    record: StartingRecord | None = None
    """The record whose recipe it is, once that is found."""


@dataclass
class Settled:
    """A config's layers laid on each other, with its parts still by name."""

    build: str | None = None
    model: str | None = None
    draft: str | None = None
    flags: dict[str, FlagValue] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    cards: int = 1
    keep_history: bool = False
    record: StartingRecord | None = None

    @classmethod
    def of(cls, layers: Iterable[Layer]) -> Self:
        settled = cls()
        for layer in layers:
            settled._lay(layer)
        settled.flags = with_order_written(settled.flags)
        return settled

    @property
    def speculates(self) -> bool:
        return bool(self.draft or types_in(self.flags))

    def _lay(self, layer: Layer) -> None:
        if layer.starts_over:
            self.draft, self.flags, self.env, self.record = None, {}, {}, layer.record
        self.build = layer.build or self.build
        self.model = layer.model or self.model
        if layer.removes_draft or (layer.draft and (self.draft or not layer.only_replaces_draft)):
            self.draft = layer.draft
        self.cards = layer.cards or self.cards
        if layer.keep_history is not None:
            self.keep_history = layer.keep_history
        self._lay_flags(layer.flags)
        self.env = {n: value for n, value in (self.env | layer.env).items() if value is not None}

    def _lay_flags(self, flags: dict[str, FlagValue | None]) -> None:
        replaced = {setting_of(name)[0] for name in flags}
        new = {name: value for name, value in flags.items() if value is not None}
        laid: dict[str, FlagValue] = {}
        for name, value in self.flags.items():
            if setting_of(name)[0] not in replaced:
                laid[name] = value
            elif rules := list_of(name):
                # A new value keeps the old one's place, or a sweep would reorder the rules too.
                for heir in [n for n in new if list_of(n) == rules][:1]:
                    laid[heir] = new.pop(heir)
        self.flags = laid | new


class PlannedConfig(Frozen):
    name: str
    baseline: str
    layers: tuple[Layer, ...]
    points: tuple[str, ...]
    only: tuple[tuple[str, ...], ...] = ()
    """The device must match a selector of each of these lists."""
    family: str | None = None
    """Its key under `configs`."""
    swept: dict[str, str] = Field(default_factory=dict)
    """Its value on each axis, in the order and spelling of its name."""
    matrix: str | None = None
    """Its matrix entry's label, such as "model=a"."""
    side: Literal["base", "head"] | None = None
    """In a comparison. A head's baseline is the same config on the base build."""

    def with_layers(self, *layers: Layer) -> Self:
        return self.model_copy(update={"layers": (*self.layers, *layers)})

    def settle(self, device: Device | None) -> Settled:
        """With no device, as it is where no `for` applies."""
        return Settled.of(
            layer
            for layer in self.layers
            if layer.selector is None or (device and matches(layer.selector, device))
        )


class PointOrigin(Frozen):
    workload: str
    swept: dict[str, str] = Field(default_factory=dict)
    """Its value on each axis, "depth" among them, in the order and spelling of its name."""

    def name_without(self, axis: str) -> str:
        """What it shares with the points that differ from it on that axis alone."""
        return self.workload + suffix_of(self.swept, axis)


class Comparison(Frozen):
    """Two builds by name. Every config runs on both."""

    base: str
    head: str


@dataclass(frozen=True, slots=True)
class Policy:
    margin: float = 0.01
    """The smallest gain worth a record, as a fraction."""
    rounds: int | None = None
    """Measure every config this many times instead of racing."""
    promote: bool = True
    check_all: bool = False
    """Check every challenger's output, and not only where a record or a gain is claimed."""


class Knob(Frozen):
    """One thing that a search may change."""

    key: str
    """As in a sweep: a flag, env.NAME, build, model or draft; or cards."""
    values: dict[str, Layer]
    """By label, in order."""


class Search(Frozen):
    start: str
    """A config's name."""
    auto: bool = True
    """Each model of card adds the knobs that apply to it; see `decide.strategies.knobs`."""
    knobs: tuple[Knob, ...] = ()
    screen: Point
    """A part of the plan's first point, which is the goal."""
    trials: int = 30
    """The most that are screened on a model of card."""
    max_kl: float | None = None
    serve_with: tuple[str, ...] = ()
    """Words that no trial takes, such as a port, for the end of the recommended command."""
    add_again: tuple[str, ...] = ()
    """Names of the user's flags that could not be kept among those, such as api-key."""

    def variants(self, configs: Iterable[PlannedConfig]) -> list[PlannedConfig]:
        """The start, with each value of each of its own knobs in turn."""
        return [
            config.with_layers(layer)
            for config in configs
            if config.name == self.start
            for knob in self.knobs
            for layer in knob.values.values()
        ]


class Commit(Frozen):
    id: str
    title: str
    published_at: str | None = Field(default=None, exclude_if=lambda url: url is None)
    """Where the repository is a folder: the address of a remote of it that has this commit."""


class Bisect(Frozen):
    """A comparison whose two builds are commits of one repository, and the line between them."""

    commits: tuple[Commit, ...]
    """From the base's to the head's, along first parents."""
    only: Literal["speed", "output"] | None = None
    drops_only: bool = False
    """A proven gain counts as no change."""


class Plan(Frozen):
    name: str
    devices: tuple[str, ...] = ()
    builds: dict[str, PlannedBuild]
    models: dict[str, ModelRequest]
    configs: tuple[PlannedConfig, ...]
    points: tuple[Point, ...]
    policy: Policy
    canary_repeats: int = 0
    budget_s: float | None = None
    is_calibration: bool = False
    is_recheck: bool = False
    """The holder's output is checked again."""
    is_sustained: bool = False
    """It begins heat-soaked, to meet a record that was set so."""
    priority: int = 0
    """Higher goes first."""
    wide_gap_nats: float | None = None
    """A greedy token further under plain decoding's choice than this is wrong. None: unchecked."""
    fastest_plain: bool = False
    """Gains are shown against the fastest config without speculation in each matrix entry."""
    comparison: Comparison | None = None
    origins: dict[str, PointOrigin] = Field(default_factory=dict)
    """By point. One that is left out is a workload of its own."""
    strategy: str = "grid"
    """What chooses the configs; see `decide.strategies`. The grid runs `configs`."""
    search: Search | None = None
    bisect: Bisect | None = None
    watch: str | None = None
    """The id of the watch that queued it."""
    note: str | None = None
    """What it is meant to test, in its author's words."""

    def model_post_init(self, context: object) -> None:
        for point in self.points:
            self.origins.setdefault(point.name, PointOrigin(workload=point.name))

    @property
    def meets_records(self) -> bool:
        """Whether each lane's holder is run beside its configs."""
        return not (self.is_calibration or self.bisect or self.holds_heads_to_bases)

    @property
    def holds_heads_to_bases(self) -> bool:
        """Whether each head meets its base alone, and has its output held against the base's.

        A watch does so without `check_all`, which elsewhere goes by the lane's one reference.
        """
        is_wanted = self.watch or (self.comparison and self.policy.check_all)
        return bool(is_wanted) and not (self.policy.promote or self.bisect)

    def configs_on(self, device: Device) -> list[PlannedConfig]:
        return [
            config
            for config in self.configs
            if all(allowed(only, device) for only in config.only)
            and (settled := config.settle(device)).model
            and settled.build
            and allowed(self.builds[settled.build].only, device)
        ]

    def with_each_knob(self) -> Self:
        """Its configs then name every build, model and file that it may come to need."""
        more = self.search.variants(self.configs) if self.search else ()
        return self.model_copy(update={"configs": (*self.configs, *more)})

    def idle_parts(self, devices: Sequence[Device]) -> list[str]:
        """What the spec says that has no effect on these devices, in case it is a slip."""
        running = {config.name for device in devices for config in self.configs_on(device)}
        layers: list[Layer | BuildLayer] = [x for config in self.configs for x in config.layers]
        layers += [layer for build in self.builds.values() for layer in build.layers]
        unmatched = [
            selector
            for selector in dict.fromkeys(layer.selector for layer in layers)
            if selector and not any(matches(selector, device) for device in devices)
        ]
        notes = [f"`for: {selector}` matches no device in use here." for selector in unmatched]
        if left_out := [config.name for config in self.configs if config.name not in running]:
            notes.append(f"Not run here, by `only` or `for`: {', '.join(left_out)}.")
        return notes

    def resolve(self, config: PlannedConfig, device: Device) -> Config:
        """Needs the builds pinned."""
        settled = config.settle(device)
        return Config(
            build=self.builds[settled.build or ""].request_for(device),
            model=self.models[settled.model or ""],
            draft=self.models[settled.draft] if settled.draft else None,
            flags=settled.flags,
            env=settled.env,
            cards=settled.cards,
            keep_history=settled.keep_history,
        )

    def require_sources_on(self, devices: Iterable[Device]) -> None:
        """Raises InputError if one of them may need a source that could not be pinned."""
        for device in devices:
            for config in self.with_each_knob().configs_on(device):
                self.resolve(config, device)

    def point(self, name: str) -> Point:
        if self.search and name == self.search.screen.name:
            return self.search.screen
        return next(point for point in self.points if point.name == name)


class FoundRecord(Frozen):
    """What a spec's `from` takes from the store."""

    record: StartingRecord
    point: Point
    """What its lane asks."""
    origin: PointOrigin


def suffix_of(labels: Mapping[str, str], without: str | None = None) -> str:
    """What swept values add to a name."""
    return "".join(f"/{axis}={label}" for axis, label in labels.items() if axis != without)
