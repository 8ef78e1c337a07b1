"""Three rules that people use instead. Each returns the config that it would promote, if any."""

import math
from collections.abc import Sequence
from statistics import fmean, median, variance

from benchmarks.simulated_card import Card, Result
from orchestrator.decide import dips
from orchestrator.decide.intervals import Mean
from orchestrator.decide.ledger import MOST_RERUNS
from orchestrator.decide.running_order import balanced

MARGIN = math.log1p(0.01)
GRID_ROUNDS, GRID_ALPHA = 20, 0.01


def best_number(card: Card) -> int | None:
    """Run everything once and promote the largest."""
    configs = range(len(card.truth.speeds))
    return max(configs, key=lambda config: card.run(config, 0).speeds[0]) or None


def margin(card: Card) -> int | None:
    """Then run the leader and the incumbent in ABBA order, and promote above max(1%, 2 CV)."""
    configs = range(len(card.truth.speeds))
    speeds = [card.run(config, 0).speeds[0] for config in configs]
    leader = max(configs[1:], key=speeds.__getitem__)
    logs: dict[int, list[float]] = {0: [], leader: []}
    for config, round_number in ((0, 1), (leader, 1), (leader, 2), (0, 2)):
        logs[config].append(math.log(card.run(config, round_number).speeds[0]))
    cv = math.sqrt(fmean(variance(values) for values in logs.values()))
    return leader if fmean(logs[leader]) - fmean(logs[0]) > max(MARGIN, 2 * cv) else None


def grid(card: Card) -> int | None:
    """Run everything 20 times, rerun as Paddock does, and apply a Bonferroni paired t-test."""
    names = [str(config) for config in range(len(card.truth.speeds))]
    table: list[list[Result]] = [[] for _ in names]
    for round_number in range(GRID_ROUNDS):
        for config in map(int, balanced(names, round_number)):
            result = card.run(config, round_number)
            for _ in range(MOST_RERUNS):
                result = card.run(config, round_number) if result.rejected else result
            table[config].append(result)
    _rerun_dips(card, table)
    return grid_winner([[math.log(result.speeds[0]) for result in row] for row in table])


def grid_winner(logs: Sequence[Sequence[float]]) -> int | None:
    """From each config's log speed in each round, the incumbent's first."""
    gains = {
        config: Mean.of([ours - theirs for ours, theirs in zip(logs[config], logs[0], strict=True)])
        for config in range(1, len(logs))
    }
    tail = GRID_ALPHA / len(gains)
    proven = [c for c, gain in gains.items() if gain.value >= MARGIN and gain.low(tail) > 0]
    return max(proven, key=lambda config: gains[config].value, default=None)


def _rerun_dips(card: Card, table: list[list[Result]]) -> None:
    paces = [[math.log(result.step_rates[0]) for result in row] for row in table]
    gaps = [dips.gaps(row) for row in paces]
    pooled = median(gap for row in gaps for gap in row)
    for config, row in enumerate(paces):
        lowest = median(row) - dips.allowance(gaps[config], pooled)
        for round_number in (number for number, pace in enumerate(row) if pace < lowest):
            for _ in range(MOST_RERUNS):
                result = card.run(config, round_number)
                if math.log(result.step_rates[0]) >= lowest:
                    table[config][round_number] = result
                    break
