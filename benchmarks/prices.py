"""Paddock's KL of some quantisations, beside that of `llama-perplexity --kl-divergence`.

The folder must hold llama-server, llama-quantize and llama-perplexity. Paddock compares the model's
own replies, and llama-perplexity reads seeded prose, so only their order need agree.
Run it from the repository's root: python -m benchmarks.prices BIN
"""

import argparse
import json
import re
import subprocess
from pathlib import Path

from agents.workloads.seeded_text import prose
from benchmarks.scratch_lab import scratch_lab, small_model
from benchmarks.workbench import verdict

_TYPES = ("Q5_0", "Q4_K_M", "Q4_0", "Q2_K")


def tool(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, check=True, text=True)
    return done.stdout + done.stderr


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path)
    parser.add_argument("--model", type=Path, help="default: SmolLM2-135M, as Q8_0")
    options = parser.parse_args()
    exact, theirs = options.model or small_model(), {}
    with scratch_lab(options.bin) as lab:
        files = {name: lab.folder / f"{name}.gguf" for name in _TYPES}
        text, base = lab.folder / "text.txt", lab.folder / "base.kld"
        text.write_text(prose("prices", 12_000))
        perplexity = options.bin / "llama-perplexity", "-c", 256, "--kl-divergence-base", base
        tool(*perplexity, "-m", exact, "-f", text, "--chunks", 4)
        for name, file in files.items():
            tool(options.bin / "llama-quantize", "--allow-requantize", exact, file, name)
            said = tool(*perplexity, "-m", file, "--kl-divergence")
            theirs[name] = float(re.findall(r"Mean +KLD: +([\d.]+)", said)[0])
        models = {name: {"path": str(file)} for name, file in {"exact": exact, **files}.items()}
        report = lab.run(f"""
            models: {json.dumps(models)}
            base: {{flags: {{threads: 1}}}}
            configs: {json.dumps({name: {"model": name} for name in models})}
            workloads: {{mixed: {{suite: mixed, tokens: 64}}}}
            rounds: 1
            promotion: off
        """)
    ours = {price.config: price.kl for price in report.studies.quality}
    print("| weights | Paddock | llama-perplexity |\n|---|---|---|")
    for name in _TYPES:
        print(f"| {name} | {ours[name]:.3f} | {theirs[name]:.3f} |")
    is_met = sorted(_TYPES, key=ours.__getitem__) == sorted(_TYPES, key=theirs.__getitem__)
    print(f"The same order: {verdict(is_met)}.")
    return int(not is_met)


if __name__ == "__main__":
    raise SystemExit(main())
