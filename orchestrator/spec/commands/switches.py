"""Flags in their other two forms: LLAMA_ARG_ variables, and the keys of a preset."""

from collections.abc import Mapping

from agents.protocol.flags import bare, setting_of
from orchestrator.spec.flags import Given

# There a switch has a value, such as 1, and only its name tells it from a number.
_WITH_A_NEGATIVE = """
agent cache-idle-slots cache-prompt cont-batching context-shift cors-credentials direct-io escape
jinja kv-offload kv-unified log-jsonl log-prefix log-timestamps mmap mmproj-auto mmproj-offload
models-autoload op-offload perf prefill-assistant reasoning-preserve repack skip-chat-parsing slots
spec-draft-backend-sampling warmup webui webui-mcp-proxy
"""
_WITHOUT = """
allow-unauthenticated-tools backend-sampling check-tensors connect cpu-moe embedding ignore-eos
log-disable lora-init-without-apply media-allow-private-urls metrics mlock no-host offline props
rerank reuse-port spec-default spec-draft-cpu-moe special spm-infill swa-full
ui-mcp-proxy-allow-private-urls verbose
"""
_TWO_WAY = frozenset(_WITH_A_NEGATIVE.split())
_ONE_WAY = frozenset(map(setting_of, _WITHOUT.split()))
_TRUE = ("on", "enabled", "true", "1")
_FALSE = ("off", "disabled", "false", "0")

# Every other variable is named after its flag.
_FLAG_OF = {
    "LLAMA_ARG_BATCH": "batch-size",
    "LLAMA_ARG_CHECKPOINT_MIN_SPACING_NT": "checkpoint-min-step",
    "LLAMA_ARG_ENDPOINT_METRICS": "metrics",
    "LLAMA_ARG_ENDPOINT_PROPS": "props",
    "LLAMA_ARG_ENDPOINT_SLOTS": "slots",
    "LLAMA_ARG_NO_ENDPOINT_SLOTS": "no-slots",
    "LLAMA_ARG_N_PARALLEL": "parallel",
    "LLAMA_ARG_ROPE_SCALING_TYPE": "rope-scaling",
    "LLAMA_ARG_SPEC_DRAFT_CACHE_TYPE_K": "spec-draft-type-k",
    "LLAMA_ARG_SPEC_DRAFT_CACHE_TYPE_V": "spec-draft-type-v",
    "LLAMA_ARG_SPEC_DRAFT_HF_REPO": "spec-draft-hf",
    "LLAMA_ARG_HFD_REPO": "spec-draft-hf",
    "LLAMA_ARG_STATIC_PATH": "path",
    "LLAMA_ARG_THINK": "reasoning-format",
    "LLAMA_ARG_THINK_BUDGET": "reasoning-budget",
    "LLAMA_ARG_THINK_BUDGET_MESSAGE": "reasoning-budget-message",
    "LLAMA_ARG_UBATCH": "ubatch-size",
}
# llama.cpp reads variables in the order in which it defines their flags, and writes a preset's
# flags in the order of their short names. That decides which rule places a tensor.
_VARIABLES_FIRST = ("override-tensor", "spec-draft-override-tensor")


def is_switch(written: str) -> bool:
    meaning = setting_of(bare(written))
    return meaning in _ONE_WAY or meaning[0] in _TWO_WAY


def flag_of(key: str) -> str:
    if not key.startswith("LLAMA_ARG_"):
        return bare(key)
    return _FLAG_OF.get(key) or bare(key.removeprefix("LLAMA_ARG_").lower())


def from_variables(env: Mapping[str, str]) -> list[Given]:
    flags = {flag_of(name): text for name, text in env.items() if name.startswith("LLAMA_ARG_")}
    given = []
    for name in sorted(flags, key=lambda n: (setting_of(n)[0] not in _VARIABLES_FIRST, n)):
        setting, is_negative = setting_of(name)
        if is_negative and setting in _TWO_WAY:
            # It turns the switch off by being there, whatever its value.
            given.append(Given(name, ()))
        elif f"no-{name}" not in flags or setting not in _TWO_WAY:
            given += _given(name, flags[name])
    return given


def from_preset(keys: Mapping[str, str]) -> list[Given]:
    """Of two keys for one setting, the later holds."""
    flags = {_setting(flag_of(key)): (flag_of(key), text) for key, text in keys.items()}
    ordered = sorted(flags, key=lambda setting: setting in _VARIABLES_FIRST)
    return [each for setting in ordered for each in _given(*flags[setting])]


def _setting(name: str) -> str:
    return name if setting_of(name) in _ONE_WAY else setting_of(name)[0]


def _given(name: str, text: str) -> list[Given]:
    setting, is_negative = setting_of(name)
    if not is_switch(name) or text not in (*_TRUE, *_FALSE, ""):
        return [Given(name, (text,))]
    if text in _TRUE:
        return [Given(name, ())]
    return [Given(setting if is_negative else f"no-{setting}", ())] * (setting in _TWO_WAY)
