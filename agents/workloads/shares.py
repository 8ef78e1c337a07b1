"""How a trial's work is shared out among processes: as few as keep every request fresh."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from agents.contract import Config, Point, Trial
from agents.engine.command import context_tokens_for, slots_for
from agents.engine.speculation import remembers_requests
from agents.workloads.checked import served_point
from agents.workloads.requests import Request, requests_for

Wave = Sequence[Request]
"""Requests that are sent at the same moment: one, unless the point has a concurrency."""


@dataclass(frozen=True)
class Share:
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


def share_out(trial: Trial) -> list[Share]:
    shares: list[Share] = []
    for group in _groups(trial):
        first, *others = _shares_of(trial, group)
        shares += [replace(first, cools_first=group[0].name in trial.fresh_at), *others]
    shares += _output_shares(trial)
    usual = Share(slots_for(trial.config, 1), trial.context_tokens)
    asked = {*trial.score_at, *trial.transcribe_at}
    if asked or trial.canary_repeats or not shares:
        last = shares[-1] if shares else None
        if last is None or last.bench or (asked and not _has_room(last, usual, asked)):
            shares.append(usual)
        shares[-1] = replace(shares[-1], untimed=True)
    return shares


def _output_shares(trial: Trial) -> Iterator[Share]:
    """Each on a server like the one that its point is timed on."""
    config, points = trial.config, [served_point(task.point) for task in trial.output_tasks]
    servers: dict[tuple[int, int], list[int]] = {}
    for number, point in enumerate(points):
        slots = slots_for(config, point.concurrency)
        servers.setdefault((slots, context_tokens_for(config, [point], slots)), []).append(number)
    return (Share(*shape, output_tasks=numbers) for shape, numbers in servers.items())


def _has_room(share: Share, usual: Share, points: set[str]) -> bool:
    served = {wave[0].point.name for wave in share.waves}
    return share.slots == usual.slots or points <= served


def _groups(trial: Trial) -> list[list[Point]]:
    groups: list[list[Point]] = []
    for point in trial.points:
        if not groups or point.name in trial.fresh_at:
            groups.append([])
        groups[-1].append(point)
    return groups


def _shares_of(trial: Trial, group: Sequence[Point]) -> Iterator[Share]:
    """The usual server comes last, where the untimed work can follow on it."""
    config = trial.config
    for point in group:
        if point.llama_bench:
            yield Share(1, point.depth + (point.prompt_tokens or point.tokens), bench=point)
    served = sorted((p for p in group if not p.llama_bench), key=lambda p: -p.concurrency)
    for slots, alike in groupby(served, key=lambda point: slots_for(config, point.concurrency)):
        points = list(alike)
        is_usual = slots == slots_for(config, 1)
        context = trial.context_tokens if is_usual else context_tokens_for(config, points, slots)
        waves = [wave for point in points for wave in waves_for(point, trial.round_number)]
        yield from (Share(slots, context, own) for own in _without_repeats(waves, config))


def waves_for(point: Point, round_number: int) -> list[Wave]:
    requests, size = requests_for(point, round_number), point.concurrency
    return [requests[at : at + size] for at in range(0, len(requests), size)]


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
