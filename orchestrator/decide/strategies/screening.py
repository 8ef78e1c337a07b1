"""The trial that would tell most about which choice is best."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from orchestrator.decide.strategies.belief import Belief, unique
from orchestrator.decide.strategies.failure_model import Flags, chance_to_run
from orchestrator.decide.strategies.space import Choice, Probe, Space
from orchestrator.decide.strategies.speed_model import Floats

# Telling apart choices that have run this often is the race's job, which it does in pairs.
MOST_REPEATS = 2
# What an untried value of a major knob is expected to gain, whatever its neighbours suggest:
# one in ten breaks the trend, as where a kernel suits one batch width, and gains about 10%.
SURPRISE = 0.01
# A search ends when no choice is expected to gain this much over the favourite.
NEGLIGIBLE = 0.0005
# The last trials go to favourites that have not run, since only what ran is handed on.
FINALISTS = 3
# Weighed for each trial, beside the favourite's neighbours: choices at random, and the best choice
# under each of some truths that fit the trials. No call grows with the number of choices.
AT_RANDOM, DRAWS = 40, 24


def generator(seed: str) -> np.random.Generator:
    return np.random.default_rng(list(seed.encode()))


def most_telling(
    space: Space, probes: Sequence[Probe], count: int, trials_left: int, rng: np.random.Generator
) -> list[Choice]:
    belief = Belief(space, probes)
    model = belief.model
    favourite, near = belief.favourite()
    pool = unique([favourite, *near])
    beside = len(pool)
    pool = unique([*pool, *belief.ran, *_at_random(space, favourite, ~belief.slight, rng)])
    pool = unique([*pool, *_drawn_as_best(belief, pool, rng)])
    worth, covariance, chance = belief.worth(pool), model.covariance(pool), belief.chance(pool)

    steady, tries = Counter(model.steady), Counter(probe.choice for probe in probes)
    is_open = (chance > 0) & [steady[c] < MOST_REPEATS and tries[c] <= MOST_REPEATS for c in pool]
    is_new = _has_an_untried_value(belief, pool) & (chance > 0.5) & (np.arange(len(pool)) < beside)
    likely = (choice for choice, own in zip(pool, chance, strict=True) if own > 0.5)
    finalists = belief.ahead_of_the_start(likely, FINALISTS)
    is_owed = np.array([choice in finalists and not steady[choice] for choice in pool])

    chosen: list[Choice] = []
    while len(chosen) < count:
        hope, telling = _prospects(worth, covariance, chance, model.noise)
        has_hope = hope.max() >= NEGLIGIBLE
        is_late = trials_left - len(chosen) <= FINALISTS
        # The first of these that is due and has a choice to offer decides.
        for is_due, among, merit in (
            (is_late, is_owed, worth),
            (hope.max() < SURPRISE, is_new, hope),
            (has_hope, telling > 0, telling),
            (True, is_owed | is_new, worth),
        ):
            if is_due and (among & is_open).any():
                index = int(np.where(among & is_open, merit, -np.inf).argmax())
                break
        else:
            break
        chosen.append(pool[index])
        # The next card should settle another doubt than this one will.
        is_open[index], shared = False, covariance[index]
        covariance = covariance - np.outer(shared, shared) / (shared[index] + model.noise**2)
    return chosen


def likeliest_to_run(
    space: Space, probes: Sequence[Probe], count: int, rng: np.random.Generator
) -> list[Choice]:
    """For a search in which nothing has run yet, as when its start does not fit."""
    start, hungrier = space.start, np.array([axis.hungrier for axis in space.axes], dtype=int)
    leanest = tuple(
        {1: 0, 0: given, -1: axis.size - 1}[axis.hungrier]
        for axis, given in zip(space.axes, start, strict=True)
    )
    near = (other for axis in range(len(start)) for other in space.along(start, axis))
    far = _at_random(space, start, np.ones(len(start), dtype=bool), rng)
    pool = unique([start, space.canonical(leanest), *near, *far])
    chance = chance_to_run(space, probes, pool)
    ranked = np.lexsort((np.array(pool) @ hungrier, -chance))
    return [pool[index] for index in ranked[:count] if chance[index] > 0]


def _prospects(
    worth: Floats, covariance: Floats, chance: Floats, noise: float
) -> tuple[Floats, Floats]:
    """Each choice's expected gain over the first, and how much its trial would settle.

    A trial settles a share of the doubt about each choice's gain, which counts by its hope.
    """
    with_gain = covariance - covariance[0]
    doubt = np.maximum(with_gain.diagonal() - with_gain[:, 0], 1e-12)
    # A logistic curve, which is the normal one with heavier tails: the model is only roughly right.
    scale = np.sqrt(doubt) / 1.7
    hope = scale * np.logaddexp(0, (worth - worth[0]) / scale) * chance
    telling = (hope**2 / doubt) @ with_gain**2 / (covariance.diagonal() + noise**2)
    return hope, telling * chance


def _has_an_untried_value(belief: Belief, pool: Sequence[Choice]) -> Flags:
    """On a major axis. One trial does not count if it may well have been a dip."""
    model, choices = belief.model, np.array(pool)[:, None]
    size = len(belief.space.axes)
    steady, sure = (np.reshape(tried, (-1, size)) for tried in (model.steady, model.beyond_doubt))
    is_tried = (choices == sure).any(axis=1) | ((choices == steady).sum(axis=1) > 1)
    result: Flags = (~is_tried & [axis.major for axis in belief.space.axes]).any(axis=1)
    return result


def _at_random(
    space: Space, choice: Choice, free: Flags, rng: np.random.Generator
) -> list[Choice | None]:
    """With about three of the free axes moved."""
    drawn = rng.integers([axis.size for axis in space.axes], size=(AT_RANDOM, len(choice)))
    moves = free & (rng.random(drawn.shape) * free.sum() < 3)
    return [space.canonical(c) for c in unique(map(tuple, np.where(moves, drawn, choice).tolist()))]


def _drawn_as_best(
    belief: Belief, pool: Sequence[Choice], rng: np.random.Generator
) -> list[Choice | None]:
    """Knobs that do little are chosen each by itself, so that one trial tests several of them."""
    space, favourite = belief.space, pool[0]
    slight = np.flatnonzero(belief.slight)
    plain = np.where(belief.slight, favourite, pool)
    turned = [
        (*favourite[:axis], index, *favourite[axis + 1 :])
        for axis in slight
        for index in range(space.axes[axis].size)
    ]
    draws = belief.model.draws([*plain.tolist(), *turned], DRAWS, rng)
    runs = rng.random((len(pool), DRAWS)) < belief.chance(pool)[:, None]
    best = plain[np.where(runs, draws[: len(pool)], -np.inf).argmax(axis=0)]
    row = len(pool)
    for axis in slight:
        best[:, axis] = draws[row : row + space.axes[axis].size].argmax(axis=0)
        row += space.axes[axis].size
    return [space.canonical(choice) for choice in unique(map(tuple, best.tolist()))]
