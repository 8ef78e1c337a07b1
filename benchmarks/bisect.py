"""How often `paddock bisect` names the right commit on a simulated card, beside `git bisect`.

    python -m benchmarks.bisect [--runs 1000] [--rows 0 1 ...]

Every figure is synthetic: the card is benchmarks/simulated_card.py's, with its drift and dips.
"""

import argparse
import math
import random
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median

from benchmarks.simulated_card import Card, Field, perform
from orchestrator.decide.bisection.course import course_of
from orchestrator.decide.bisection.line import NextCommit
from orchestrator.decide.evidence import Commits, Contender, Evidence, Lane
from orchestrator.decide.ladder import advance
from orchestrator.decide.lane_state import lane_states
from orchestrator.decide.steps import Conclude, Propose
from orchestrator.model.plan import Policy

COMMITS = 256
POLICY = Policy(promote=False)


@dataclass(frozen=True)
class Answer:
    spans: Sequence[tuple[int, int]]
    """For each change that it reports: the last commit before it, and the first after."""
    builds: int
    trials: int


def paddock(
    card: Card, ends: tuple[int, int], broken: Collection[int] = (), *, drops_only: bool = False
) -> Answer:
    """Through the product's own `advance`. The card's configs are commits, by number."""
    good, last = ends[0], ends[1] - ends[0]
    names = {0: str(good), last: str(good + last)}
    evidence, attempts_before = Evidence((), ()), card.attempts
    while True:
        running = tuple(name for name in names.values() if int(name) not in broken)
        evidence = replace(
            evidence,
            contenders=tuple(Contender(name, name) for name in running),
            lanes=(Lane("L0", "decode_tps", running, names[0]),),
            commits=Commits(last, {names[0]: dict(names)}, drops_only=drops_only),
        )
        while not isinstance(step := advance(evidence, POLICY, _any), Propose | Conclude):
            evidence = perform(evidence, step, card.execute)
        course = course_of(evidence, lane_states(evidence, POLICY))
        if not isinstance(course.next, NextCommit):
            spans = [(good + each.span[0], good + each.span[1]) for each in course.speed.found]
            return Answer(spans, len(names), card.attempts - attempts_before)
        names[course.next.commit] = str(good + course.next.commit)


def _any() -> tuple:
    """Stands for the strategy's proposal, which `paddock` above makes itself."""
    return (None,)


def git_bisect(runs: int) -> Callable[..., Answer]:
    """A commit is bad if the median of its runs is under the midpoint of the two ends'.

    Ends within 1% of each other are no change. A broken commit is skipped for its neighbour.
    """

    def bisect(card: Card, ends: tuple[int, int], broken: Collection[int]) -> Answer:
        def speed(commit: int) -> float:
            return median(math.log(card.run(commit, card.attempts).speeds[0]) for _ in range(runs))

        (good, bad), tried = ends, set(ends)
        fast, slow = speed(good), speed(bad)
        if fast - slow < math.log1p(POLICY.margin):
            return Answer([], len(tried), card.attempts)
        while left := set(range(good + 1, bad)) - tried:
            commit = min(left, key=lambda each: (abs(2 * each - good - bad), each))
            tried.add(commit)
            if commit not in broken:
                is_bad = speed(commit) < (fast + slow) / 2
                good, bad = (good, commit) if is_bad else (commit, bad)
        return Answer([(good, bad)], len(tried), card.attempts)

    return bisect


@dataclass(frozen=True)
class Row:
    name: str
    noise: float
    drops: tuple[float, ...]
    broken: float = 0.0
    spread: int = 1
    """Over so many commits."""
    target: tuple[float, float, float] | None = None
    """The share of right answers to reach, and the mean builds and trials not to exceed."""

    def run(self, method: Callable[..., Answer], seed: str) -> tuple[str, Answer]:
        draw = random.Random(seed)
        culprits = sorted(draw.sample(range(1, COMMITS + 2 - self.spread), len(self.drops)))
        broken = {commit for commit in range(1, COMMITS) if draw.random() < self.broken}
        speeds = [
            100
            * math.prod(
                (1 - drop) ** min(1, max(0, (commit - first + 1) / self.spread))
                for first, drop in zip(culprits, self.drops, strict=True)
            )
            for commit in range(COMMITS + 1)
        ]
        answer = method(Card(Field(speeds, self.noise), seed), (0, COMMITS), broken)
        return self._judge(answer.spans, culprits, broken), answer

    def _judge(
        self, spans: Sequence[tuple[int, int]], culprits: list[int], broken: set[int]
    ) -> str:
        """Right: each culprit, as narrowly as can be. Wrong: a span that holds no culprit."""
        guilty = {first + later for first in culprits for later in range(self.spread)}
        blamed = [set(range(low + 1, high + 1)) for low, high in spans]
        if any(not own & guilty for own in blamed):
            return "wrong"
        if self.spread > 1:
            is_range = len(guilty & set().union(*blamed)) > len(guilty) / 2
            return "right" if is_range else "partial"
        is_narrow = all(set(range(low + 1, high)) <= broken for low, high in spans)
        return "right" if is_narrow and guilty <= set().union(*blamed) else "partial"


ROWS = (
    Row("a 10% drop", 0.023, (0.10,), target=(0.99, 12, 60)),
    Row("a 3% drop", 0.005, (0.03,), target=(0.99, 12, 60)),
    Row("no drop", 0.023, (), target=(0.99, math.inf, math.inf)),
    Row("no drop", 0.005, (), target=(0.99, math.inf, math.inf)),
    Row("two drops of 10%", 0.023, (0.10, 0.10)),
    Row("a 10% drop, a tenth broken", 0.023, (0.10,), broken=0.1),
    Row("10% spread over 16 commits", 0.005, (0.10,), spread=16),
    Row("a 5% drop", 0.023, (0.05,)),
)
METHODS = {"paddock": paddock, "git, 1 run": git_bisect(1), "git, 10 runs": git_bisect(10)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--rows", type=int, nargs="*", default=range(len(ROWS)))
    parser.add_argument("--seed", default="commits")
    options = parser.parse_args()
    print(f"{COMMITS} commits, {options.runs} runs a row. All synthetic.\n")
    print("| case | noise | method | right | wrong | builds | trials | target |")
    print("|---|---:|---|---:|---:|---:|---:|---|")
    for row in (ROWS[at] for at in options.rows):
        for name, method in METHODS.items():
            runs = [row.run(method, f"{options.seed} {n}") for n in range(options.runs)]
            right, wrong = (
                fmean(found == kind for found, _ in runs) for kind in ("right", "wrong")
            )
            builds, trials = fmean(a.builds for _, a in runs), fmean(a.trials for _, a in runs)
            met = ""
            if row.target and method is paddock:
                least, most_builds, most_trials = row.target
                is_met = right >= least and builds <= most_builds and trials <= most_trials
                met = "met" if is_met else "MISSED"
            figures = f"{right:.1%} | {wrong:.1%} | {builds:.1f} | {trials:.0f}"
            print(f"| {row.name} | {row.noise:.1%} | {name} | {figures} | {met} |", flush=True)


if __name__ == "__main__":
    main()
