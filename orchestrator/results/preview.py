"""What a spec would do, worked out offline. These models are the JSON of `paddock plan`."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from pathlib import Path
from statistics import fmean

from pydantic import Field

from agents.protocol.config import FlagValue, Point
from agents.protocol.devices import Device
from agents.protocol.flags import settings_of
from agents.protocol.selectors import select
from agents.system.frozen import Frozen, content_hash
from agents.system.secrecy import Secrets
from agents.workloads.requests import requests_for
from orchestrator.decide.evidence import Contender, Evidence, Lane
from orchestrator.decide.trial_estimate import expected_trials, of_a_bisection, of_a_search
from orchestrator.model.lanes import lane_settings
from orchestrator.model.plan import Plan, PlannedConfig
from orchestrator.model.refusals import by_cause, left_out_sentences
from orchestrator.results.past_runs import PastRun, PastRuns
from orchestrator.results.preview_holders import Meeting, meetings
from orchestrator.results.preview_knobs import knob_lines
from orchestrator.results.preview_parts import (
    Part,
    build_parts,
    dataset_parts,
    holder_parts,
    model_parts,
)
from orchestrator.results.preview_refusals import Foreseen, Foresight
from orchestrator.results.tries import TriedBefore
from orchestrator.spec.load import LoadedSpec
from orchestrator.store.records import Holding

# They are listed only at submission. This is a month of llama.cpp, and twice as many add one step.
ASSUMED_COMMITS = 256
# With no earlier trial of the model here, a mid-sized model on a mid-range card is assumed.
_GUESSED_TPS = 30
_GUESSED_LOAD_S = 5
# Cards read a prompt some 10 to 30 times as fast as they write.
_PREFILL_SPEED_UP = 15
# Typical of the known sets, without thinking.
_ANSWER_TOKENS = 300
# For a dataset that is still on the hub.
_GUESSED_PER_ROUND = 8


class ConfigPreview(Frozen):
    name: str
    device: str | None
    build: str | None
    model: str | None
    draft: str | None
    flags: dict[str, FlagValue]
    env: dict[str, str]
    cards: int
    is_baseline: bool
    workloads: tuple[str, ...]
    record: str | None
    """The id of the record that it starts from."""
    refusal: str | None = None
    """Why `run` would refuse it."""
    left_out: dict[str, str] = Field(default_factory=dict)
    """By workload, why it has no room for that one. It runs the others."""


class DevicePreview(Frozen):
    model: str | None
    """None where no device of this host matches: the figures then stand for any one card."""
    ids: tuple[str, ...]
    trials: int
    most_trials: int
    estimated_s: float
    estimate_is_a_guess: bool
    precedent: PastRun


class Preview(Frozen):
    name: str
    devices: tuple[DevicePreview, ...]
    unresolved_devices: tuple[str, ...]
    notes: tuple[str, ...]
    builds: tuple[Part, ...]
    models: tuple[Part, ...]
    record_holders: tuple[Part, ...]
    configs: tuple[ConfigPreview, ...]
    workloads: tuple[Point, ...]
    trials: int
    estimated_s: float
    budget_s: float | None
    datasets: tuple[Part, ...]
    priority: int
    fastest_plain: bool
    wide_gap_nats: float | None
    refusals: tuple[str, ...] = ()
    """One sentence for each cause."""
    knobs: tuple[str, ...] = ()
    """Of a search, in lines."""
    note: str | None = None
    tried_before: tuple[TriedBefore, ...] = ()
    """Only of configs whose content is known offline. `run` tells of the others."""

    @property
    def runs_nothing(self) -> bool:
        return bool(self.configs) and all(config.refusal for config in self.configs)


@dataclass(frozen=True)
class _Entrant:
    config: PlannedConfig
    device: Device | None
    foreseen: Foreseen
    meetings: Sequence[Meeting]

    @property
    def points(self) -> tuple[str, ...]:
        """Those that it would run."""
        own = () if self.foreseen.refusal else self.config.points
        return tuple(point for point in own if point not in self.foreseen.left_out)


def preview(
    loaded: LoadedSpec,
    groups: Sequence[Sequence[Device]],
    past_runs: PastRuns,
    model_folders: Sequence[Path] = (),
) -> Preview:
    plan = loaded.plan
    groups = groups or [[]]
    placed = [device for group in groups for device in group]
    foresight, holdings = Foresight(loaded, model_folders), past_runs.holdings()
    entrants = [_entrants(loaded, group, foresight, holdings) for group in groups]
    devices = [_device(plan, *each, past_runs) for each in zip(groups, entrants, strict=True)]
    configs = tuple(_config(entrant) for own in entrants for entrant in own)
    met = {m.holder for own in entrants for e in own for m in e.meetings if m.point in e.points}
    holders: dict[str | None, Holding] = {}
    for held in (held for held in holdings if held.config.fingerprint in met):
        holders.setdefault(held.config.fingerprint, held)
    report = Preview(
        name=plan.name,
        note=plan.note,
        tried_before=past_runs.tried(loaded, [own[0] for own in groups if own], model_folders),
        devices=tuple(devices),
        unresolved_devices=tuple(s for s in plan.devices if not select([s], placed)),
        notes=(*loaded.notes, *(plan.idle_parts(placed) if placed else ())),
        refusals=_refusals(configs, several_cards=len(groups) > 1),
        knobs=tuple(x for own in groups if own for x in knob_lines(loaded, own, foresight)),
        builds=tuple(build_parts(loaded)),
        models=tuple(model_parts(loaded, model_folders)),
        datasets=tuple(dataset_parts(loaded)),
        record_holders=tuple(holder_parts(holders.values(), model_folders)),
        configs=configs,
        workloads=plan.points,
        trials=sum(device.trials for device in devices),
        estimated_s=sum(device.estimated_s for device in devices),
        budget_s=plan.budget_s,
        priority=plan.priority,
        fastest_plain=plan.fastest_plain,
        wide_gap_nats=plan.wide_gap_nats,
    )
    held_configs = [held.config.config for held in holders.values()]
    return Secrets(report, plan.builds, held_configs).hidden(report)


def _entrants(
    loaded: LoadedSpec, group: Sequence[Device], foresight: Foresight, holdings: Sequence[Holding]
) -> list[_Entrant]:
    device = group[0] if group else None
    holdings = [held for held in holdings if device and held.lane.fields.card == device.model]
    entrants = []
    for config in loaded.plan.configs_on(device) if device else loaded.plan.configs:
        met = [*meetings(loaded, config, device, holdings)] if device else []
        foreseen = foresight.of(config, group, is_holder=any(m.is_the_holder for m in met))
        entrants.append(_Entrant(config, device, foreseen, met))
    return entrants


def _refusals(configs: Sequence[ConfigPreview], *, several_cards: bool) -> tuple[str, ...]:
    named = {config.name + f" on {config.device}" * several_cards: config for config in configs}
    refused = by_cause((name, config.refusal) for name, config in named.items() if config.refusal)
    return (
        *(f"{names} will be refused. {why}" for names, why in refused),
        *left_out_sentences({name: config.left_out for name, config in named.items()}),
    )


def _config(entrant: _Entrant) -> ConfigPreview:
    config, device = entrant.config, entrant.device
    settled = config.settle(device)
    return ConfigPreview(
        name=config.name,
        device=device.model if device else None,
        is_baseline=config.name == config.baseline,
        workloads=config.points,
        record=settled.record.id if settled.record else None,
        refusal=entrant.foreseen.refusal,
        left_out=entrant.foreseen.left_out,
        **{k: getattr(settled, k) for k in ("build", "model", "draft", "flags", "env", "cards")},
    )


def _device(
    plan: Plan, group: Sequence[Device], entrants: Sequence[_Entrant], past_runs: PastRuns
) -> DevicePreview:
    device = group[0] if group else None
    lanes = _lanes(plan, entrants)
    own = {entrant.config.name: entrant.config for entrant in entrants}
    points: dict[str, list[str]] = {}
    for point, lane in lanes:
        for name in lane.contenders:
            points.setdefault(name, []).append(point)
    configs = [
        (own.get(name) or PlannedConfig(name=name, baseline=name, layers=(), points=())).model_copy(
            update={"points": tuple(at)}
        )
        for name, at in points.items()
    ]
    contenders = tuple(Contender(name, name, only_defends=name not in own) for name in points)
    evidence = Evidence(contenders, tuple(lane for _, lane in lanes))
    likely, most = expected_trials(evidence, plan.policy)
    if plan.bisect:
        likely, most = of_a_bisection(ASSUMED_COMMITS)
    if plan.search:
        likely, most = map(sum, zip((likely, most), of_a_search(plan.search.trials), strict=True))
    model = plan.models.get(entrants[0].config.settle(device).model or "")
    precedent = past_runs.of(device, model, plan, len(lanes)) if device and model else PastRun()
    return DevicePreview(
        model=device.model if device else None,
        ids=tuple(each.id for each in group),
        trials=likely,
        most_trials=most,
        estimated_s=estimated_s(plan, configs, likely, precedent.seconds_per_token),
        estimate_is_a_guess=not precedent.seconds_per_token,
        precedent=precedent,
    )


def _lanes(plan: Plan, entrants: Sequence[_Entrant]) -> list[tuple[str, Lane]]:
    """Each with its point. A holder that is none of the spec's configs goes by its fingerprint."""
    # Lanes need the weights' hashes. Until then, where the model is from stands in.
    sharers: dict[tuple[str, str, str | None], list[str]] = {}
    ours = {m.holder: e.config.name for e in entrants for m in e.meetings if m.is_the_holder}
    for entrant in entrants:
        settled = entrant.config.settle(entrant.device)
        model = plan.models.get(settled.model or "")
        weights = model.model_dump() if model else settled.model
        holders = {meeting.point: meeting.holder for meeting in entrant.meetings}
        for point in entrant.points:
            settings = lane_settings(settings_of(settled.flags), plan.point(point))
            kind = content_hash([weights, settled.cards, settings])
            sharers.setdefault((point, kind, holders.get(point)), []).append(entrant.config.name)
    lanes = []
    for key, names in sharers.items():
        point, _, holder = key
        first = ours.get(holder, holder) if holder else names[0]
        contenders = tuple(dict.fromkeys([first, *names]))
        lanes.append((point, Lane(str(key), "decode_tps", contenders, first, held=bool(holder))))
    return lanes


def estimated_s(
    plan: Plan, configs: Sequence[PlannedConfig], trials: int, seconds_per_token: float | None
) -> float:
    """`seconds_per_token` is of earlier trials as a whole, the load included."""
    if not configs:
        return 0.0
    timed = {point.name: _timed_tokens(point) for point in plan.points}
    scored = {point.name: _scored_tokens(point) for point in plan.points}
    # The check of determinism costs each config at most one more pass over its prompts.
    is_checked = plan.wide_gap_nats and any(config.settle(None).speculates for config in configs)
    passes = trials + (len(configs) if is_checked else 0)
    tokens = passes * fmean(sum(timed[name] for name in config.points) for config in configs)
    tokens += sum(scored[name] for config in configs for name in config.points)
    if seconds_per_token:
        return tokens * seconds_per_token
    loads = trials * fmean(len(config.points) for config in configs)
    return loads * _GUESSED_LOAD_S + tokens / _GUESSED_TPS


def _timed_tokens(point: Point) -> float:
    """A trial's work at this point, in tokens written."""
    if point.llama_bench:
        requests = point.llama_bench.repetitions
    elif point.dataset and not point.problems:
        requests = point.per_round or _GUESSED_PER_ROUND
    else:
        requests = len(requests_for(point, 0))
    read = point.depth + requests * (point.prompt_tokens or 0)
    # Requests that are sent together share the card's time, though not for free.
    return requests * point.tokens / sqrt(point.concurrency) + read / _PREFILL_SPEED_UP


def _scored_tokens(point: Point) -> int:
    """Once for each config."""
    problems = sum(problem.scorer is not None for problem in point.problems)
    return problems * min(point.score_tokens or point.tokens, _ANSWER_TOKENS)
