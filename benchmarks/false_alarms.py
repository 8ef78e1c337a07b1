"""Whether configs that only round differently raise an alarm, on real llama-server and SmolLM2.

Each run has prompts of its own. Every check judges every config, and not only a leader.
Run it from the repository's root: python -m benchmarks.false_alarms [OLDER_BIN]
"""

import argparse
import json
from pathlib import Path
from statistics import fmean
from typing import Any

from agents.workloads.suites import load_suite
from benchmarks.scratch_lab import quickstart_bin, scratch_lab, small_model
from benchmarks.workbench import verdict
from orchestrator.results.result import Result
from tests.support.output_checks import check_every_config, write_swapping_bin

_PROMPTS = 3
_WRONG = "other weights"


def spec_for(seed: int, options: argparse.Namespace, folder: Path) -> dict[str, Any]:
    builds, models = {"main": options.bin}, {"target": options.model}
    configs: dict[str, Any] = {
        "reference": {},
        "flash attention off": {"flags": {"flash-attn": "off"}},
        "ubatch 16": {"flags": {"ubatch-size": 16}},
    }
    if options.device == "cpu":
        configs["two threads"] = {"flags": {"threads": 2}}
    else:
        configs["partly on the CPU"] = {"flags": {"n-gpu-layers": 8, "threads": 4}}
    if options.older:
        builds["older"], configs["older build"] = options.older, {"build": "older"}
    if options.draft:
        models["drafter"] = options.draft
        configs["a drafter"] = {"draft": "drafter", "flags": {"spec-type": "draft-simple"}}
    if options.wrong:
        builds["swapping"] = write_swapping_bin(folder / "swapping", options.bin, options.wrong)
        configs[_WRONG] = {"build": "swapping"}
    prompts = [prompt.text for prompt in load_suite("mixed").prompts_for(seed)]
    return {
        "devices": options.device,
        "builds": {name: {"bin": str(path)} for name, path in builds.items()},
        "models": {name: {"path": str(path)} for name, path in models.items()},
        "base": {"build": "main", "model": "target", "flags": {"threads": 1}},
        "configs": configs,
        "workloads": {
            "own": {"prompts": prompts[seed % 2 :: 2][:_PROMPTS], "tokens": options.tokens}
        },
        "canary": "on",
        "promotion": "off",
        "rounds": 2,
    }


def one_run(seed: int, options: argparse.Namespace) -> list[Result]:
    with scratch_lab(options.bin) as lab:
        spec = spec_for(seed, options, lab.folder)
        report = lab.run("\n".join(f"{key}: {json.dumps(value)}" for key, value in spec.items()))
        check_every_config(report.id, lab.drive)
        return list(lab.report(report.id).results[1:])


def _absolute(text: str) -> Path:
    return Path(text).absolute()


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("older", type=_absolute, nargs="?", help="an older llama-server's folder")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--tokens", type=int, default=96)
    parser.add_argument("--device", default="cpu", help="a selector, as in a spec")
    parser.add_argument("--bin", type=_absolute, help="default: the quickstart's")
    parser.add_argument("--model", type=_absolute, help="default: SmolLM2-135M")
    parser.add_argument("--draft", type=_absolute, help="adds a config with this drafter")
    parser.add_argument("--wrong", type=_absolute, help="adds one that serves these weights")
    options = parser.parse_args(arguments)
    options.bin, options.model = options.bin or quickstart_bin(), options.model or small_model()
    results = []
    for seed in range(options.runs):
        results += (own := one_run(seed, options))
        said = (f"{r.config} {r.alarm or (r.quality and round(r.quality.kl, 4))}" for r in own)
        print(f"{seed}: {'; '.join(said)}", flush=True)
    print("\n| config | checked | mean KL | least | largest | same top token | alarms |")
    print("|---" * 7 + "|")
    for config in dict.fromkeys(result.config for result in results if result.quality):
        own = [result for result in results if result.config == config]
        found = [result.quality for result in own if result.quality]
        kl, same = [q.kl for q in found], fmean(q.same_top_token for q in found)
        alarms = sum(result.alarm is not None for result in own)
        figures = f"{fmean(kl):.4f} | {min(kl):.4f} | {max(kl):.4f} | {same:.1%}"
        print(f"| {config} | {len(kl)} | {figures} | {alarms} |")
    floors = [result.quality.floor for result in results if result.quality]
    is_met = all(r.quality and bool(r.alarm) == (r.config == _WRONG) for r in results)
    print(f"The floor was {min(floors):.4f} to {max(floors):.4f}.")
    print(f"No alarm is false, and none is missing: {verdict(is_met)}.")
    return int(not is_met)


if __name__ == "__main__":
    raise SystemExit(main())
