"""What the output check adds to the quickstart's time in trials. The target is under 10%.

Run it from the repository's root: python -m benchmarks.check_cost
"""

from agents.system.folders import shipped_folder
from benchmarks.workbench import options_parser, verdict, workbench

TARGET = 0.10


def main() -> int:
    with workbench(options_parser(__doc__, tokens=16, prompts=4).parse_args([])) as bench:
        report = bench.run(shipped_folder("experiments") / "quickstart.yaml").report
    checks = [attempt for attempt in report.attempts if attempt.phase == "check"]
    check_s = sum(attempt.duration_s or 0 for attempt in checks)
    trials_s = sum(attempt.duration_s or 0 for attempt in report.attempts) - check_s
    is_met = bool(checks) and check_s < TARGET * trials_s
    print(report.conclusion)
    print(
        f"{len(checks)} checks took {check_s:.1f} s, beside {trials_s:.1f} s in "
        f"{len(report.attempts) - len(checks)} trials: {check_s / trials_s:.1%}, {verdict(is_met)}."
    )
    return int(not is_met)


if __name__ == "__main__":
    raise SystemExit(main())
