"""How often `slower` and `faster` are said of equal configs, and how often a true loss is proven.

Run it from the repository's root: python -m benchmarks.verdicts
"""

import argparse
from collections import Counter
from dataclasses import dataclass

from benchmarks.decisions import DESKTOP, EQUAL, NOISY, QUIET
from benchmarks.simulated_card import Card, Field, climb
from orchestrator.model.plan import Policy

CLAIMS = ("slower", "faster", "record")
DEFAULT = Policy()


@dataclass(frozen=True)
class Row:
    name: str
    field: Field
    policy: Policy = DEFAULT


ROWS = (
    Row("2 equal", Field(EQUAL[:2], NOISY)),
    Row("2 equal, at 0.33%", Field(EQUAL[:2], QUIET)),
    Row("2 equal, promotion off", Field(EQUAL[:2], NOISY), Policy(promote=False)),
    Row("2 equal, 3 fixed rounds", Field(EQUAL[:2], NOISY), Policy(rounds=3)),
    Row("2 equal, in 4 lanes", Field(EQUAL[:2], NOISY, lanes=4)),
    Row("21 equal", Field(EQUAL, NOISY)),
    Row("2 equal, at two speeds", Field(EQUAL[:2], NOISY, two_speeds=True)),
    Row("5 equal, at two speeds", Field(EQUAL[:5], NOISY, two_speeds=True)),
    Row("one at −5%", Field([100, 95], NOISY)),
    Row("one at −15%", Field([100, 85], NOISY)),
    Row("one at −15%, in 4 lanes", Field([100, 85], NOISY, lanes=4)),
    Row("one at −3%, at 0.5%", Field([100, 97], DESKTOP)),
)


def claims(row: Row, seed: str) -> tuple[set[str], int]:
    """The verdicts that any challenger got, and the attempts that it took."""
    card = Card(row.field, seed)
    _, conclusion = climb(row.field.evidence(), row.policy, card.execute, card)
    standings = (standing for lane in conclusion.lanes for standing in lane.standings)
    return {standing.verdict for standing in standings if standing.opponent}, card.attempts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000, help="simulated experiments per row")
    parser.add_argument("--rows", type=int, nargs="+", choices=range(1, len(ROWS) + 1))
    parser.add_argument("--seed", default="table")
    arguments = parser.parse_args()
    print(f"Simulated at 2.3% noise, {arguments.runs} runs a row.")
    print("Each cell: the share of experiments in which any challenger got that verdict.\n")
    print(f"| field | {' | '.join(CLAIMS)} | attempts |\n" + "|---" * 5 + "|")
    for row in [ROWS[number - 1] for number in arguments.rows] if arguments.rows else ROWS:
        runs = [claims(row, f"{arguments.seed}/{row.name}/{n}") for n in range(arguments.runs)]
        counts = Counter(claim for made, _ in runs for claim in made)
        cells = [f"{counts[claim] / len(runs):.1%}" for claim in CLAIMS]
        attempts = sum(cost for _, cost in runs) / len(runs)
        print(f"| {row.name} | {' | '.join(cells)} | {attempts:.1f} |", flush=True)


if __name__ == "__main__":
    main()
