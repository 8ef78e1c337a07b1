"""An experiment on one model of card as a spec that needs no record: each config as it ran."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import TypeVar

from agents.protocol.builds import BuildRequest
from agents.protocol.models import ModelRequest
from orchestrator.exchange.output import Output
from orchestrator.exchange.writers.record_spec import (
    Section,
    build_section,
    prompt_lines,
    settings_section,
    workload_section,
)
from orchestrator.results.report_data import ReportData, Setup, Terms
from orchestrator.spec.spec import Determinism, Promotion
from orchestrator.spec.writing import as_yaml, quoted

Part = TypeVar("Part", BuildRequest, ModelRequest)


def patch_files(setups: Sequence[Setup]) -> dict[str, str]:
    """A file's name for each patch's text."""
    files: dict[str, str] = {}
    for patch in (patch for setup in setups for patch in setup.config.build.patches):
        files.setdefault(patch.text, _unused(patch.name, files.values()))
    return files


def standalone_spec(data: ReportData, terms: Terms, card: str) -> Output:
    """Beside it are its prompts. It names its patches as `patch_files` does."""
    own = {setup.name: setup for setup in data.setups if setup.device == card and setup.points}
    opponents = Counter(r.opponent for r in data.report.results if r.device == card and r.opponent)
    # In a store without records, a lane begins with the baseline, or else with its first config.
    setups = sorted(own.values(), key=lambda s: (-opponents[s.name], s.baseline != s.name))
    names: dict[str, str] = {}
    for setup in setups:
        plain = setup.name.replace(":", "-", 1)
        names[setup.name] = (
            _unused(plain, [*own, *names.values()]) if setup.is_holder else setup.name
        )

    builds: dict[str, BuildRequest] = {}
    models: dict[str, ModelRequest] = {}
    configs: dict[str, Section] = {}
    for setup in setups:
        config = setup.config
        configs[names[setup.name]] = {
            "build": _name_of(config.build, builds, "main"),
            "model": _name_of(config.model, models, "target"),
            **({"draft": _name_of(config.draft, models, "drafter")} if config.draft else {}),
            **settings_section(config, [p for p in terms.points if p.name in setup.points]),
        }

    prompts: dict[str, str] = {}
    workloads: dict[str, Section] = {}
    for point in terms.points:
        file = None
        if lines := prompt_lines(point):
            file = prompts.setdefault(lines, _unused("prompts.jsonl", prompts.values()))
        if running := [names[setup.name] for setup in setups if point.name in setup.points]:
            only = {"configs": running} if len(running) < len(setups) else {}
            workloads[point.name] = workload_section(point, file) | only

    files = patch_files(data.setups)
    spec = {
        "name": data.report.name,
        # Any card of that make will do.
        "devices": next(device.backend for device in data.devices if device.model == card),
        "builds": {
            name: build_section(build, [files[patch.text] for patch in build.patches])
            for name, build in builds.items()
        },
        "models": {name: model.model_dump(exclude_none=True) for name, model in models.items()},
        "configs": configs,
        "baseline": next(iter(configs)),
        "workloads": workloads,
        **_rules(data, terms),
    }
    return Output(as_yaml(quoted(spec)), beside={file: lines for lines, file in prompts.items()})


def _rules(data: ReportData, terms: Terms) -> Section:
    """Those that are not the default."""
    policy = data.report.policy
    rules: Section = {"rounds": policy.rounds} if policy.rounds else {}
    if not policy.promote or policy.margin != Promotion().margin:
        rules["promotion"] = policy.promote and {"margin": f"{policy.margin * 100:g}%"}
    if terms.canary_repeats != 1:
        rules["canary"] = bool(terms.canary_repeats) and {"repeats": terms.canary_repeats}
    if terms.wide_gap_nats != Determinism().wide_gap:
        rules["determinism"] = bool(terms.wide_gap_nats) and {"wide_gap": terms.wide_gap_nats}
    return rules


def _name_of(part: Part, named: dict[str, Part], wanted: str) -> str:
    name = next((n for n, known in named.items() if known == part), _unused(wanted, named))
    named[name] = part
    return name


def _unused(name: str, taken: Collection[str]) -> str:
    stem, dot, ending = name.partition(".")
    numbered = (f"{stem}-{number}{dot}{ending}" for number in range(2, len(taken) + 2))
    return next(free for free in (name, *numbered) if free not in taken)
