"""How often a search finds the best config of a synthetic landscape, beside two rivals.

Run it from the repository's root: python -m benchmarks.search
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from agents.protocol.config import Config
from benchmarks import search_rivals
from benchmarks.landscapes import LANDSCAPES, OUT_OF_MEMORY, Dial, Landscape, Settings
from benchmarks.simulated_card import Card, Field
from benchmarks.simulated_search import START, Ending, plan_of, search
from orchestrator.decide.evidence import Attempt, Measurement
from orchestrator.model.plan import Knob, Layer, Plan

TRIALS, CLOSE_ENOUGH = 30, 1.02
TARGETS = {"drafts": 0.9, "tuned": 0.99, "ridge": 0.9, "needle": 0.9, "builds": 0.95, "slots": 0.9}
MOST_FALSE_RECORDS = 0.01


class Bench:
    """A landscape on the simulated card."""

    def __init__(self, landscape: Landscape, seed: str) -> None:
        self.landscape, self.trials = landscape, 0
        self._card = Card(Field([1.0], landscape.noise), seed)

    def trial(self, settings: Settings) -> float | None:
        """For a rival. A dip that a guard sees is run again for free, as it is in a search."""
        self.trials += 1
        while (result := self._card.run(0, 0)).rejected:
            pass
        return self.landscape.speed(settings) * result.speeds[0] or None

    def measure(self, config: Config, round_number: int, lanes: Sequence[str]) -> Attempt:
        outcome = self.landscape.truth(self.settings_of(config))
        result = self._card.run(0, round_number)
        self.trials += isinstance(outcome, str) or not result.rejected
        if isinstance(outcome, str):
            return Attempt("", "", "failed", outcome, out_of_memory=outcome == OUT_OF_MEMORY)
        if result.rejected:
            return Attempt("", "", "rejected", "the simulated card throttled")
        speed = outcome * result.speeds[0]
        return Attempt(
            "", "", "ok", measurements=tuple(Measurement(x, speed, speed) for x in lanes)
        )

    def settings_of(self, config: Config) -> Settings:
        given = {**config.flags, **{f"env.{name}": value for name, value in config.env.items()}}
        return {key: given.get(key) for key in self.landscape.dials}

    def search(self, *, to_the_end: bool) -> Ending:
        return search(plan_for(self.landscape), self.measure, to_the_end=to_the_end)


def plan_for(landscape: Landscape) -> Plan:
    def layer(settings: Settings) -> Layer:
        env = {key: value for key, value in settings.items() if key.startswith("env.")}
        return Layer(
            flags={key: value for key, value in settings.items() if key not in env},
            env={key.removeprefix("env."): value for key, value in env.items()},
        )

    knobs = [
        Knob(key=key, values={value or "null": layer({key: value}) for value in dial.values})
        for key, dial in landscape.dials.items()
    ]
    return plan_of(layer(landscape.start), knobs, trials=TRIALS)


def paddock(bench: Bench, seed: str) -> Settings:
    """The first of the short list, or the start."""
    configs = bench.search(to_the_end=False).configs
    return bench.settings_of(configs[next((name for name in configs if name != START), START)])


def tpe(bench: Bench, seed: str) -> Settings:
    return search_rivals.tpe(bench.landscape, bench.trial, TRIALS, seed)


def one_flag(bench: Bench, seed: str) -> Settings:
    return search_rivals.one_flag_at_a_time(bench.landscape, bench.trial)


@dataclass(frozen=True)
class Score:
    close: float
    """The share of runs that end within 2% of the best."""
    loss: float
    trials: float

    @classmethod
    def of(cls, picks: Sequence[tuple[Bench, Settings]]) -> "Score":
        shares = [b.landscape.speed(x) / b.landscape.speed(b.landscape.best) for b, x in picks]
        close = fmean(share * CLOSE_ENOUGH >= 1 for share in shares)
        return cls(close, 1 - fmean(shares), fmean(bench.trials for bench, _ in picks))

    def __str__(self) -> str:
        return f"{self.close:.1%}, {self.loss:.1%} ({self.trials:.0f})"


def benches(landscapes: Sequence[Landscape], runs: int, seed: str) -> Iterator[tuple[Bench, str]]:
    for run in range(runs):
        yield Bench(landscapes[run % len(landscapes)], f"{seed}/{run}"), f"{seed}/{run}"


def score(name: str, method: Callable[[Bench, str], Settings], runs: int, seed: str) -> Score:
    each = benches(LANDSCAPES[name], runs, f"{seed}/{name}")
    return Score.of([(bench, method(bench, own)) for bench, own in each])


def from_the_best(landscape: Landscape) -> Landscape:
    dials = {key: Dial(dial.values, landscape.best[key]) for key, dial in landscape.active.items()}
    return replace(landscape, active=dials)


@dataclass(frozen=True)
class WholeRuns:
    score: Score
    worse: int
    """Runs whose answer is truly slower than their start."""
    records: int

    @classmethod
    def of(cls, landscapes: Sequence[Landscape], runs: int, seed: str) -> "WholeRuns":
        picks, worse, records = [], 0, 0
        for bench, _ in benches(landscapes, runs, seed):
            ending, landscape = bench.search(to_the_end=True), bench.landscape
            answer = bench.settings_of(ending.configs[ending.answer.config])
            picks.append((bench, answer))
            worse += landscape.speed(answer) < landscape.speed(landscape.start)
            records += ending.promoted not in (None, START)
        return cls(Score.of(picks), worse, records)


def screening_table(names: Sequence[str], runs: int, rival_runs: int, seed: str) -> bool:
    print(f"Synthetic. {runs} runs a cell, {rival_runs} for TPE.")
    print("Each cell: picks within 2% of the best, the mean loss, and the mean trials.\n")
    print("| landscape | Optuna's TPE | one flag at a time | Paddock | target |")
    print("|---" * 5 + "|")
    missed = False
    for name in names:
        ours, target = score(name, paddock, runs, seed), TARGETS.get(name)
        is_missed = target is not None and ours.close < target
        cells = [
            name,
            score(name, tpe, rival_runs, seed) if rival_runs else "–",
            score(name, one_flag, runs, seed),
            ours,
            (f"{target:.0%}" if target else "–") + " MISSED" * is_missed,
        ]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
        missed |= is_missed
    return missed


def whole_runs(runs: int, seed: str) -> bool:
    # Five of each name, so that the five tables of builds count as much as any other landscape.
    given = [LANDSCAPES[name][n % len(LANDSCAPES[name])] for n in range(5) for name in TARGETS]
    print(f"\nWhole runs on the six landscapes in turn, {runs} a row.\n")
    print("| start | answers | worse than the start | records |")
    print("|---" * 4 + "|")
    usual = WholeRuns.of(given, runs, f"{seed}/whole")
    print(f"| as given | {usual.score} | {usual.worse} | {usual.records} |", flush=True)
    best = WholeRuns.of([from_the_best(landscape) for landscape in given], runs, f"{seed}/best")
    print(f"| already best | {best.score} | {best.worse} | {best.records} |")
    return bool(usual.worse or best.worse or best.records > MOST_FALSE_RECORDS * runs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--landscapes", nargs="*", choices=LANDSCAPES, default=list(LANDSCAPES))
    parser.add_argument("--runs", type=int, default=200, help="searches for each landscape")
    parser.add_argument("--tpe-runs", type=int, default=50, help="0 leaves Optuna out")
    parser.add_argument("--whole-runs", type=int, default=1000, help="with race and confirmation")
    parser.add_argument("--seed", default="table")
    arguments = parser.parse_args()
    missed = screening_table(
        arguments.landscapes, arguments.runs, arguments.tpe_runs, arguments.seed
    )
    if arguments.whole_runs:
        missed |= whole_runs(arguments.whole_runs, arguments.seed)
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
