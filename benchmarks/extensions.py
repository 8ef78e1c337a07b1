"""What `resume --rounds` costs and gains, for somebody who extends until the answer is a pleasure.

Run it from the repository's root: python -m benchmarks.extensions
"""

import argparse
from collections import Counter
from dataclasses import dataclass, replace

from benchmarks.decisions import EQUAL, NOISY
from benchmarks.simulated_card import Card, Field, climb
from orchestrator.decide import extending
from orchestrator.decide.evidence import Evidence, Extension
from orchestrator.decide.lane_state import lane_states
from orchestrator.decide.steps import Conclude
from orchestrator.decide.verdicts import rounds_to_extend
from orchestrator.model.plan import Policy

EXTENSIONS, MOST_ROUNDS = 5, 30
CLAIMS = ("record", "faster", "slower")
FIXED = Policy(rounds=5, promote=False)


@dataclass(frozen=True)
class Row:
    name: str
    field: Field
    policy: Policy


ROWS = (
    Row("2 equal", Field(EQUAL[:2], NOISY), Policy()),
    Row("5 equal", Field(EQUAL[:5], NOISY), Policy()),
    Row("2 equal, at two speeds", Field(EQUAL[:2], NOISY, two_speeds=True), Policy()),
    Row("2 equal, 5 fixed rounds, no promotion", Field(EQUAL[:2], NOISY), FIXED),
    Row("one at +2%", Field([100, 102], NOISY), Policy()),
    Row("one at −3%, 5 fixed rounds, no promotion", Field([100, 97], NOISY), FIXED),
)


def greedily(row: Row, seed: str) -> tuple[set[str], set[str], int]:
    """The claims of the first pass, those that were ever made, and the attempts that it took."""
    card = Card(row.field, seed)
    evidence, conclusion = climb(row.field.evidence(), row.policy, card.execute, card)
    first = ever = _claims(conclusion)
    for _ in range(EXTENSIONS):
        if not (rounds := _advised(evidence, row.policy)):
            break
        added = (*evidence.extensions, Extension(len(evidence.rounds), rounds))
        evidence = replace(evidence, extensions=added)
        evidence, conclusion = climb(evidence, row.policy, card.execute, card)
        ever = ever | _claims(conclusion)
    return first, ever, card.attempts


def _advised(evidence: Evidence, policy: Policy) -> int:
    """As many as are quoted for whatever is nearest to a verdict, and a batch if none are."""
    quoted = (
        (comparison := state.compare(config, state.incumbent))
        and rounds_to_extend(state, comparison)
        for state in lane_states(evidence, policy)
        for config in extending.undecided(state)
    )
    return min((min(rounds or MOST_ROUNDS, MOST_ROUNDS) for rounds in quoted), default=0)


def _claims(conclusion: Conclude) -> set[str]:
    return {s.verdict for lane in conclusion.lanes for s in lane.standings if s.opponent}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000, help="simulated experiments per row")
    parser.add_argument("--rows", type=int, nargs="+", choices=range(1, len(ROWS) + 1))
    parser.add_argument("--seed", default="table")
    arguments = parser.parse_args()
    print(f"Simulated at 2.3% noise, {arguments.runs} runs a row.")
    print(f"Each cell: after the first pass, and after up to {EXTENSIONS} extensions.\n")
    print(f"| field | {' | '.join(CLAIMS)} | attempts |\n" + "|---" * 5 + "|")
    for row in [ROWS[number - 1] for number in arguments.rows] if arguments.rows else ROWS:
        runs = [greedily(row, f"{arguments.seed}/{row.name}/{n}") for n in range(arguments.runs)]
        before = Counter(claim for first, _, _ in runs for claim in first)
        after = Counter(claim for _, ever, _ in runs for claim in ever)
        cells = [f"{before[c] / len(runs):.2%}, {after[c] / len(runs):.2%}" for c in CLAIMS]
        attempts = sum(cost for _, _, cost in runs) / len(runs)
        print(f"| {row.name} | {' | '.join(cells)} | {attempts:.0f} |", flush=True)


if __name__ == "__main__":
    main()
