"""How often identical configs set a record on real llama-server. The promise is 1 in 100.

Each experiment has a tiny model with random weights of its own. In every second one the replies are
long enough to fall into loops.
Run it from the repository's root: python -m benchmarks.false_records
"""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.scratch_lab import quickstart_bin, scratch_lab
from benchmarks.workbench import verdict
from tests.support.tiny_models import write_tiny_model

# Twice the promise, which 200 experiments at exactly 1% stay within 19 times in 20.
MOST_RECORDS = 0.02
# A reply under 64 tokens is never a loop. At this length, about half of the models have some.
TOKENS = {"short": 32, "looping": 96}

_SPEC = """
base: {{model: target, flags: {{threads: 1}}}}
configs: {{same: {{sweep: {{env.UNUSED: {names}}}}}}}
workloads: {{mixed: {{suite: mixed, tokens: {tokens}, limit: 1}}}}
"""


def experiment(bin_folder: Path, seed: int, configs: int, tokens: int) -> Counter[str]:
    """The unused variable gives each its own fingerprint, so only statistics protect the lane."""
    with scratch_lab(bin_folder) as lab:
        write_tiny_model(lab.folder / "target.gguf", seed=seed)
        report = lab.run(_SPEC.format(names=list(range(configs)), tokens=tokens))
    timed = [attempt for attempt in report.attempts if attempt.phase != "check"]
    return Counter(
        experiments=1,
        records=sum(r.verdict == "record" and r.gain is not None for r in report.results),
        confirmations=any(attempt.phase == "confirm" for attempt in timed),
        attempts=len(timed),
        rounds=len({attempt.round for attempt in timed}),
        looped=len(report.studies.loops),
        alarms=sum(result.alarm is not None for result in report.results),
        invalid=sum(result.verdict == "invalid" for result in report.results),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", type=int, default=200)
    parser.add_argument("--configs", type=int, default=4)
    parser.add_argument("--bin", type=Path, help="llama-server's folder; default: the quickstart's")
    options = parser.parse_args()
    bin_folder = options.bin or quickstart_bin()
    totals: dict[str, Counter[str]] = {kind: Counter() for kind in TOKENS}
    for seed in range(options.experiments):
        kind = list(TOKENS)[seed % 2]
        found = experiment(bin_folder, seed, options.configs, TOKENS[kind])
        totals[kind].update(found)
        print(f"{seed} {kind}: {dict(found)}", flush=True)
    for kind, total in totals.items():
        print(f"{kind}: " + ", ".join(f"{count} {name}" for name, count in total.items()))
    records = sum(total["records"] for total in totals.values())
    is_met = records <= MOST_RECORDS * options.experiments
    print(f"{records} false records in {options.experiments} experiments: {verdict(is_met)}.")
    return int(not is_met)


if __name__ == "__main__":
    raise SystemExit(main())
