"""A quick seeded slice of benchmarks/decisions.py, with room for its sampling error."""

import pytest

from benchmarks import rivals
from benchmarks.decisions import ROWS, score_ladder, score_rival, seeds_for

RUNS = 40


@pytest.mark.parametrize(
    "row", [ROWS[n] for n in (0, 1, 4, 5, 6, 7, 18, 21)], ids=lambda row: row.name
)
def test_the_ladder_is_right_within_its_budget_on_the_simulated_card(row):
    score = score_ladder(row, seeds_for(row, RUNS, "slice"))
    assert score.meets(*row.target), score


def test_the_benchmark_tells_a_bad_rule_from_a_good_one():
    seeds = seeds_for(ROWS[0], RUNS, "slice")
    # With 21 equal configs the largest number is the incumbent's once in 21.
    assert score_rival(ROWS[0], rivals.best_number, seeds).right < 0.2
    assert not score_rival(ROWS[0], rivals.grid, seeds).meets(*ROWS[0].target)
