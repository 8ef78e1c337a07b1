"""docs/reference/decisions.md tells the truth about the code."""

import re
from pathlib import Path

import pytest

from benchmarks.decisions import ROWS
from orchestrator.decide import anytime, confirm
from tests.orchestrator.decide.scripted import Bench, Run, field

PAGE = (Path(__file__).parents[3] / "docs/reference/decisions.md").read_text()


def test_the_check_by_hand_gives_what_the_ladder_gives():
    by_hand = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], by_hand)
    script = {}
    for number, (new, old) in enumerate([(74.9, 70.0), (75.0, 70.4), *by_hand["pairs"]]):
        script |= {("new", number): [new], ("old", number): [old]}
    run = Run(field("old", "new"), Bench({"old": 70, "new": 70}, 0, script))
    gain = run["new"].gain
    assert by_hand["promoted"] and run.promoted == "new"
    assert [gain.value, gain.low, gain.high] == pytest.approx(
        [by_hand["gain"], by_hand["low"], by_hand["high"]]
    )
    assert f"> {run['new'].reason}\n" in PAGE
    assert f"{run['new'].figure.value:.2f} t/s" in PAGE


def test_the_page_gives_the_looks_and_level_in_use():
    *early, last = confirm.LOOKS
    assert f"after {', '.join(map(str, early))} and {last} pairs" in PAGE
    assert f"α is {confirm.ALPHA_PER_LOOK} a look" in PAGE
    assert f"at most {anytime.ALPHA * 100:g} points" in PAGE


def test_the_page_has_a_result_for_every_row_of_the_benchmark():
    for row in ROWS:
        assert re.search(rf"\| {re.escape(row.name)}[^|]* \| {re.escape(row.noise)} \|", PAGE)
