"""Which config a search screens next, and which it hands to the race. Pure and seeded."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

Choice = tuple[int, ...]
"""An index on each axis."""


@dataclass(frozen=True)
class Axis:
    name: str
    size: int
    ordered: bool
    major: bool
    hungrier: int = 0
    """+1 if a higher index takes more memory, -1 if it takes less, 0 if there is no order."""


def _itself(choice: Choice) -> Choice:
    return choice


@dataclass(frozen=True)
class Space:
    axes: tuple[Axis, ...]
    start: Choice
    canonical: Callable[[Choice], Choice | None] = _itself
    """Maps choices that are the same config to one of them; None if it is not allowed."""


@dataclass(frozen=True)
class Probe:
    choice: Choice
    score: float | None
    """Log speed; None if the trial failed."""
    out_of_memory: bool = False
    card: str = ""


def next_choices(
    space: Space, probes: Sequence[Probe], count: int, trials_left: int, seed: int | str
) -> list[Choice]:
    """Up to `count` choices to screen, perhaps again; none when more trials can't matter."""
    if not probes:
        return [space.start]
    rng = random.Random(f"{seed}/{len(probes)}")
    tried = {probe.choice for probe in probes}
    best = (short_list(space, probes, 1) or [space.start])[0]
    near = [c for axis in range(len(best)) for c in _along(space, best, axis) if c not in tried]
    near = sorted(set(near))
    return rng.sample(near, max(0, min(count, trials_left, len(near))))


def short_list(space: Space, probes: Sequence[Probe], most: int) -> list[Choice]:
    """The choices worth racing against the start, best first. Each has run."""
    scores = _scores(probes)
    floor = scores.get(space.start, float("-inf"))
    return sorted((c for c in scores if scores[c] > floor), key=lambda c: -scores[c])[:most]


def effects(
    space: Space, probes: Sequence[Probe], choice: Choice
) -> dict[str, tuple[float, float]]:
    """For each axis, the mean and deviation of the log gain of `choice`'s value over the start's.

    For an axis that `choice` leaves alone, those of its best other value.
    """
    scores, found = _scores(probes), {}
    for number, axis in enumerate(space.axes):
        line = {c[number]: scores[c] for c in _along(space, choice, number) if c in scores}
        base = line.pop(space.start[number], None)
        if base is None or not line:
            found[axis.name] = (0.0, 0.2)
        else:
            found[axis.name] = (line.get(choice[number], max(line.values())) - base, 0.02)
    return found


def _scores(probes: Sequence[Probe]) -> dict[Choice, float]:
    return {probe.choice: probe.score for probe in probes if probe.score is not None}


def _along(space: Space, choice: Choice, axis: int) -> list[Choice]:
    line = ((*choice[:axis], i, *choice[axis + 1 :]) for i in range(space.axes[axis].size))
    return [c for c in map(space.canonical, line) if c is not None]
