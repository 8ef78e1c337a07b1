"""A config's flags in llama-bench's words. One that it can't take is refused, never dropped."""

import re
from collections.abc import Sequence
from pathlib import Path

from agents.engine.command import context_tokens_for, server_arguments
from agents.engine.dialect import Dialect, FlagError
from agents.engine.load_mode import with_own_load_mode
from agents.protocol.config import Config, FlagValue, Point, Prepared
from agents.protocol.flags import settings_of, values_of
from agents.protocol.speculation import speculates
from agents.protocol.tensor_placement import (
    list_of,
    overrides_of,
    spelled_out,
    with_shorthands_last,
)

# llama-bench reads "1,2" and "1-4" as several tests, so each value is held to one.
_COUNT, _WORD = r"\d+", r"[\w+]+"
_VALUES = {
    **dict.fromkeys(("batch-size", "ubatch-size", "threads", "poll", "cpu-strict"), _COUNT),
    **dict.fromkeys(("n-gpu-layers", "n-cpu-moe", "main-gpu"), _COUNT),
    **dict.fromkeys(("cache-type-k", "cache-type-v", "cpu-mask", "split-mode", "numa"), _WORD),
    **dict.fromkeys(("load-mode", "lazy-mode"), _WORD),
    **dict.fromkeys(("mla-use", "attention-max-batch", "max-gpu"), _COUNT),
    "smart-expert-reduction": r"-?\d+,[\d.]+",
    "prio": r"-?\d",
    "defrag-thold": r"-?[\d.]+",
}
_SEPARATORS = {"tensor-split": "/", "device": "/", "override-tensor": ";"}
_SWITCHES = (
    *("flash-attn", "mmap", "direct-io", "repack", "run-time-repack", "fused-moe", "graph-reuse"),
    *("grouped-expert-routing", "scheduler-async", "transparent-huge-pages"),
)
_NEGATIVE_SWITCHES = (
    *("kv-offload", "op-offload", "host", "fused-up-gate", "offload-only-active-experts"),
)
_KNOWN = {"cpu-moe", "n-cpu-ffn", *_VALUES, *_SEPARATORS, *_SWITCHES, *_NEGATIVE_SWITCHES}
_WAY_OUT = "Give the llama_bench workload `configs:` that name only configs without {}."


def bench_refusal(config: Config) -> str | None:
    """Why no build's llama-bench could run this config."""
    if speculates(config):
        return f"llama-bench can't speculate. {_WAY_OUT.format('a drafter or a spec-type')}"
    if unknown := [name for name in _settings(config) if name not in _KNOWN]:
        names = ", ".join(f'"{name}"' for name in unknown)
        return f"llama-bench can't take {names}. {_WAY_OUT.format('such flags')}"
    return None


def bench_arguments(
    config: Config, prepared: Prepared, help_text: str, device_names: Sequence[str], point: Point
) -> list[str]:
    assert point.llama_bench
    if refusal := bench_refusal(config):
        raise FlagError(refusal)
    hints = dict(re.findall(r"(?m)^ +(?:-\w[\w-]*,? )*--([\w-]+)(?: (<\S*))?", help_text))
    if "," in prepared.model.path:
        raise FlagError(f"llama-bench would split {prepared.model.path} at its comma. Rename it.")
    pins: dict[str, FlagValue] = {"n-gpu-layers": "999" if device_names else "0"}
    if "device" in hints:
        pins["device"] = ",".join(device_names) or "none"
    words = [str(Path(prepared.build.bin_folder) / "llama-bench"), "--model", prepared.model.path]
    for setting, value in (pins | _with_rules_written(config, hints)).items():
        words += _render(setting, value, hints)
    words += _test_of(point, hints, has_gp=" -gp <" in help_text)
    repetitions = point.llama_bench.repetitions
    # Without these it says neither where the layers went, nor why it failed, nor when it measures.
    reporting = ["--output", "jsonl", "--verbose", "--progress"]
    if "output" in hints and "jsonl" not in hints["output"]:
        reporting = ["--output", "json", "--verbose"]
        # Such a build warms up with one token, where later ones run the whole prompt.
        repetitions += bool(point.prompt_tokens)
    return [*words, "--repetitions", str(repetitions), *reporting]


def _test_of(point: Point, hints: dict[str, str], *, has_gp: bool) -> list[str]:
    words = ["--n-prompt", str(point.prompt_tokens or 0)]
    words += ["--n-gen", str(0 if point.prompt_tokens else point.tokens)]
    if not point.depth or "n-depth" in hints:
        return [*words, "--n-depth", str(point.depth)] if point.depth else words
    if not has_gp:
        raise FlagError("This build's llama-bench has no depths. Use a newer build.")
    if point.prompt_tokens:
        raise FlagError(
            "This build's llama-bench times only decoding at a depth. Measure prefill there with "
            "a workload of prompt_tokens."
        )
    return ["--n-prompt", "0", "--n-gen", "0", "-gp", f"{point.depth},{point.tokens}"]


def drops_flash_attention(config: Config, help_text: str, server: Dialect) -> bool:
    """Whether llama-bench leaves it off for this config, where the build's server would not."""
    option = server.find("flash-attn")
    return (
        "flash-attn" not in _settings(config)
        and bool(option and "auto" in (option.value_hint or ""))
        and re.search(r"--flash-attn .*\(default: (0|off)\)", help_text) is not None
    )


def server_like_bench(
    config: Config,
    prepared: Prepared,
    dialect: Dialect,
    help_text: str,
    device_names: Sequence[str],
    point: Point,
) -> list[str]:
    """The command of a server that has the settings with which llama-bench runs this point."""
    flags = with_shorthands_last(config.flags)
    if drops_flash_attention(config, help_text, dialect):
        flags["flash-attn"] = False
    config = config.model_copy(update={"flags": flags})
    context_tokens = context_tokens_for(config, [point.model_copy(update={"llama_bench": None})])
    return server_arguments(config, prepared, dialect, device_names, context_tokens)


def _settings(config: Config) -> dict[str, FlagValue]:
    """Without those that ask for what llama-bench always does."""
    always = {"spec-type": "none", "fit": False}
    return {k: v for k, v in settings_of(config.flags).items() if always.get(k) != v}


def _with_rules_written(config: Config, hints: dict[str, str]) -> dict[str, FlagValue]:
    """Of override-tensor's shorthands llama-bench has only n-cpu-moe, which it applies last."""
    settings = with_own_load_mode(_settings(config), hints.__contains__)
    placing = [
        item
        for name, value in spelled_out(config.flags)
        if list_of(name) == "override-tensor"
        for item in settings_of({name: value}).items()
    ]
    is_native = "n-cpu-moe" in hints and "n-cpu-moe" not in values_of(
        settings.get("override-tensor")
    )
    rules: list[str] = []
    for setting, value in placing:
        if setting == "override-tensor":
            rules += values_of(value)
        elif setting != "n-cpu-moe" or not is_native:
            settings.pop(setting, None)
            overrides = overrides_of([(setting, value)])
            if not overrides and value is not False:
                raise FlagError(f'llama-bench can\'t take "{setting}" with that value.')
            rules += [f"{override.pattern.pattern}=CPU" for override in overrides or ()]
    return settings | {"override-tensor": tuple(rules)} if rules else settings


def _render(setting: str, value: FlagValue, hints: dict[str, str]) -> list[str]:
    flag = f"no-{setting}" if setting in _NEGATIVE_SWITCHES else setting
    if flag not in hints:
        raise FlagError(f'This build\'s llama-bench has no "{flag}". {_WAY_OUT.format("it")}')
    word = _word(setting, value, hints[flag])
    if word is None:
        written = ",".join(values_of(value)) or str(value).lower()
        raise FlagError(
            f"This build's llama-bench can't take \"{setting}: {written}\". It takes one value: "
            f"--{flag} {hints[flag]}."
        )
    return [f"--{flag}", word]


def _word(setting: str, value: FlagValue, hint: str) -> str | None:
    if setting in _SEPARATORS:
        if setting == "override-tensor" and not hint:
            # Builds that show no <pattern>=<type>;... take one list, parted as the server's is.
            return ",".join(values_of(value)) or None
        return ",".join(values_of(value)).replace(",", _SEPARATORS[setting]) or None
    if isinstance(value, bool):
        wanted = value != (setting in _NEGATIVE_SWITCHES)
        # Builds that take 0|1 silently read "on" as 0.
        if "0|1" in hint:
            return "1" if wanted else "0"
        return ("on" if wanted else "off") if "on|" in hint else None
    if not isinstance(value, str):
        return None
    if setting == "n-gpu-layers" and value == "all":
        return "999"
    if setting == "flash-attn":
        return value if value == "auto" and "auto" in hint else None
    return value if setting in _VALUES and re.fullmatch(_VALUES[setting], value) else None
