"""How often the ladder is right, and at what cost, on a simulated card beside three rival rules.

Run it from the repository's root: python -m benchmarks.decisions
"""

import argparse
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from benchmarks import rivals
from benchmarks.simulated_card import Card, Field, climb
from orchestrator.model.plan import Policy

QUIET, DESKTOP, NOISY = 0.0033, 0.005, 0.023
EQUAL = [100.0] * 21
# Speeds from a public sweep of draft lengths on an MI50: n-max 3, plain, n-max 2, then longer.
SWEEP = [72.2, 63.9, 72.5, 57.8, 58.1, 52.4, 30.9, 29.2, 23.7]
PLAIN_FIRST = [SWEEP[1], SWEEP[0], *SWEEP[2:]]
# Plain, then n-max 1, 2, 3, 4 and 6. Two tie, and the slower of them accepts more.
TIED = Field([71.1, 77.9, 87.3, 87.4, 79.3, 72.1], DESKTOP, acceptance={2: 0.800, 3: 0.691})


def one_ahead(gain: float) -> list[float]:
    return [100.0, 100 * (1 + gain), *(100 - 30 * step / 18 for step in range(19))]


BEST_LAST = [100.0, *reversed(one_ahead(0.05)[1:])]


@dataclass(frozen=True)
class Row:
    name: str
    noise: str
    field: Field
    target: tuple[float, float | None] | None = None
    """The share of right answers to reach, and the mean attempts not to exceed."""
    only_right: int | None = None

    def is_right(self, promoted: int | None) -> bool:
        """No record where nothing is 1% better, else a record within 1% of the best."""
        speeds = self.field.speeds
        if self.only_right is not None:
            return promoted == self.only_right
        if max(speeds) < speeds[0] * 1.01:
            return promoted is None
        return promoted is not None and speeds[promoted] * 1.01 >= max(speeds)


ROWS = (
    Row("20 equal to the incumbent", "2.3%", Field(EQUAL, NOISY), (0.99, 130)),
    Row("the same", "0.33%", Field(EQUAL, QUIET), (0.999, 50)),
    Row("the same", "2.3%, t(3)", Field(EQUAL, NOISY, heavy_tails=True), (0.99, 120)),
    Row("the same", "2.3%; incumbent 0.33%", Field(EQUAL, NOISY, QUIET), (0.99, 120)),
    Row("draft sweep, best one holds", "0.5%", Field(SWEEP, DESKTOP), (0.99, 33)),
    Row("draft sweep, plain holds", "0.5%", Field(PLAIN_FIRST, DESKTOP), (0.999, 28)),
    Row("one at +5%, 19 from 0 to −30%", "2.3%", Field(one_ahead(0.05), NOISY), (0.99, 68)),
    Row("one at +2%, the same 19", "0.33%", Field(one_ahead(0.02), QUIET), (0.999, 54)),
    Row("the same", "2.3%", Field(one_ahead(0.02), NOISY), (0.65, 110)),
    Row("two tie, one accepts more", "0.5%", TIED, only_right=2),
    Row("20 equal", "0.33%; prompts 2%", Field(EQUAL, QUIET, prompt_noise=0.02), (0.99, None)),
    Row("one at +5%", "0.33%; prompts 2%", Field(one_ahead(0.05), QUIET, prompt_noise=0.02)),
    Row("one equal", "8.8%; incumbent 0.33%", Field(EQUAL[:2], 0.088, QUIET), (0.99, None)),
    Row("66 lanes, 3 equal configs", "2.3%", Field(EQUAL[:3], NOISY, lanes=66), (0.99, None)),
    Row(
        "8 equal, half of the prompts loop",
        "2.3%",
        Field(EQUAL[:8], NOISY, looping=0.5),
        (0.99, None),
    ),
    Row(
        "8 equal, the card heats up", "0.5%", Field(EQUAL[:8], DESKTOP, heats_up=True), (0.99, None)
    ),
    Row(
        "one at +5%, the card heats up",
        "0.5%",
        Field(one_ahead(0.05)[:8], DESKTOP, heats_up=True),
        (0.99, None),
    ),
    Row("4 equal, at two speeds", "2.3%", Field(EQUAL[:4], NOISY, two_speeds=True), (0.99, None)),
    Row("20 equal, proposed 4 at a time", "2.3%", Field(EQUAL, NOISY, intake=4), (0.99, None)),
    Row("the same", "0.33%", Field(EQUAL, QUIET, intake=4), (0.999, None)),
    Row("20 equal, proposed one at a time", "2.3%", Field(EQUAL, NOISY, intake=1), (0.99, None)),
    Row("one at +5%, proposed last of 20", "2.3%", Field(BEST_LAST, NOISY, intake=4), (0.9, None)),
)
# One run of 66 lanes takes as long as eighty runs of another row.
MANY_LANES_DIVISOR = 8
RIVALS = (rivals.best_number, rivals.margin, rivals.grid)


@dataclass(frozen=True)
class Score:
    runs: int
    right: float
    attempts: float
    attempts_error: float
    bias: float | None = None
    """Of the published figure over the truth, among real gains that were promoted."""

    @classmethod
    def of(cls, right: Sequence[bool], costs: Sequence[int], errors: Sequence[float]) -> "Score":
        runs, attempts = len(right), fmean(costs)
        spread = math.sqrt(fmean((cost - attempts) ** 2 for cost in costs) / runs)
        return cls(runs, fmean(right), attempts, spread, fmean(errors) if errors else None)

    def meets(self, right: float, attempts: float | None) -> bool:
        """Allowing two standard errors for sampling."""
        sure = self.right >= right - 2 * math.sqrt(right * (1 - right) / self.runs)
        return sure and (attempts is None or self.attempts <= attempts + 2 * self.attempts_error)

    def __str__(self) -> str:
        return f"{self.right:.2%}, {self.attempts:.1f}"


def score_ladder(row: Row, seeds: Sequence[str]) -> Score:
    right, costs, errors = [], [], []
    for seed in seeds:
        card = Card(row.field, seed)
        _, conclusion = climb(row.field.evidence(), Policy(), card.execute, card)
        winners = [int(lane.promoted) if lane.promoted else None for lane in conclusion.lanes]
        right.append(all(map(row.is_right, winners)))
        costs.append(card.attempts)
        winner = winners[0]
        if (
            right[-1]
            and winner
            and not row.field.heats_up
            and (figure := conclusion.lanes[0].standings[winner].figure)
        ):
            errors.append(figure.value / row.field.speeds[winner] - 1)
    return Score.of(right, costs, errors)


def score_rival(row: Row, rule: Callable[[Card], int | None], seeds: Sequence[str]) -> Score:
    cards = [Card(row.field, seed) for seed in seeds]
    right = [row.is_right(rule(card)) for card in cards]
    return Score.of(right, [card.attempts for card in cards], [])


def seeds_for(row: Row, runs: int, seed: str) -> list[str]:
    if row.field.lanes > 1:
        runs = max(1, runs // MANY_LANES_DIVISOR)
    return [f"{seed}/{ROWS.index(row)}/{run}" for run in range(runs)]


def line(row: Row, ladder: Score, others: Sequence[Score]) -> str:
    target = "–"
    if row.target:
        right, attempts = row.target
        target = f"{right * 100:g}%" + (f", {attempts}" if attempts else "")
        target += "" if ladder.meets(right, attempts) else " MISSED"
    bias = "–" if ladder.bias is None else f"{ladder.bias:+.2%}".replace("-", "−")
    beside = [f"{score.right:.1%}, {score.attempts:.0f}" for score in others] or ["–"] * len(RIVALS)
    name = row.name + (f" ({ladder.runs} runs)" if row.field.lanes > 1 else "")
    return "| " + " | ".join([name, row.noise, *beside, str(ladder), target, bias]) + " |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000, help="simulated experiments per cell")
    parser.add_argument("--rows", type=int, nargs="+", choices=range(1, len(ROWS) + 1))
    parser.add_argument("--seed", default="table")
    parser.add_argument("--no-rivals", action="store_true")
    arguments = parser.parse_args()
    print(f"Simulated, {arguments.runs} runs a cell. Each cell: right answers, mean attempts.\n")
    print("| field | noise | best number | margin | grid | Paddock | target | figure's bias |")
    print("|---" * 8 + "|")
    missed = False
    for row in [ROWS[number - 1] for number in arguments.rows] if arguments.rows else ROWS:
        seeds = seeds_for(row, arguments.runs, arguments.seed)
        ladder = score_ladder(row, seeds)
        # The rivals have no rule for several lanes, loops, heat or a field that grows.
        field = row.field
        is_plain = field.lanes == 1 and not (field.looping or field.heats_up or field.intake)
        rules = RIVALS if is_plain and not arguments.no_rivals else ()
        print(line(row, ladder, [score_rival(row, rule, seeds) for rule in rules]), flush=True)
        missed |= row.target is not None and not ladder.meets(*row.target)
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
