"""A spec that measures what an imported figure claims, with what its file tells of the setup."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from agents.protocol.backends import BACKENDS, BY_GGML_NAME
from agents.protocol.config import FlagValue
from agents.protocol.flags import setting_of
from agents.protocol.tensor_placement import with_shorthands_last
from agents.system.errors import InputError
from orchestrator.exchange.output import Output
from orchestrator.model.imported import ImportedMeasurement
from orchestrator.spec.build_section import UPSTREAM
from orchestrator.spec.document import Document
from orchestrator.spec.flags import (
    read_command_line,
    why_left_out,
    why_refused,
    why_variable_refused,
)
from orchestrator.spec.load import expand
from orchestrator.spec.writing import as_typed, as_yaml, comment, quoted

_SELECTORS = {ggml: name for ggml, name in BY_GGML_NAME.items() if BACKENDS[name].vendor}
# The tools' own defaults, for the half of a request that a row does not give.
_PROMPT_TOKENS, _OUTPUT_TOKENS = 2048, 32

# llama-bench's field: its flag, and the value that is the same as leaving the flag out.
_BENCH_FLAGS = {
    "n_batch": ("batch-size", None),
    "n_ubatch": ("ubatch-size", None),
    "n_threads": ("threads", None),
    "n_gpu_layers": ("n-gpu-layers", "-1"),
    "n_cpu_moe": ("n-cpu-moe", "0"),
    "type_k": ("cache-type-k", "f16"),
    "type_v": ("cache-type-v", "f16"),
    "cpu_mask": ("cpu-mask", "0x0"),
    "cpu_strict": ("cpu-strict", "0"),
    "poll": ("poll", "50"),
    "split_mode": ("split-mode", "layer"),
    "tensor_split": ("tensor-split", "0"),
    "tensor_buft_overrides": ("override-tensor", "none"),
    "load_mode": ("load-mode", "auto"),
    "lazy_mode": ("lazy-mode", "auto"),
    "defrag_thold": ("defrag-thold", "-1"),
}
_BENCH_SWITCHES = {
    "flash_attn": ("flash-attn", "-1"),
    "no_kv_offload": ("no-kv-offload", "0"),
    "no_op_offload": ("no-op-offload", "0"),
    "no_host": ("no-host", "0"),
    "use_mmap": ("mmap", "1"),
    "use_direct_io": ("direct-io", "0"),
    "repack": ("repack", "1"),
}
_BENCH_FACTS = {
    *("build_number", "cpu_info", "gpu_info", "model_size", "model_n_params", "size", "params"),
    *("devices", "main_gpu", "cuda", "metal", "sycl", "vulkan", "opencl", "blas", "gpu_blas"),
}
_LAB_FLAGS = (
    *("batch_size", "ubatch_size", "ctx_size", "cache_type_k", "cache_type_v", "flash_attn"),
    *("poll", "threads", "reasoning"),
)
_LAB_VARIABLE = re.compile(
    r"(ggml|llama|ur|sycl)_(?!(server|devices|main_gpu|\w*split(_mode)?)$)\w+"
)


@dataclass
class _Setup:
    workload: dict[str, object]
    flags: dict[str, FlagValue] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    drafter: str | None = None
    notes: list[str] = field(default_factory=list)


def proof_spec(
    import_id: str, measurement: ImportedMeasurement, model: Path | None, bin_folder: Path | None
) -> Output:
    readers = {
        "llama-bench": _of_bench,
        "llama-benchy": _of_benchy,
        "llama-sweep-bench": _of_bench,
        "llama-batched-bench": _of_batched,
        "b70-lab": _of_lab,
    }
    setup = readers[measurement.tool](measurement)
    notes = setup.notes
    models = {"target": {"path": str(model.absolute()) if model else _model(measurement, notes)}}
    config: dict[str, object] = {"model": "target"}
    if setup.drafter:
        models["drafter"], config["draft"] = {"path": setup.drafter}, "drafter"
    if (measurement.cards or 1) > 1:
        config["cards"] = measurement.cards
    config |= {k: as_typed(v) for k, v in (("flags", setup.flags), ("env", setup.env)) if v}
    backends = re.findall(r"\w+", (measurement.backend or "").lower())
    selector = next((_SELECTORS[name] for name in backends if name in _SELECTORS), None)
    build = {"bin": str(bin_folder.absolute())} if bin_folder else _source(measurement, notes)
    spec = {
        "name": f"prove-{import_id[:10]}",
        **({"devices": [selector]} if selector else {}),
        "builds": {"main": build | ({"backend": "vulkan"} if backends[:1] == ["vulkan"] else {})},
        "models": models,
        "configs": {"imported": config},
        "workloads": {"imported": setup.workload},
    }
    figure = measurement.figures[0]
    test = measurement.test + f", depth {measurement.depth}" * bool(measurement.depth)
    claim = (
        f"To prove {import_id}, imported from {measurement.tool}: {figure.value:.2f} "
        f"{figure.metric} at {test}, on {measurement.device or 'an unnamed device'}."
    )
    text = comment(claim, *notes) + as_yaml(quoted(spec))
    try:
        expand(Document.parse(Path("spec"), text))
    except InputError as error:
        notes.append(f"It needs an edit before it can run: {error}")
    return Output(text, tuple(notes))


def _model(measurement: ImportedMeasurement, notes: list[str]) -> str:
    if measurement.model_path:
        notes.append("The model's path is the one in the imported file. --model gives another.")
        return measurement.model_path
    notes.append(f"The file does not say which GGUF {measurement.model} was. Give it with --model.")
    return re.sub(r"[^\w.-]+", "-", PurePosixPath(measurement.model or "model").name) + ".gguf"


def _source(measurement: ImportedMeasurement, notes: list[str]) -> dict[str, str]:
    if re.fullmatch(r"[0-9a-f]{7,40}", commit := measurement.commit or ""):
        notes.append("Files name no repository. For a fork or a patched build, change the build.")
        return {"git": UPSTREAM, "ref": commit}
    notes.append("The file names no commit, so this builds master. --bin gives a ready build.")
    return {"git": UPSTREAM, "ref": "master"}


def _of_bench(measurement: ImportedMeasurement) -> _Setup:
    tests = {"pp": measurement.prompt_tokens, "tg": measurement.tokens}
    setup = _Setup({"llama_bench": {test: count for test, count in tests.items() if count}})
    if measurement.figures[0].metric == "combined_tps":
        setup.notes.append("Prefill and decode are measured apart: a combined rate has no lane.")
    if measurement.depth:
        setup.workload["depths"] = [measurement.depth]
    unknown = []
    for name, value in measurement.settings.items():
        if name in _BENCH_SWITCHES and value in ("0", "1", _BENCH_SWITCHES[name][1]):
            if value != _BENCH_SWITCHES[name][1]:
                setup.flags[_BENCH_SWITCHES[name][0]] = value == "1"
        elif name in _BENCH_FLAGS:
            if value != _BENCH_FLAGS[name][1]:
                setup.flags[_BENCH_FLAGS[name][0]] = value.replace(";", ",")
        elif name not in _BENCH_FACTS and value != "0":
            unknown.append(f"{name}={value}")
    # Cards without a share are not among those that Paddock is asked for.
    shares = str(setup.flags.pop("tensor-split", "")).split("/")
    if len(used := [share for share in shares if share.strip("0.")]) > 1:
        setup.flags["tensor-split"] = ",".join(used)
    setup.flags = with_shorthands_last(setup.flags)
    batch, ubatch = (str(setup.flags.get(name)) for name in ("batch-size", "ubatch-size"))
    if batch.isdecimal() and ubatch.isdecimal() and int(ubatch) > int(batch):
        setup.flags["ubatch-size"] = batch
        setup.notes.append(f"The file says ubatch {ubatch}, which llama.cpp ran as {batch}.")
    if unknown:
        setup.notes.append(f"Left out, for want of a flag: {', '.join(unknown)}.")
    return setup


def _of_batched(measurement: ImportedMeasurement) -> _Setup:
    """llama-bench has no concurrency, so this is measured on the server."""
    asked = {"prompt_tokens": measurement.prompt_tokens, "tokens": measurement.tokens}
    workload = {name: count for name, count in asked.items() if count}
    setup = _of_bench(measurement)
    setup.workload = {**workload, "concurrency": measurement.concurrency, "metric": "decode_tps"}
    return setup


def _of_benchy(measurement: ImportedMeasurement) -> _Setup:
    prompt_tokens, depth = measurement.prompt_tokens or _PROMPT_TOKENS, measurement.depth
    notes = ["llama-benchy records no card, build or flags. Add the server's flags to the config."]
    if measurement.test.startswith("ctx") and depth:
        prompt_tokens, depth = depth, 0
    elif depth and measurement.concurrency > 1:
        prompt_tokens, depth = prompt_tokens + depth, 0
        notes.append("Concurrent requests have no cached depth here, so it is part of each prompt.")
    tokens = measurement.tokens or _OUTPUT_TOKENS
    workload: dict[str, object] = {"prompt_tokens": prompt_tokens, "tokens": tokens}
    workload |= {"depths": [depth]} if depth else {}
    if measurement.concurrency > 1:
        workload |= {"concurrency": measurement.concurrency, "metric": "decode_tps"}
    workload |= {"metric": "prefill_tps"} if measurement.figures[0].metric == "prefill_tps" else {}
    return _Setup(workload, notes=notes)


def _of_lab(measurement: ImportedMeasurement) -> _Setup:
    # The lab's prompts are not in its summaries.
    asked = {"prompt_tokens": count} if (count := measurement.prompt_tokens) else {"suite": "mixed"}
    setup = _Setup({**asked, "tokens": measurement.tokens or 512, "metric": "after_ttft_tps"})
    setup.notes.append("The prompts are Paddock's, and speculation's gain depends on the prompts.")
    settings = measurement.settings
    own = [f"--{name}={settings[name]}" for name in _LAB_FLAGS if name in settings]
    try:
        line = read_command_line(f"{shlex.join(own)} {settings.get('extra_llama_args', '')}")
    except ValueError as error:
        raise InputError(f"The summary's extra_llama_args: {error}") from None
    for name, value in line.flags.items():
        setting = setting_of(name)[0]
        if setting == "spec-draft-model":
            setup.drafter = str(value)
        elif setting != "spec-draft-device" and not (
            why_left_out(name) or why_refused(name, value)
        ):
            setup.flags[name] = value
    for name, text in settings.items():
        if _LAB_VARIABLE.fullmatch(name) and not why_variable_refused(name.upper()):
            setup.env[name.upper()] = text
    return setup
