"""The bisection on the simulated card, on a few seeds. Every figure is synthetic."""

from collections import Counter

import pytest

from benchmarks.bisect import ROWS, git_bisect, paddock
from benchmarks.simulated_card import Card, Field

BY_NAME = {(row.name, row.noise): row for row in ROWS}


def outcomes(name, noise, method, runs):
    return Counter(BY_NAME[name, noise].run(method, f"test {n}")[0] for n in range(runs))


def test_it_finds_the_commit_where_git_bisect_with_one_run_is_often_wrong():
    assert outcomes("a 10% drop", 0.023, paddock, 20) == {"right": 20}
    assert outcomes("a 10% drop", 0.023, git_bisect(1), 20)["wrong"] >= 3


@pytest.mark.parametrize(
    ("name", "noise"),
    [
        ("no drop", 0.023),
        ("two drops of 10%", 0.023),
        ("a 10% drop, a tenth broken", 0.023),
        ("10% spread over 16 commits", 0.005),
    ],
)
def test_the_harder_cases_blame_no_innocent_commit(name, noise):
    assert outcomes(name, noise, paddock, 4) == {"right": 4}


def test_a_misleading_step_does_not_send_it_down_the_wrong_half_for_good():
    class Misleading(Card):
        """Commit 128, which is good, is as slow as the bad end in its first two trials."""

        misled = 0

        def run(self, config, round_number, lanes=1):
            is_misleading = config == 128 and self.misled < 2
            self.misled += is_misleading
            return super().run(256 if is_misleading else config, round_number, lanes)

    speeds = [100.0] * 200 + [90.0] * 57
    card = Misleading(Field(speeds, 0.005), "misled")
    answer = paddock(card, (0, 256))
    assert card.misled == 2 and answer.spans == [(199, 200)]
