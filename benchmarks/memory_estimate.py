"""The estimate against real trials: python -m benchmarks.memory_estimate BIN

The models have published shapes and random weights, and take 16 GB in `--models`. The trials run
on this host's first card, several at once if asked: the driver counts each server's own memory.
"""

import argparse
import json
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path

from agents.devices.discovery import discover
from agents.engine.command import context_tokens_for
from agents.guards.readiness import Readiness
from agents.protocol.attempt import Attempt
from agents.protocol.config import Config, Point
from agents.protocol.models import ModelRequest
from agents.protocol.orders import Trial
from agents.system.progress import Progress
from agents.trial.attempt import run_trial
from agents.trial.hardware import Hardware
from agents.trial.memory_check import memory_needed
from agents.trial.preflight import make_ready
from orchestrator.spec.document import Document
from orchestrator.spec.load import expand, load_host_settings
from orchestrator.spec.pin import pin_builds
from tests.support.shaped_models import SHAPES, write_shaped_model

MIB = 1 << 20
TOLERANCE = 0.1
# Long enough to fill a micro-batch, for which the backend takes scratch memory.
POINT = Point(name="long", prompt_tokens=2500, tokens=32, per_round=1)
_ALLOCATION = re.compile(r"(\S+ +\w+) buffer size = +([\d.]+) MiB")


@dataclass(frozen=True)
class Case:
    model: str
    context_tokens: int
    flags: dict[str, str] = field(default_factory=dict)
    draft: str | None = None

    def __str__(self) -> str:
        words = [self.model, f"ctx-size={self.context_tokens}"]
        words += [f"{name}={value}" for name, value in self.flags.items()]
        return " ".join(words + ([f"draft={self.draft}"] if self.draft else []))


def _cache(kind: str) -> dict[str, str]:
    return {"cache-type-k": kind, "cache-type-v": kind}


_NO_FLASH = {"flash-attn": "off"}
_WIDE = {"ubatch-size": "2048"}
CASES = [
    *(Case(name, context) for name in SHAPES for context in (4096, 32768)),
    Case("llama-3.1-8b", 131072),
    Case("llama-3.1-8b", 32768, _cache("q8_0")),
    Case("llama-3.1-8b", 131072, _cache("q4_0")),
    Case("llama-3.1-8b", 32768, _NO_FLASH),
    Case("llama-3.1-8b", 32768, _WIDE),
    Case("llama-3.1-8b", 32768, {"parallel": "4"}),
    Case("llama-3.1-8b", 8192, {"n-gpu-layers": "30"}),
    Case("llama-3.1-8b", 8192, draft="llama-3.2-1b"),
    Case("llama-3.2-1b", 131072),
    Case("llama-3.2-1b", 131072, _cache("q8_0")),
    Case("llama-3.2-1b", 8192, _NO_FLASH),
    Case("llama-3.2-1b", 8192, _WIDE),
    Case("llama-3.2-1b", 8192, {"ubatch-size": "128"}),
    Case("qwen3-0.6b", 16384, _NO_FLASH | _WIDE),
    Case("qwen3-4b", 65536, _cache("q8_0")),
    Case("qwen3-4b", 32768, draft="qwen3-0.6b"),
    Case("gemma-3-1b", 131072, _WIDE),
    Case("gemma-3-1b", 32768, _NO_FLASH),
    Case("qwen3-moe", 8192, _WIDE),
    Case("smollm2-360m", 8192, draft="smollm2-360m"),
]


def model_in(folder: Path, name: str) -> ModelRequest:
    path = folder / f"{name}.gguf"
    if not path.exists():
        write_shaped_model(path.with_suffix(".part"), SHAPES[name]).rename(path)
    return ModelRequest(path=str(path))


def config_of(case: Case, base: Config, folder: Path) -> Config:
    return base.model_copy(
        update={
            "model": model_in(folder, case.model),
            "draft": model_in(folder, case.draft) if case.draft else None,
            "flags": {"ctx-size": str(case.context_tokens), **case.flags},
        }
    )


def base_config(bin_folder: Path, hardware: Hardware) -> Config:
    spec = {
        "builds": {"main": {"bin": str(bin_folder)}},
        "models": {"any": {"path": "/replaced.gguf"}},
        "workloads": {"any": {"suite": "mixed"}},
    }
    loaded = expand(Document.parse(Path("memory.yaml"), json.dumps(spec)))
    plan = pin_builds(loaded, hardware.devices, Progress())
    return plan.resolve(plan.configs[0], hardware.devices[0])


def measure(config: Config, hardware: Hardware) -> tuple[int, Attempt]:
    """The estimate, and the attempt. One that the guards reject still has its peak."""
    context = context_tokens_for(config, [POINT])
    trial = Trial(attempt_id="", label="", config=config, points=(POINT,), context_tokens=context)
    ready = make_ready(config, hardware, Progress())
    return memory_needed(trial, ready).total_bytes, run_trial(trial, ready, hardware, Progress())


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="a folder that holds llama-server")
    parser.add_argument("--models", type=Path, help="keep the models in this folder")
    parser.add_argument("--only", default="", help="run the cases that match this pattern")
    parser.add_argument("--jobs", type=int, default=1, help="trials at once")
    parser.add_argument("--capture", type=Path, help="append each case's figures here")
    options = parser.parse_args(arguments)
    host = load_host_settings()
    hardware = Hardware(host, discover(host.name).readers[:1], Readiness(host.guards))
    base = base_config(options.bin.resolve(), hardware)
    cases = [case for case in CASES if re.search(options.only, str(case))]
    met = True
    print(f"{hardware.devices[0].model}\n{'MiB':>8} {'used':>8} {'error':>7}")
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        configs = [config_of(case, base, options.models or Path(scratch)) for case in cases]
        results = pool.map(lambda config: measure(config, hardware), configs)
        for case, (estimate, attempt) in zip(cases, results, strict=True):
            used = attempt.telemetry.peak_memory_bytes
            if not (used and attempt.measurements):
                print(f"{case}: {attempt.reason}", flush=True)
                met = False
                continue
            error = estimate / used - 1
            met &= abs(error) <= TOLERANCE
            print(f"{estimate // MIB:8} {used // MIB:8} {error:+7.1%}  {case}", flush=True)
            if options.capture:
                buffers = [
                    f"{' '.join(name.split())} {mib}"
                    for name, mib in _ALLOCATION.findall(attempt.log)
                    if float(mib)
                ]
                figures = asdict(case) | {"used_mib": used // MIB, "buffers_mib": buffers}
                with options.capture.open("a") as capture:
                    print(json.dumps(figures), file=capture)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
