"""Whether configs that only round differently raise an alarm, on real llama-server and SmolLM2.

Each run has prompts of its own. Every check judges every config, and not only a leader.
Run it from the repository's root: python -m benchmarks.false_alarms OLDER_BIN
"""

import argparse
import json
from pathlib import Path
from statistics import fmean

from agents.workloads.suites import load_suite
from benchmarks.scratch_lab import quickstart_bin, scratch_lab, small_model
from benchmarks.workbench import verdict
from orchestrator.decide.checking import round_of
from orchestrator.reports.experiment import ExperimentReport, Result
from orchestrator.scheduler.evidence import evidence_of
from orchestrator.scheduler.steps import carry_out
from orchestrator.store import contests, experiments, history
from orchestrator.store.database import Store
from tests.support.lab import Lab

_CONFIGS = {
    "reference": {},
    "flash attention off": {"flags": {"flash-attn": "off"}},
    "ubatch 16": {"flags": {"ubatch-size": 16}},
    "two threads": {"flags": {"threads": 2}},
    "older build": {"build": "older"},
}
_PROMPTS = 3


def with_all_checked(lab: Lab, report: ExperimentReport) -> ExperimentReport:
    while True:
        with Store.open().write() as tx:
            [contest] = contests.of_experiment(tx, report.id)
            past = history.load(tx, contest.id)
            evidence = evidence_of(past)
            [lane], checks = evidence.lanes, evidence.checks
            assert checks
            owed = (
                checks.output.owed("check", config, lane.id, lane.id, lane.incumbent)
                or checks.output.owed_for_a_loop(config, lane.id, lane.incumbent)
                for config in lane.contenders
            )
            if not (step := round_of(evidence, owed)):
                return report
            carry_out(tx, past, step, contest.device_ids)
            contests.reopen(tx, contest, prepare_again=False)
            experiments.change_state(tx, report.id, ["done"], "running")
        report = lab.drive(report.id)


def one_run(seed: int, options: argparse.Namespace) -> list[Result]:
    prompts = [prompt.text for prompt in load_suite("mixed").prompts_for(seed)]
    spec = {
        "builds": {"main": {"bin": str(options.bin)}, "older": {"bin": str(options.older)}},
        "models": {"target": {"path": str(options.model)}},
        "base": {"build": "main", "flags": {"threads": 1}},
        "configs": _CONFIGS,
        "workloads": {
            "own": {"prompts": prompts[seed % 2 :: 2][:_PROMPTS], "tokens": options.tokens}
        },
        "canary": "on",
        "promotion": "off",
        "rounds": 2,
    }
    with scratch_lab(options.bin) as lab:
        text = "\n".join(f"{key}: {json.dumps(value)}" for key, value in spec.items())
        return list(with_all_checked(lab, lab.run(text)).results[1:])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("older", type=Path, help="the folder of an older llama-server")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--tokens", type=int, default=96)
    parser.add_argument("--bin", type=Path, help="default: the quickstart's")
    parser.add_argument("--model", type=Path, help="default: SmolLM2-135M")
    options = parser.parse_args()
    options.bin, options.model = options.bin or quickstart_bin(), options.model or small_model()
    results = []
    for seed in range(options.runs):
        results += (own := one_run(seed, options))
        said = (f"{r.config} {r.alarm or (r.quality and round(r.quality.kl, 4))}" for r in own)
        print(f"{seed}: {'; '.join(said)}", flush=True)
    print(
        "\n| config | checked | mean KL | largest | same top token | alarms |\n" + "|---" * 6 + "|"
    )
    for config in list(_CONFIGS)[1:]:
        own = [result for result in results if result.config == config]
        found = [result.quality for result in own if result.quality]
        kl, same = [q.kl for q in found], fmean(q.same_top_token for q in found)
        alarms = sum(result.alarm is not None for result in own)
        print(f"| {config} | {len(kl)} | {fmean(kl):.4f} | {max(kl):.4f} | {same:.1%} | {alarms} |")
    floors = [result.quality.floor for result in results if result.quality]
    is_met = all(result.quality and not result.alarm for result in results)
    print(f"The floor was {min(floors):.4f} to {max(floors):.4f}. No alarm: {verdict(is_met)}.")
    return int(not is_met)


if __name__ == "__main__":
    raise SystemExit(main())
