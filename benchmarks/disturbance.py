"""Decode speed under `paddock run`, beside the same server and requests from a bare script.

Each pair is a whole run of one trial, and then that trial again with Ray and Paddock gone.
An attempt that a guard rejected counts too, since the script would have kept it.
"""

import math
from collections.abc import Sequence

from agents.protocol.attempt import Sample
from benchmarks.shell_loop import ShellLoop
from benchmarks.workbench import now, options_parser, workbench
from orchestrator.decide.intervals import Mean
from orchestrator.model.metrics import figure

TARGET = 0.005


def log_speed(samples: Sequence[Sample]) -> float:
    return math.log(figure("decode_tps", samples) or math.nan)


def judged(difference: Mean) -> str:
    low, high = math.expm1(difference.low()), math.expm1(difference.high())
    if low > -TARGET and high < TARGET:
        return "met"
    if low > TARGET or high < -TARGET:
        return "missed"
    return "not settled"


def main(arguments: list[str] | None = None) -> None:
    parser = options_parser(__doc__, tokens=48, prompts=1)
    parser.add_argument("--minutes", type=float, default=30)
    options = parser.parse_args(arguments)
    ours: list[float] = []
    theirs: list[float] = []
    rejected = same_text = 0
    with workbench(options) as bench:
        loop, spec = ShellLoop(bench.folder), bench.spec(rounds=1)
        deadline_s = now() + 60 * options.minutes
        while len(ours) < 2 or now() < deadline_s:
            run = bench.run(spec)
            first, again = run.attempts[0], loop.replay(run).samples[0]
            measured = first.measurements[0].samples
            ours.append(log_speed(measured))
            theirs.append(log_speed(again))
            rejected += first.state == "rejected"
            same_text += [s.token_ids for s in measured] == [s.token_ids for s in again]
    for name, logs in (("under Paddock", ours), ("bare", theirs)):
        mean = Mean.of(logs)
        print(f"{name:14}{math.exp(mean.value):9.2f} t/s, CV {mean.deviation:.2%}")
    difference = Mean.of([a - b for a, b in zip(ours, theirs, strict=True)])
    gain = difference.as_gain()
    print(f"{len(ours)} pairs; {same_text} gave the same tokens; a guard rejected {rejected}.")
    print(
        f"difference {gain.value:+.2%} (95%: {gain.low:+.2%} to {gain.high:+.2%}); "
        f"within {TARGET:.1%}: {judged(difference)}"
    )


if __name__ == "__main__":
    main()
