"""How a trial's work is shared out among processes.

No two points share one, so that no figure depends on a spec's other points. The size of a context
sets the cache's strides, caps the batch, and picks some models' RoPE factors; and a process keeps
the pools, graphs and heat of its earlier requests.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from agents.engine.command import context_tokens_for
from agents.protocol.config import Config, Point
from agents.protocol.orders import Trial
from agents.protocol.sizes import slots_for
from agents.protocol.speculation import remembers_requests
from agents.workloads.checked import served_point
from agents.workloads.requests import Wave, waves_for


@dataclass(frozen=True)
class ServerStart:
    """The work of one process."""

    slots: int
    context_tokens: int
    """Over all slots."""
    waves: Sequence[Wave] = ()
    bench: Point | None = None
    """Set for llama-bench, which runs one test."""
    cools_first: bool = False
    untimed: bool = False
    """It ends with the canary, the transcripts and the scoring, so that none of them can warm a
    card or fill a cache before a timed request."""
    output_tasks: Sequence[int] = ()
    """By their places in the trial's."""


def server_starts(trial: Trial) -> list[ServerStart]:
    starts: list[ServerStart] = []
    # The usual servers come last, where the untimed work can follow on one.
    for point in sorted(trial.points, key=lambda p: (not p.llama_bench, -p.concurrency)):
        first, *others = _starts_for(trial, point)
        starts += [replace(first, cools_first=bool(starts)), *others]
    starts += _output_starts(trial)
    asked = [p for p in trial.points if p.name in (*trial.score_at, *trial.transcribe_at)]
    if asked or trial.canary_repeats or not starts:
        if not starts or not _has_room(starts[-1], trial.config, asked):
            starts.append(ServerStart(slots_for(trial.config, 1), trial.context_tokens))
        starts[-1] = replace(starts[-1], untimed=True)
    return starts


def _server_for(config: Config, point: Point) -> tuple[int, int]:
    """Its slots and its context, from nothing that the point's lane leaves out."""
    timed = point.model_copy(update={"score_tokens": None})
    slots = slots_for(config, point.concurrency)
    return slots, context_tokens_for(config, [timed], slots)


def _output_starts(trial: Trial) -> Iterator[ServerStart]:
    """Each on a server like the one that its point is timed on."""
    servers: dict[tuple[int, int], list[int]] = {}
    for number, task in enumerate(trial.output_tasks):
        servers.setdefault(_server_for(trial.config, served_point(task.point)), []).append(number)
    return (ServerStart(*shape, output_tasks=numbers) for shape, numbers in servers.items())


def _has_room(start: ServerStart, config: Config, points: Sequence[Point]) -> bool:
    usual = start.slots == slots_for(config, 1)
    suits = usual or all(slots_for(config, point.concurrency) == start.slots for point in points)
    needed = context_tokens_for(config, points, start.slots)
    return not start.bench and suits and start.context_tokens >= needed


def _starts_for(trial: Trial, point: Point) -> list[ServerStart]:
    if point.llama_bench:
        return [ServerStart(1, point.depth + (point.prompt_tokens or point.tokens), bench=point)]
    waves, server = waves_for(point, trial.round_number), _server_for(trial.config, point)
    return [ServerStart(*server, own) for own in _without_repeats(waves, trial.config)]


def _without_repeats(waves: Sequence[Wave], config: Config) -> list[list[Wave]]:
    if remembers_requests(config) and not config.keep_history:
        return [[wave] for wave in waves]
    servers: list[list[Wave]] = []
    seen: set[str] = set()
    for wave in waves:
        prompts = {request.prompt_sha256 for request in wave}
        if not servers or prompts & seen:
            servers.append([])
            seen.clear()
        servers[-1].append(wave)
        seen |= prompts
    return servers
