"""`paddock plan`."""

import shlex
from collections.abc import Iterator
from itertools import groupby

from agents.protocol.config import Point
from agents.protocol.flags import values_of
from agents.workloads.selection import timed_per_round
from orchestrator.model import figures
from orchestrator.render.tables import Table
from orchestrator.render.terminal.page import Page
from orchestrator.render.terminal.tries import tried_sentences
from orchestrator.results.preview import ConfigPreview, DevicePreview, Preview
from orchestrator.results.preview_parts import Part

_SCORED = {"number": "by number", "math": "by boxed value", "code": "by running the code"}


def print_preview(page: Page, preview: Preview) -> None:
    verdict = "the spec is valid" + ", but not all of it can run" * bool(preview.refusals)
    verdict = "no config can run" if preview.runs_nothing else verdict
    page.line(f"{preview.name}: {verdict}.", "bold")
    if preview.note:
        page.line(f"Note: {preview.note}")
    for title, parts in (
        ("Builds", preview.builds),
        ("Models", preview.models),
        ("Datasets", preview.datasets),
        ("Record holders that would be run again", preview.record_holders),
    ):
        if parts:
            page.heading(title)
            page.sentences(map(_part, parts))
    page.heading("Workloads")
    page.sentences(list(map(_workload, preview.workloads)) or ["The record's own [unresolved]"])
    for device, configs in groupby(preview.configs, key=lambda config: config.device):
        page.heading(f"Configs on {device}" if device else "Configs, before `for` and `only`")
        page.table(
            Table.of(["config", "build", "model", "settings"], map(_config, configs), folds=(0, 3))
        )
    if preview.knobs:
        page.heading("Search")
        page.verbatim("\n".join(preview.knobs))
    if preview.fastest_plain:
        page.line("Gains will be shown against whichever plain config proves fastest.")
    if preview.tried_before:
        page.heading("Tried before")
        page.sentences(tried_sentences(preview.tried_before))
    if preview.refusals:
        page.heading("Refused")
        page.sentences(preview.refusals)
    if preview.runs_nothing:
        return
    page.heading("Trials")
    for planned in preview.devices if preview.workloads else ():
        page.sentences(_cost(planned, preview.budget_s))
    if not preview.workloads:
        page.sentences(["Unknown until the record is found."])
    if any(part.unresolved for part in preview.datasets):
        page.sentences(["The time to score datasets that are not here yet comes on top."])
    page.sentences(
        f'Unresolved: nothing would run on "{selector}" on this host.'
        for selector in preview.unresolved_devices
    )
    if preview.notes:
        page.heading("Notes")
        page.sentences(preview.notes)


def _part(part: Part) -> str:
    remarks = ["to be downloaded"] * part.download
    remarks += [f"unresolved: {part.unresolved}"] * bool(part.unresolved)
    return f"{part.name}: {', '.join([part.source, *part.options])}" + (
        f" [{'; '.join(remarks)}]" if remarks else ""
    )


def _workload(point: Point) -> str:
    depth = f" at depth {point.depth:,}" * bool(point.depth)
    if bench := point.llama_bench:
        test = f"pp{point.prompt_tokens}" if point.prompt_tokens else f"tg{point.tokens}"
        repeats = figures.counted(bench.repetitions, "repetition")
        return f"{point.name}: llama-bench {test}{depth}, {repeats}, decided by {point.metric}"
    words = [
        _prompts(point) + depth,
        f"{'' if point.ignore_eos else 'up to '}{point.tokens} tokens each",
        f"temperature {point.temperature:g}",
    ]
    words += [f"thinking {'on' if point.thinking else 'off'}"] * (point.thinking is not None)
    words += [f"{point.concurrency} at once"] * (point.concurrency > 1)
    words.append(f"decided by {point.metric}")
    if scorer := next((problem.scorer for problem in point.problems), None):
        longest = point.score_tokens or point.tokens
        words.append(f"scored {_SCORED[scorer]} on answers of up to {longest} tokens")
    return f"{point.name}: {', '.join(words)}"


def _prompts(point: Point) -> str:
    if point.suite:
        padded = f", in prompts of {point.prompt_tokens} tokens" * bool(point.prompt_tokens)
        return f"suite {point.suite}{padded}"
    if point.prompts:
        return figures.counted(len(point.prompts), "prompt")
    timed = timed_per_round(point)
    if point.prompt_tokens:
        return f"{figures.counted(timed or 1, 'seeded text')} of {point.prompt_tokens} tokens"
    if not point.problems:
        return f"{point.dataset} [unresolved]"
    classes = list(dict.fromkeys(problem.prompt_class for problem in point.problems))
    remarks = [", ".join(classes) if len(classes) <= 8 else f"{len(classes)} classes"]
    remarks = remarks * (len(classes) > 1) + [f"{timed} timed in each round"] * bool(timed)
    counted = f"{figures.counted(len(point.problems), 'prompt')} of {point.dataset}"
    return f"{counted} ({'; '.join(remarks)})" if remarks else counted


def _config(config: ConfigPreview) -> list[str]:
    settings = [f"{name}={shlex.quote(value)}" for name, value in config.env.items()]
    for name, value in config.flags.items():
        settings += [f"{name}={shlex.quote(v)}" for v in values_of(value)] or [
            name if value else f"{name}=false"
        ]
    if config.cards > 1:
        settings.append(f"({config.cards} cards)")
    return [
        config.name + (" (baseline)" if config.is_baseline else ""),
        config.build or "",
        " + ".join(filter(None, (config.model, config.draft))),
        " ".join(settings),
    ]


def _cost(device: DevicePreview, budget_s: float | None) -> Iterator[str]:
    most = f", at most {device.most_trials}" if device.most_trials > device.trials else ""
    basis = (
        "a guess: this model has not run here" if device.estimate_is_a_guess else "by earlier runs"
    )
    yield (
        f"{device.model or 'On each card'}: about {device.trials} trials{most}; about "
        f"{figures.duration(device.estimated_s)} ({basis}), builds and downloads aside."
    )
    if budget_s is not None and device.estimated_s > budget_s:
        yield f"That is over the budget of {figures.duration(budget_s)}: expect `undecided`."
    noise, provable = device.precedent.noise_cv, device.precedent.provable
    if noise is None:
        yield "`paddock calibrate` measures the noise, and so the smallest gain that can be proved."
    elif provable:
        yield (
            f"At the calibrated noise of {noise:.2%}, {provable.pairs} pairs "
            f"({figures.duration(provable.seconds)}) prove a gain of {figures.gain(provable.gain)}."
        )
    else:
        yield f"The calibrated noise is {noise:.2%}, and the budget is too short to prove any gain."
