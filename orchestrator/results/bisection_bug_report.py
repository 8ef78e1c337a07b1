"""The figures and commands of a bisection that a maintainer asks for."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

from agents.protocol.builds import BuildRequest, GitSource
from agents.protocol.config import Point
from agents.system.short_hash import short_hash
from orchestrator.model import figures
from orchestrator.model.metrics import METRICS
from orchestrator.results.advice import Advice
from orchestrator.results.bisection import Bisection, Change
from orchestrator.results.bisection_words import dotted
from orchestrator.results.measured import Measured
from orchestrator.results.redaction import redacted
from orchestrator.results.serving import as_measured


def for_a_maintainer(measured: Measured, found: Bisection) -> Iterator[Advice]:
    """Figures and commands only: llama.cpp's maintainers refuse generated prose."""
    if not found.outcome or not found.changes:
        return
    change = found.changes[0]
    row, point = measured.past.config(change.config), measured.plan.point(change.workload)
    runs = [run for run in measured.past.runs if run.config is row and run.attempt]
    run = next((r for r in runs if r.id in change.attempts), runs[-1])
    assert run.attempt and row.prepared
    setting, build, model = run.attempt.setting, row.prepared.build, row.prepared.model
    card = setting.devices[0]
    hardware = (card.model, card.arch, card.driver and f"driver {card.driver}", card.host_cpu)
    facts = [
        *(line for each in found.changes for line in _evidence(each)),
        f"hardware: {', '.join(filter(None, hardware))}; {build.backend}, {build.toolchain}",
        f"model: {model.label}; requests: {_requests(point)}",
    ]
    samples = run.samples.get(point.name)
    command = setting.command_of(samples[0].server_start if samples else None)
    server = as_measured(row.config, build, command or ["llama-server"], setting.env)
    files = {each.path for each in (model, row.prepared.draft) if each}
    server = replace(
        server,
        program=f"build/bin/{PurePath(server.program).name}",
        arguments=tuple(
            PurePath(word).name if word in files else word for word in server.arguments
        ),
        env={name: value for name, value in server.env.items() if name != "LD_LIBRARY_PATH"},
    )
    # Only now: the recipes are slow to import.
    from orchestrator.results.commands import build_commands, comment

    request = _from_its_remote(row.config.build, measured)
    request, words, env = redacted((request, server.arguments, server.env), row.config)
    lines = [
        *map(comment, facts),
        build_commands(request, build) or "",
        replace(server, arguments=words, env=env).line,
    ]
    yield Advice(text="The figures and commands for a bug report:", command="\n".join(lines))


def _from_its_remote(request: BuildRequest, measured: Measured) -> BuildRequest:
    source, bisect = request.source, measured.plan.bisect
    assert bisect and isinstance(source, GitSource)
    url = next(each.published_at for each in bisect.commits if each.id == source.commit)
    source = source.model_copy(update={"url": url or source.url})
    return request.model_copy(update={"source": source})


def _evidence(change: Change) -> Iterator[str]:
    first = f"first {'faster' if (change.gain or 0) > 0 else 'bad'} commit"
    if change.commit:
        yield f"{first}: {change.commit} {change.title}"
    else:
        yield f"{first}: one of the {change.commits} in {dotted(change.range)}"
    before, after = (short_hash(commit) for commit in change.range)
    if change.kind == "output":
        yield f"mean KL of {after}'s greedy output from {before}'s: {change.kl:.3g}"
        return
    speeds = (
        f"{figures.number(change.before)} at {before}, {figures.number(change.after)} at {after}"
    )
    proof = f"95% interval, {len(change.attempts)} pairs"
    gain = figures.gain_with_interval(change.estimate)
    yield f"{METRICS[change.metric].in_words}: {speeds}; speed {gain}, {proof}"


def _requests(point: Point) -> str:
    parts = (
        point.prompt_tokens and f"{point.prompt_tokens} prompt tokens",
        f"{point.tokens} tokens generated",
        point.depth and f"depth {point.depth}",
        not point.llama_bench and f"temperature {point.temperature:g}",
        point.concurrency > 1 and f"{point.concurrency} at once",
    )
    return ", ".join(part for part in parts if isinstance(part, str))
