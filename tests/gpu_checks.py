"""Checks of Paddock on a real card. It prints a report to attach to a bug.

    .venv/bin/python -m tests.gpu_checks --source ~/llama.cpp [--model M --draft D] [--device ID]

It needs no network and no Ray, and leaves your store alone. Without models it writes random ones.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from pydantic import TypeAdapter

from agents.builds.machine import Launch
from agents.devices.discovery import discover
from agents.devices.reader import read_in_time
from agents.engine.command import context_tokens_for
from agents.engine.server import Server
from agents.guards.readiness import Readiness
from agents.guards.sampler import History
from agents.guards.summary import summarise
from agents.protocol.config import Point
from agents.protocol.models import ModelRequest
from agents.protocol.orders import Trial
from agents.protocol.selectors import matches
from agents.service.agent import Agent
from agents.system.errors import PaddockError
from agents.system.progress import Progress
from agents.trial.attempt import run_trial
from agents.trial.hardware import Hardware
from agents.trial.memory_check import floors_by_llama_cpp, memory_needed
from agents.trial.preflight import make_ready
from agents.trial.refusals import check
from orchestrator.render.terminal.live import LiveProgress
from orchestrator.results.experiment import experiment_report
from orchestrator.scheduler.leadership import spool_folder
from orchestrator.scheduler.loop import Scheduler
from orchestrator.spec.document import Document
from orchestrator.spec.load import expand, load_host_settings
from orchestrator.spec.pin import pin_builds
from orchestrator.store import experiments, records
from orchestrator.store.database import Store
from tests.support.output_checks import check_every_config, write_swapping_bin
from tests.support.shaped_models import SHAPES, write_shaped_model
from tests.support.tiny_models import write_tiny_model
from tests.support.vendor_tools import Unavailable, vendor_view

MIB = 1 << 20

# More than a driver keeps for itself: CUDA took 600 MiB on an H100.
_DRIVER_BYTES = 1 << 30


class Checks:
    """Each check gives whether it passed, and its evidence."""

    def __init__(self, options, scratch):
        self.host, self.scratch, self.display = load_host_settings(), scratch, LiveProgress()
        self.progress = Progress(self.display.activity)
        readers = discover(self.host.name).readers
        wanted = [r for r in readers if not options.device or matches(options.device, r.device)]
        if not wanted:
            raise PaddockError(f"No device matches {options.device}. See `paddock devices`.")
        self.reader, self.device = wanted[0], wanted[0].device
        self.hardware = Hardware(self.host, (self.reader,), Readiness(self.host.guards))
        self.point = Point(name="mixed", suite="mixed", tokens=options.tokens, limit=3)
        self.spec = self._spec(options)
        self.plan = self._plan()
        self.plain = self.plan.resolve(self.plan.configs[0], self.device)
        self.drafting = self.plain.model_copy(update={"draft": self.plan.models["drafter"]})
        self.has_own_model = bool(options.model)
        self.captured = []

    def reader_agrees_with_the_vendors_tool(self):
        reading, theirs = read_in_time(self.reader), vendor_view(self.device)
        ours = {
            "total_mib": self.device.vram_bytes and self.device.vram_bytes / MIB,
            "used_mib": reading.memory_used_bytes and reading.memory_used_bytes / MIB,
            "temperature_c": _compared_c(self.device, reading),
        }
        tolerance = {"total_mib": 64, "used_mib": 64, "temperature_c": 5}
        agrees = all(abs((ours[k] or 0) - value) <= tolerance[k] for k, value in theirs.items())
        return agrees, f"ours {ours}, theirs {theirs}"

    def build_holds_this_architecture_only(self):
        build = make_ready(self.plain, self.hardware, self.progress).prepared.build
        library = Path(build.bin_folder) / f"libggml-{build.backend}.so"
        if build.backend == "hip":
            found = set(re.findall(rb"amdhsa--(gfx[0-9a-f]+)", library.read_bytes()))
            archs = {arch.decode() for arch in found}
        elif build.backend == "cuda" and shutil.which("cuobjdump"):
            listing = subprocess.check_output(["cuobjdump", "-lelf", "-lptx", library], text=True)
            archs = set(re.findall(r"sm_\d+|\.ptx", listing))
        else:
            raise Unavailable(f"built with {build.toolchain}; no way to list its architectures")
        return archs == {self.device.arch}, f"{build.toolchain}: {sorted(archs)}"

    def plain_and_speculative_trials_run(self):
        idle = read_in_time(self.reader).memory_used_bytes or 0
        plain, drafting = self._attempt(self.plain), self._attempt(self.drafting)
        if failed := [a.reason for a in (plain, drafting) if a.outcome != "ok"]:
            return False, " ".join(failed)
        drafted = sum(s.drafted_tokens or 0 for s in drafting.measurements[0].samples)
        peak = max((point.vram_used_bytes or 0 for point in plain.telemetry.trace), default=0)
        offloaded = re.findall(r"offloaded (\d+)/(\d+) layers", plain.log + drafting.log)
        on_card = peak > idle and offloaded and all(a == b for a, b in offloaded)
        evidence = f"{drafted} drafted; layers {offloaded}; VRAM {idle // MIB} → {peak // MIB} MiB"
        return drafted and (on_card or self.device.backend == "cpu"), evidence

    def memory_floor_is_just_under_what_is_used(self):
        config = self.plain
        if not self.has_own_model:
            # A tiny model's heads are too narrow for CUDA's flash attention, and no real one's are.
            path = write_shaped_model(self.scratch / "shaped.gguf", SHAPES["llama-3.2-1b"])
            config = config.model_copy(update={"model": ModelRequest(path=str(path))})
        used = self._attempt(config).telemetry.peak_memory_bytes
        ready = make_ready(config, self.hardware, self.progress)
        trial = self._trial(config)
        need = memory_needed(trial, ready)
        floors = floors_by_llama_cpp(trial, ready, need) or [need.floor]
        least = sum(floor.total_bytes for floor in floors)
        evidence = f"at least {least // MIB} MiB, used {(used or 0) // MIB} MiB"
        return used and least <= used <= least + _DRIVER_BYTES, evidence

    def a_model_larger_than_the_free_memory_is_placed_and_runs(self):
        free = read_in_time(self.reader).memory_free_bytes
        if self.device.backend == "cpu" or not free:
            raise Unavailable("it needs a card that says how much is free")
        path = write_shaped_model(self.scratch / "moe.gguf", SHAPES["qwen3-moe"])
        # Room for half of it, whatever the card.
        margin = max(1024, (free - path.stat().st_size // 2 - _DRIVER_BYTES) // MIB)
        plan = self._plan(
            models={"target": {"path": str(path)}},
            base={"model": "target"},
            configs={"placed": {"flags": {"fit-target": margin}}},
            workloads={"own": {"prompt_tokens": 64, "tokens": 16, "per_round": 1}},
            rounds=1,
        )
        report = self._drive(self._submit(plan))
        said = [note for note in report.notes if "chosen to fit" in note]
        states = {attempt.state for attempt in report.attempts}
        return said and "ok" in states, f"{said} {states} {report.results[0].reason}"

    def huge_context_is_refused_and_the_next_trial_runs(self):
        flags = self.plain.flags | {"ctx-size": str(2**30), "parallel": str(2**18)}
        huge = self._attempt(self.plain.model_copy(update={"flags": flags}))
        after = self._attempt(self.plain)
        passed = huge.cause in ("does_not_fit", "out_of_memory") and after.outcome == "ok"
        return passed, f"{huge.cause}: {huge.reason} Then: {after.outcome}"

    def second_process_gets_the_attempt_rejected(self):
        setting = self._attempt(self.plain).setting
        intruder = Server(self.host.timeouts, Progress())
        with ExitStack() as stack:
            argv = setting.command
            if self.device.backend == "cpu":
                argv = [sys.executable, "-c", "while True: pass"]
            stack.enter_context(intruder.running(Launch(argv, setting.env)))
            if self.device.backend != "cpu":
                stack.enter_context(intruder.connected())
            shared = self._attempt(self.plain, wait=False)
        return shared.cause == "shared", f"{shared.outcome}: {shared.reason}"

    def baseline_against_itself_sets_no_record(self):
        report = self._drive(self._submit(self.plan.model_copy(update={"is_calibration": True})))
        with Store.open().read() as tx:
            holders = [holding.config.name for holding in records.current(tx)]
        noise = [f"{each.cv:.2%} over {each.trials} trials" for each in report.noise]
        return noise and holders == ["first"], f"noise {noise}; the lane is held by {holders}"

    def output_check_passes_rounding_and_catches_other_weights(self):
        build = make_ready(self.plain, self.hardware, self.progress).prepared.build
        swapping = write_swapping_bin(
            self.scratch / "swapping", build.bin_folder, self.drafting.draft.path, build.run_env
        )
        plan = self._plan(
            builds=self.spec["builds"] | {"swapping": {"bin": str(swapping)}},
            base={"build": "main", "model": "target"},
            configs={
                "plain": {},
                "no-flash-attn": {"flags": {"flash-attn": "off"}},
                "ubatch-16": {"flags": {"ubatch-size": 16}},
                "drafting": {"draft": "drafter"},
                "other-weights": {"build": "swapping"},
            },
            # A lane of its own, whichever checks ran before.
            workloads={"own": {"prompt_tokens": 128, "tokens": 64, "per_round": 2}},
            rounds=1,
            promotion="off",
        )
        experiment_id = self._drive(self._submit(plan)).id
        check_every_config(experiment_id, self._drive)
        results = self._report(experiment_id).results[1:]
        if unchecked := [f"{r.config}: {r.alarm or r.reason}" for r in results if not r.quality]:
            return False, f"not checked: {unchecked}"
        alarms = [r.config for r in results if r.alarm]
        figures = ", ".join(f"{r.config} {r.quality.kl:.2g}" for r in results)
        evidence = f"floor {results[0].quality.floor:.2g}; KL {figures}; alarms for {alarms}"
        return alarms == ["other-weights"], evidence

    def _spec(self, options):
        size = {"blocks": 8, "embedding": 1024, "feed_forward": 4096}
        target = options.model or write_tiny_model(self.scratch / "t.gguf", **size)
        drafter = options.draft or write_tiny_model(self.scratch / "d.gguf", noise=0.1, **size)
        source = {"bin": options.bin} if options.bin else {"path": options.source}
        return {
            "builds": {"main": source},
            "models": {"target": {"path": str(target)}, "drafter": {"path": str(drafter)}},
            "base": {"model": "target", "draft": "drafter"},
            # They differ in a variable that nothing reads, so only statistics keep them apart.
            "configs": {
                "first": {"draft": None},
                "again": {"draft": None, "env": {"PADDOCK_UNUSED": 1}},
            },
            "workloads": {"mixed": {"suite": "mixed", "tokens": options.tokens, "limit": 3}},
            "rounds": 5,
            "canary": "off",
        }

    def _plan(self, **sections):
        loaded = expand(Document.parse(Path("gpu-checks.yaml"), json.dumps(self.spec | sections)))
        return pin_builds(loaded, [self.device], self.progress)

    def _submit(self, plan):
        with Store.open().write() as tx:
            return experiments.add(tx, plan, "", "").id

    def _drive(self, experiment_id):
        store = Store.open()
        agent = Agent(self.host, spool_folder(store), [self.reader])
        Scheduler(store, agent, self.display).run(experiment_id)
        return self._report(experiment_id)

    def _report(self, experiment_id):
        with Store.open().read() as tx:
            return experiment_report(tx, experiments.get(tx, experiment_id))

    def _trial(self, config):
        label = f"Trial {len(self.captured) + 1}"
        return Trial(
            attempt_id=label,
            label=label,
            config=config,
            points=(self.point,),
            context_tokens=context_tokens_for(config, [self.point]),
        )

    def _attempt(self, config, wait=True):
        ready = make_ready(config, self.hardware, self.progress)
        check(config, ready)
        if wait:
            self.hardware.readiness.wait(self.hardware.readers, self.progress, thorough=False)
        with patch("agents.guards.watch.summarise", wraps=summarise) as summarised:
            attempt = run_trial(self._trial(config), ready, self.hardware, self.progress)
        # All that the guards saw, so that a test can have them judge it again.
        histories = summarised.call_args.args[0] if summarised.called else []
        seen = TypeAdapter(list[History]).dump_python(histories, mode="json", exclude_defaults=True)
        kept = {"outcome", "cause", "reason", "telemetry", "log"}
        self.captured.append(attempt.model_dump(mode="json", include=kept) | {"histories": seen})
        return attempt


def _compared_c(device, reading):
    """nvidia-smi gives the chip's temperature, and its memory may be hotter."""
    chip = [each.celsius for each in reading.temperatures if each.sensor == "gpu"]
    return chip[0] if chip and device.backend == "cuda" else reading.temperature_c


def run_checks(checks, only):
    print(checks.device.model_dump_json(), flush=True)
    failures = 0
    for name in vars(Checks):
        if name.startswith("_") or not re.search(only, name):
            continue
        try:
            passed, evidence = getattr(checks, name)()
        except Unavailable as reason:
            print(f"SKIP {name}: {reason}", flush=True)
            continue
        except PaddockError as error:
            passed, evidence = False, error
        failures += not passed
        print(f"{'PASS' if passed else 'FAIL'} {name}: {evidence}", flush=True)
    return failures


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    llama = parser.add_mutually_exclusive_group(required=True)
    llama.add_argument("--source", help="a llama.cpp tree to build")
    llama.add_argument("--bin", help="a folder that holds a ready llama-server")
    parser.add_argument("--model", help="a GGUF file; give --draft with it")
    parser.add_argument("--draft")
    parser.add_argument("--device", help="a selector; by default the first card")
    parser.add_argument("--only", default="", help="run the checks whose names match this pattern")
    parser.add_argument("--tokens", type=int, default=256)
    parser.add_argument("--capture", type=Path, help="write every attempt's telemetry here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PADDOCK_DB"] = f"sqlite:///{scratch}/checks.db"
        # Copies of the binaries and sources would otherwise be kept with the user's data.
        os.environ["PADDOCK_HOME"] = f"{scratch}/home"
        try:
            checks = Checks(options, Path(scratch))
        except PaddockError as error:
            sys.exit(str(error))
        failures = run_checks(checks, options.only)
    if options.capture:
        options.capture.write_text(json.dumps(checks.captured, indent=1))
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
