"""A fixed sweep under `paddock run`, beside a shell loop, and how long the device stands idle.

Four configs run for six rounds. The loop then repeats each start and request, reruns too.
"""

import time
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median

from agents.protocol.attempt import Sample
from benchmarks.server_lives import Life, server_lives
from benchmarks.shell_loop import ShellLoop
from benchmarks.workbench import Run, now, options_parser, verdict, workbench
from orchestrator.results.attempts import AttemptReport

TIME_TARGET = 1.05
GAP_TARGET_S = 0.100
_CONFIGS = {"batch": {"sweep": {"ubatch-size": [64, 128, 256, 512]}}}


def inference_s(trials: Iterable[Sequence[Sample]]) -> float:
    return sum(s.prompt_ms + s.decode_ms for samples in trials for s in samples) / 1000


def gaps_s(run: Run, lives: Sequence[Life]) -> tuple[list[float], list[float]]:
    """From one timed server's exit to the next one's start: within a round, and across rounds.

    A config that looks faster has its output checked, by servers that are none of these.
    """
    starts = {a.started_at.timestamp(): a for a in run.report.attempts if a.started_at}
    booted_s = time.time() - now()

    def attempt_of(life: Life) -> AttemptReport:
        middle_s = booted_s + (life.began_s + (life.ended_s or now())) / 2
        return starts[max(start for start in starts if start < middle_s)]

    within: list[float] = []
    across: list[float] = []
    for ended, begun in pairwise(lives):
        assert ended.ended_s
        before, after = attempt_of(ended), attempt_of(begun)
        is_one_job = (before.round, bool(before.rerun_of)) == (after.round, bool(after.rerun_of))
        if "check" not in (before.phase, after.phase):
            (within if is_one_job else across).append(begun.began_s - ended.ended_s)
    return within, across


def main(arguments: list[str] | None = None) -> None:
    parser = options_parser(__doc__, tokens=16, prompts=4)
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--pairs", type=int, default=2)
    options = parser.parse_args(arguments)
    ratios, within, across = [], [], []
    with workbench(options) as bench:
        loop, spec = ShellLoop(bench.folder), bench.spec(configs=_CONFIGS, rounds=options.rounds)
        for _ in range(options.pairs):
            with server_lives() as lives:
                run = bench.run(spec)
            replay = loop.replay(run)
            inner, outer = gaps_s(run, lives)
            within += inner
            across += outer
            ratios.append(run.wall_s / replay.wall_s)
            # The machine's own drift is mostly inside the requests, and this leaves it out.
            ours_s = run.wall_s - inference_s(a.measurements[0].samples for a in run.attempts)
            extra_s = ours_s - (replay.wall_s - inference_s(replay.samples))
            print(
                f"{len(run.attempts)} starts: Paddock {run.wall_s:.1f} s, the loop "
                f"{replay.wall_s:.1f} s, {ratios[-1]:.3f}×. Outside the timed requests, "
                f"{extra_s:+.1f} s, or {extra_s / replay.wall_s:+.1%} of the loop. "
                f"{lives[0].began_s - run.began_s:.1f} s came before the first server, and "
                f"{run.ended_s - (lives[-1].ended_s or 0):.1f} s after the last.",
                flush=True,
            )
    ratio = median(ratios)
    print(f"time: {ratio:.3f}×; at most {TIME_TARGET}×: {verdict(ratio <= TIME_TARGET)}")
    for name, gaps in (("within a round", within), ("across rounds", across)):
        print(
            f"idle {name}: median {1000 * median(gaps):.0f} ms of {len(gaps)}, longest "
            f"{1000 * max(gaps):.0f} ms; under {1000 * GAP_TARGET_S:.0f} ms: "
            f"{verdict(median(gaps) < GAP_TARGET_S)}"
        )


if __name__ == "__main__":
    main()
