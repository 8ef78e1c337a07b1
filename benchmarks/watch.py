"""How often a nightly watch raises a false alarm, and how soon a true one, on a simulated card.

    python -m benchmarks.watch [--years 20] [--runs 100] [--rows 0 1 ...]

Every figure is synthetic. The rule, the rounds and the bisections are the product's own.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import fmean, median

from benchmarks import bisect
from benchmarks.simulated_card import Card, Field, climb
from orchestrator.decide.evidence import Contender, Evidence, Lane
from orchestrator.decide.intervals import Mean
from orchestrator.decide.lane_state import lane_states
from orchestrator.decide.pairs import gain_of
from orchestrator.decide.pooling import beyond_noise
from orchestrator.decide.watching import Case, Course, Culprit, Done, Finding, Task, rest_of
from orchestrator.model.plan import Policy
from orchestrator.model.watched import MORE_ROUNDS
from orchestrator.spec.comparison import ROUNDS

NIGHTS, COMMITS_A_NIGHT = 365, 8
MARGIN = Policy().margin
FIRST_CHANGED = 30 * COMMITS_A_NIGHT + 3
"""A change begins in the middle of night 31."""


def compared(card: Card, task: Task) -> Finding:
    """Commits are named by their numbers."""
    sides = task.base, task.head
    lane = Lane("L0", "decode_tps", sides, task.base)
    policy = Policy(rounds=ROUNDS * (1 if task.purpose == "check" else MORE_ROUNDS), promote=False)
    evidence = Evidence(tuple(Contender(name, name) for name in sides), (lane,))
    evidence, _ = climb(evidence, policy, card.execute)
    [state] = lane_states(evidence, policy)
    if (comparison := state.compare(task.head, task.base)) is None:
        return Finding()
    gain: Mean = gain_of(comparison.pairs)
    return Finding((Case("base", "L0", gain.as_gain(), beyond_noise([gain])[0]),))


def bisected(card: Card, task: Task) -> Finding:
    spans = bisect.paddock(card, (int(task.base), int(task.head)), drops_only=True).spans
    culprits = tuple(Culprit("speed", str(good), str(bad), "") for good, bad in sorted(spans))
    line = [str(commit) for commit in range(int(task.base), int(task.head) + 1)]
    rest = tuple(rest_of(line, culprits, task.only))
    return Finding(culprits=culprits, no_change=not spans, rest=rest)


@dataclass(frozen=True)
class Watched:
    nights: int = 0
    trials: int = 0
    bisections: int = 0
    alarms: tuple[tuple[int, bool], ...] = ()
    """The night of each, and whether the commits that it blames do slow the card."""


def watch(speed: Callable[[int], float], noise: float, seed: str, *, until_found: bool) -> Watched:
    speeds = [speed(commit) for commit in range(NIGHTS * COMMITS_A_NIGHT + 1)]
    card, course, seen = Card(Field(speeds, noise), seed), Course("0", MARGIN), Watched()
    for night in range(1, NIGHTS + 1):
        while task := course.next_task(str(night * COMMITS_A_NIGHT)):
            is_bisection, known = task.purpose == "bisection", len(course.alarms)
            finding = (bisected if is_bisection else compared)(card, task)
            course.add(Done(task.purpose, task.base, task.head, finding))
            blamed = (alarm.culprit for alarm in course.alarms[known:])
            new = ((night, speeds[int(c.commit)] < speeds[int(c.good)]) for c in blamed)
            seen = replace(
                seen, alarms=(*seen.alarms, *new), bisections=seen.bisections + is_bisection
            )
        seen = replace(seen, nights=night, trials=card.attempts)
        if until_found and any(is_true for _, is_true in seen.alarms):
            break
    return seen


def steady(commit: int) -> float:
    return 100


def sudden(commit: int) -> float:
    return 95 if commit >= FIRST_CHANGED else 100


def decaying(commit: int) -> float:
    return 100 * 0.999 ** (max(0, commit - FIRST_CHANGED + 1) / COMMITS_A_NIGHT)


CASES = {"no change": steady, "a sudden 5% drop": sudden, "0.1% slower each night": decaying}
ROWS = [(name, noise) for name in CASES for noise in (0.023, 0.005)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--years", type=int, default=20, help="For each row with no change.")
    parser.add_argument("--runs", type=int, default=100, help="For each other row.")
    parser.add_argument("--rows", type=int, nargs="*", default=range(len(ROWS)))
    options = parser.parse_args()
    print(f"{COMMITS_A_NIGHT} commits a night. All synthetic.\n")
    print(
        "| case | noise | runs | false alarms a year | bisections a year "
        "| nights to the alarm (median, worst) | trials a night | target |"
    )
    print("|---|---:|---:|---:|---:|---:|---:|---|")
    for name, noise in (ROWS[at] for at in options.rows):
        changes = CASES[name] is not steady
        seeds = (f"{name} {noise} {n}" for n in range(options.runs if changes else options.years))
        runs = [watch(CASES[name], noise, seed, until_found=changes) for seed in seeds]
        years = sum(run.nights for run in runs) / NIGHTS
        false = sum(not is_true for run in runs for _, is_true in run.alarms) / years
        bisections = f"{sum(run.bisections for run in runs) / years:.1f}"
        waits = [run.nights - FIRST_CHANGED // COMMITS_A_NIGHT for run in runs]
        missed = sum(not any(is_true for _, is_true in run.alarms) for run in runs)
        delay = f"{median(waits):.0f}, {max(waits)}" + f" ({missed} missed)" * bool(missed)
        trials = fmean(run.trials / run.nights for run in runs)
        met = "met" if false <= 1 else "MISSED"
        figures = (
            f" | {delay} | {trials:.1f} |" if changes else f"{bisections} | | {trials:.1f} | {met}"
        )
        print(f"| {name} | {noise:.1%} | {len(runs)} | {false:.2f} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
