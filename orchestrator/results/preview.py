"""What a spec would do, worked out offline. These models are the JSON of `paddock plan`."""

from collections.abc import Sequence
from math import sqrt
from pathlib import Path
from statistics import fmean

from agents.engine.changed_settings import clamped_settings
from agents.protocol.config import Config, FlagValue, Point
from agents.protocol.devices import Device
from agents.protocol.selectors import select
from agents.system.frozen import Frozen
from agents.system.secrecy import Secrets
from agents.workloads.requests import requests_for
from orchestrator.decide.evidence import Contender, Evidence, Lane
from orchestrator.decide.trial_estimate import expected_trials
from orchestrator.model.plan import Plan, PlannedConfig
from orchestrator.results.past_runs import PastRun, PastRuns
from orchestrator.results.preview_parts import (
    Part,
    build_parts,
    dataset_parts,
    holder_parts,
    model_parts,
)
from orchestrator.spec.load import LoadedSpec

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


def preview(
    loaded: LoadedSpec,
    groups: Sequence[Sequence[Device]],
    past_runs: PastRuns,
    model_folders: Sequence[Path] = (),
) -> Preview:
    plan = loaded.plan
    groups = groups or [[]]
    placed = [device for group in groups for device in group]
    devices = [_device(plan, group, past_runs) for group in groups]
    configs = tuple(
        _config(config, device)
        for device in (group[0] if group else None for group in groups)
        for config in (plan.configs_on(device) if device else plan.configs)
    )
    refusals = dict.fromkeys(
        f"{config.name} will be refused. {why}"
        for config in configs
        # Its flags are all that can be judged before its files are at hand.
        for why in clamped_settings(Config.model_construct(flags=config.flags), None)  # type: ignore[call-arg]
    )
    report = Preview(
        name=plan.name,
        devices=tuple(devices),
        unresolved_devices=tuple(s for s in plan.devices if not select([s], placed)),
        notes=(*loaded.notes, *(plan.idle_parts(placed) if placed else ()), *refusals),
        builds=tuple(build_parts(loaded)),
        models=tuple(model_parts(loaded, model_folders)),
        datasets=tuple(dataset_parts(loaded)),
        record_holders=tuple(holder_parts(plan, placed, past_runs, model_folders)),
        configs=configs,
        workloads=plan.points,
        trials=sum(device.trials for device in devices),
        estimated_s=sum(device.estimated_s for device in devices),
        budget_s=plan.budget_s,
        priority=plan.priority,
        fastest_plain=plan.fastest_plain,
        wide_gap_nats=plan.wide_gap_nats,
    )
    holders = list(past_runs.likely_holders(plan, placed))
    return Secrets(report, plan.builds, holders).hidden(report)


def _config(config: PlannedConfig, device: Device | None) -> ConfigPreview:
    settled = config.settle(device)
    return ConfigPreview(
        name=config.name,
        device=device.model if device else None,
        is_baseline=config.name == config.baseline,
        workloads=config.points,
        record=settled.record.id if settled.record else None,
        **{k: getattr(settled, k) for k in ("build", "model", "draft", "flags", "env", "cards")},
    )


def _device(plan: Plan, group: Sequence[Device], past_runs: PastRuns) -> DevicePreview:
    device = group[0] if group else None
    configs = plan.configs_on(device) if device else list(plan.configs)
    # Lanes need the weights' hashes. Until then, the model's name stands in.
    lanes: dict[str, list[str]] = {}
    for config in configs:
        weights = config.settle(device).model
        for point in config.points:
            lanes.setdefault(f"{point} {weights}", []).append(config.name)
    likely, most = expected_trials(
        Evidence(
            contenders=tuple(Contender(config.name, config.name) for config in configs),
            lanes=tuple(Lane(key, "decode_tps", tuple(n), n[0]) for key, n in lanes.items()),
        ),
        plan.policy,
    )
    model = plan.models.get(configs[0].settle(device).model or "")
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


def estimated_s(
    plan: Plan, configs: Sequence[PlannedConfig], trials: int, seconds_per_token: float | None
) -> float:
    """`seconds_per_token` is of earlier trials as a whole, the load included."""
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
