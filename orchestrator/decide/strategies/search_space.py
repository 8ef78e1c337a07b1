"""A search's knobs on one model of card, and the config that each choice of them stands for."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial

from agents.protocol.config import Config, FlagValue, SearchFacts
from agents.protocol.devices import Device
from agents.protocol.flags import settings_of, without_settings
from agents.protocol.selectors import allowed
from agents.protocol.sizes import batch_sizes, shares_cache, slots_for, whole_number
from agents.protocol.speculation import speculates, without_speculation
from orchestrator.decide.strategies.knobs import KNOBS, Case, Row, Value
from orchestrator.decide.strategies.space import Axis, Choice, Space
from orchestrator.model.lanes import changes_the_output
from orchestrator.model.plan import Knob, Layer, Plan, PlannedConfig, Settled

_AS_IT_IS = "as-given"
_ROWS = {row.key: row for row in KNOBS}
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


@dataclass(frozen=True)
class Dial:
    """A knob, with the start's own value among its values."""

    row: Row
    labels: tuple[str, ...]
    layers: tuple[Layer, ...]
    start: int

    @property
    def is_lossy(self) -> bool:
        return self.row.key == "model" or any(map(changes_the_output, self.row.key.split("+")))

    def first_alike(self, at: int, followed: str) -> int:
        """Unset, it has the value `followed`. Of the two ways to say that, the start's is first."""
        values = [followed if x in (_label(None), _AS_IT_IS) else x for x in self.labels]
        return self.start if values[at] == values[self.start] else values.index(values[at])


class SearchSpace:
    """Lossy knobs are not screened: a trial shows nothing of what they cost."""

    def __init__(
        self,
        plan: Plan,
        device: Device,
        facts: SearchFacts | None,
        resolve: Callable[[PlannedConfig], Config] | None = None,
    ) -> None:
        """`resolve` is for a plan whose builds are not pinned yet."""
        assert plan.search
        self._resolve = resolve or partial(plan.resolve, device=device)
        self._plan, self._device, self._goal = plan, device, plan.points[0]
        self.start: PlannedConfig = next(c for c in plan.configs if c.name == plan.search.start)
        self._settled = self.start.settle(device)
        self._config = self._resolve(self.start)
        own = [self._allowed(knob) for knob in plan.search.knobs]
        may_speculate = any(self._with(x).speculates for knob in own for x in knob.values.values())
        lossy = plan.search.max_kl is not None
        given = self._config, self._goal, device
        case = Case(*given, facts, may_speculate, lossy) if facts else None
        taken = {knob.key for knob in own}
        found = _knobs_for(case) if case and plan.search.auto else ()
        knobs = [*(k for k in found if taken.isdisjoint(k.key.split("+"))), *own]
        dials = [self._dial(knob, case) for knob in knobs]
        turning = {dial.row.key for dial in dials if len(dial.labels) > 1}
        dials = [_without_twins(d, case) if d.row.follows not in turning else d for d in dials]
        dials = [dial for dial in dials if len(dial.labels) > 1]
        has_cards = self._settled.cards > 1 or any(dial.row.key == "cards" for dial in dials)
        dials = [dial for dial in dials if has_cards or dial.row.needs != "several cards"]
        self.dials = [dial for dial in dials if not dial.is_lossy]
        self.lossy = [dial for dial in dials if dial.is_lossy]
        self.space = Space(
            tuple(_axis(dial) for dial in self.dials),
            tuple(dial.start for dial in self.dials),
            self._canonical,
        )
        self._deciding = [
            at for at, d in enumerate(self.dials) if d.row.key in ("draft", "spec-type", "cards")
        ]
        places = {dial.row.key: at for at, dial in enumerate(self.dials)}
        self._followers = [
            (at, places[dial.row.follows])
            for at, dial in enumerate(self.dials)
            if dial.row.follows in places
        ]
        self._met = cache(self._needs_met)

    def labels_of(self, choice: Choice) -> dict[str, str]:
        """Of what differs from the start."""
        turned = zip(self.dials, choice, strict=True)
        return {dial.row.key: dial.labels[at] for dial, at in turned if at != dial.start}

    def choice_of(self, labels: Mapping[str, str]) -> Choice | None:
        """None for what a release with other knobs tried."""
        known = {dial.row.key: dial.labels for dial in (*self.dials, *self.lossy)}
        if not all(label in known.get(key, ()) for key, label in labels.items()):
            return None
        return tuple(
            dial.labels.index(labels[dial.row.key]) if dial.row.key in labels else dial.start
            for dial in self.dials
        )

    def config_of(self, labels: Mapping[str, str]) -> Config:
        dials = {dial.row.key: dial for dial in (*self.dials, *self.lossy)}
        layers = [dials[key].layers[dials[key].labels.index(x)] for key, x in labels.items()]
        if any(layer.removes_draft for layer in layers):
            plain = without_speculation(self._config).flags
            layers.insert(0, Layer(flags=dict.fromkeys(self._config.flags.keys() - plain.keys())))
        config = self._resolve(self.start.with_layers(*layers))
        if speculates(self._config) and not speculates(config):
            config = without_speculation(config)
        return self._with_what_follows(config, labels)

    def _with_what_follows(self, config: Config, labels: Mapping[str, str]) -> Config:
        follows: dict[str, FlagValue] = {}
        batch, ubatch = batch_sizes(config.flags)
        if "ubatch-size" in labels and ubatch > batch:
            follows["batch-size"] = str(ubatch)
        settings = settings_of(config.flags)
        if "q" in str(settings.get("cache-type-v")) and settings.get("flash-attn") is False:
            follows["flash-attn"] = "on"
        context = whole_number(config.flags, "ctx-size")
        if context and "parallel" in labels and not shares_cache(config.flags):
            # Each client keeps the context that it had.
            now, then = (slots_for(c, self._goal.concurrency) for c in (config, self._config))
            follows["ctx-size"] = str(context // then * now)
        kept = without_settings(config.flags, follows)
        return config.model_copy(update={"flags": kept | follows})

    def _with(self, *layers: Layer) -> Settled:
        return self.start.with_layers(*layers).settle(self._device)

    def _allowed(self, knob: Knob) -> Knob:
        values = {
            label: layer
            for label, layer in knob.values.items()
            if not layer.build or allowed(self._plan.builds[layer.build].only, self._device)
        }
        return knob.model_copy(update={"values": values})

    def _dial(self, knob: Knob, case: Case | None) -> Dial:
        values = dict(knob.values)
        is_numeric = all(map(_NUMBER.fullmatch, values))
        row = _ROWS.get(knob.key) or Row(knob.key, lambda case: (), ordered=is_numeric)
        start = next((x for x, layer in values.items() if self._changes_nothing(layer)), None)
        in_effect = row.in_effect(case) if case else None
        if in_effect is not None and (start is None or _label(in_effect) in values):
            start = _label(in_effect)
            values[start] = Layer()
        elif start is None:
            given = settings_of(self._settled.flags).get(knob.key.partition("+")[0])
            given = str(self._settled.cards) if knob.key == "cards" else given
            given = given if given is not None or case is None else _label(row.default(case))
            takes_any = is_numeric or row.follows
            is_known = given in values or (takes_any and _NUMBER.fullmatch(str(given)))
            is_half = "+" in knob.key and knob.key.partition("+")[0] in self._settled.flags
            start = str(given) if is_known and not is_half else _AS_IT_IS
            values[start] = Layer()
        labels = list(values)
        if is_numeric:
            labels.sort(key=lambda label: float(label) if label != _AS_IT_IS else float("inf"))
        return Dial(row, tuple(labels), tuple(values[x] for x in labels), labels.index(start))

    def _changes_nothing(self, layer: Layer) -> bool:
        def meaning(settled: Settled) -> object:
            return {**vars(settled), "flags": settings_of(settled.flags)}

        return meaning(self._with(layer)) == meaning(self._settled)

    def _canonical(self, choice: Choice) -> Choice | None:
        met = self._met(tuple(choice[at] for at in self._deciding))
        if met is None:
            return None
        turned = zip(self.dials, choice, strict=True)
        indices = [at if dial.row.needs in met else dial.start for dial, at in turned]
        for own, other in self._followers:
            followed = self.dials[other].labels[indices[other]]
            indices[own] = self.dials[own].first_alike(indices[own], followed)
        return tuple(indices)

    def _needs_met(self, indices: Choice) -> frozenset[str | None] | None:
        """None if it asks for two drafters."""
        dials = [self.dials[at] for at in self._deciding]
        labels = {
            d.row.key: d.labels[at] for d, at in zip(dials, indices, strict=True) if at != d.start
        }
        config = self.config_of(labels)
        if (
            config.draft
            and "mtp" in str(settings_of(config.flags).get("spec-type"))
            and labels.keys() & {"draft", "spec-type"}
        ):
            return None
        met = {"speculation": speculates(config), "several cards": config.cards > 1, None: True}
        return frozenset(need for need, is_met in met.items() if is_met)


def _knobs_for(case: Case) -> Iterator[Knob]:
    for row in KNOBS:
        flags = [key for key in row.key.split("+") if key not in ("draft", "cards")]
        is_offered = all(key.startswith("env.") or key in case.facts.hints for key in flags)
        if is_offered and (values := row.values(case)):
            yield Knob(key=row.key, values={_label(v): _layer(row, v) for v in values})


def _without_twins(dial: Dial, case: Case | None) -> Dial:
    """For a dial that may follow a knob which stays as it is."""
    if not (case and dial.row.follows):
        return dial
    followed = _label(_ROWS[dial.row.follows].in_effect(case))
    kept = [at for at in range(len(dial.labels)) if dial.first_alike(at, followed) == at]
    labels, layers = [dial.labels[at] for at in kept], [dial.layers[at] for at in kept]
    return Dial(dial.row, tuple(labels), tuple(layers), kept.index(dial.start))


def _label(value: Value) -> str:
    return "null" if value is None else str(value)


def _layer(row: Row, value: Value) -> Layer:
    text = None if value is None else str(value)
    removed: dict[str, FlagValue | None] = dict.fromkeys(row.replaces)
    if row.key == "draft":
        return Layer(removes_draft=True)
    if row.key == "cards":
        return Layer(cards=int(str(value)), flags=removed)
    if row.key.startswith("env."):
        return Layer(env={row.key.removeprefix("env."): text})
    return Layer(flags=removed | dict.fromkeys(row.key.split("+"), text))


def _axis(dial: Dial) -> Axis:
    row = dial.row
    return Axis(row.key, len(dial.labels), row.ordered, row.major, row.hungrier)
