"""Time to the answer of a real sweep of draft lengths and threads: the ladder beside a fixed grid.

The grid is the one of benchmarks/decisions.py: every config in each of 20 rounds, with the same
guards and reruns, then a paired t-test at 1% over all challengers. The ladder runs before it and
after it, each time on an empty store, and is right if it picks what the grid picks.
"""

import math
import os
from collections.abc import Mapping, Sequence
from statistics import fmean

from benchmarks.rivals import GRID_ROUNDS, MARGIN, grid_winner
from benchmarks.workbench import Run, Workbench, cores, options_parser, verdict, workbench
from orchestrator.model.metrics import figure

TARGET = 0.5
BASELINE = "plain/threads=1"

Table = Mapping[str, Sequence[float]]
"""For each config, its log speed in each round that has all of them."""


def table_of(run: Run) -> Table:
    rounds: dict[int, dict[str, float]] = {}
    for attempt in run.attempts:
        speed = figure("decode_tps", attempt.measurements[0].samples)
        if attempt.state == "ok" and speed:
            rounds.setdefault(attempt.round, {})[attempt.config] = math.log(speed)
    names = [config.name for config in run.plan.configs]
    whole = [speeds for speeds in rounds.values() if len(speeds) == len(names)]
    return {name: [speeds[name] for speeds in whole] for name in names}


def answer_of(table: Table, rounds: int) -> str:
    names = sorted(table, key=lambda name: name != BASELINE)
    return names[grid_winner([table[name][:rounds] for name in names]) or 0]


def _run_afresh(bench: Workbench, name: str, **sections: object) -> Run:
    os.environ["PADDOCK_HOME"] = str(bench.folder / name)
    run = bench.run(bench.spec(base={"model": "target"}, baseline=BASELINE, **sections))
    print(f"{name}: {run.wall_s:.0f} s, {len(run.attempts)} attempts", flush=True)
    return run


def main(arguments: list[str] | None = None) -> None:
    parser = options_parser(__doc__, tokens=16, prompts=1)
    parser.add_argument("--lengths", type=int, nargs="+", default=[2, 4], help="of the drafts")
    parser.add_argument("--grid-rounds", type=int, default=GRID_ROUNDS)
    options = parser.parse_args(arguments)
    threads = {"threads": [1, max(2, cores())]}
    drafting = {"draft": "drafter", "sweep": threads | {"spec-draft-n-max": options.lengths}}
    configs = {"plain": {"sweep": threads}, "draft": drafting}
    # As a user would run it: the greedy check is paid for by the ladder alone.
    racing = {"configs": configs, "promotion": {"margin": "1%"}, "determinism": {}}
    with workbench(options) as bench:
        first = _run_afresh(bench, "ladder", **racing)
        grid = _run_afresh(bench, "grid", configs=configs, rounds=options.grid_rounds)
        ladders = [first, _run_afresh(bench, "ladder again", **racing)]
    table = table_of(grid)
    rounds = len(table[BASELINE])
    right = answer_of(table, rounds)
    for name, logs in table.items():
        print(f"  {name:40}{math.exp(fmean(logs)):9.2f} t/s")
    enough = 1 + max((n for n in range(2, rounds) if answer_of(table, n) != right), default=1)
    print(f"The grid picks {right}, from {rounds} whole rounds. In hindsight, {enough} would do.")
    for run in ladders:
        picked = next((r.config for r in run.report.results if r.verdict == "record"), BASELINE)
        is_right = fmean(table[right]) - fmean(table[picked]) < MARGIN
        share = run.wall_s / grid.wall_s
        print(
            f"The ladder picks {picked} ({'right' if is_right else 'wrong'}) in {share:.2f} of "
            f"the grid's time; at most {TARGET}: {verdict(is_right and share <= TARGET)}"
        )


if __name__ == "__main__":
    main()
