"""Lanes and fingerprints. Stored records are found by these hashes, so they never change."""

from typing import Any

from pydantic import JsonValue

from agents.protocol.config import Config, FlagValue, Metric, Point, Prepared
from agents.protocol.devices import Device
from agents.protocol.flags import FILE_FLAGS, files_in, settings_of, values_of
from agents.system.frozen import Frozen, content_hash
from agents.workloads.selection import SEEDED_TEXT_VERSION, timed_per_round

_TRADE_QUALITY = frozenset(
    {
        "cache-type-k",
        "cache-type-v",
        "control-vector",
        "control-vector-layer-range",
        "control-vector-scaled",
        "lora",
        "lora-init-without-apply",
        "lora-scaled",
        "override-kv",
        "shard",
        # ik_llama.cpp's.
        *("smart-expert-reduction", "dsa-top-k", "graph-reduce-type", "indexer-cache-type-k"),
        *(f"cache-type-{half}-{layers}" for half in "kv" for layers in ("first", "last")),
    }
)
# A server flag that changes what is written is part of the question, like the prompt.
_CHANGE_THE_TEXT = frozenset(
    {
        "chat-template",
        "chat-template-file",
        "chat-template-kwargs",
        "frequency-penalty",
        "grammar",
        "grammar-file",
        "jinja",
        "json-schema",
        "json-schema-file",
        "logit-bias",
        "presence-penalty",
        "reasoning",
        "reasoning-budget",
        "reasoning-effort",
        "repeat-last-n",
        "repeat-penalty",
        "reverse-prompt",
        *("expiring-logit-bias-file", "penalize-nl", "system-prompt-file"),
    }
)
_CHANGE_THE_TEXT_PREFIXES = (
    *("adaptive-", "dry-", "dynatemp-", "mirostat", "sampler", "xtc-"),
    *("rope-", "yarn-", "allowlist-", "banned-", "grp-attn-"),
)
# At temperature 0 these cut only tokens that would not have been chosen.
_CHANGE_SAMPLED_TEXT = frozenset({"min-p", "tfs", "top-k", "top-n-sigma", "top-p", "typical"})
# Pasted command lines often spell out a default, which must not earn them a lane of their own.
_SAME_AS_ABSENT: dict[str, FlagValue] = {
    **dict.fromkeys(("cache-type-k", "cache-type-v", "graph-reduce-type"), "f16"),
    **dict.fromkeys(("frequency-penalty", "presence-penalty", "dry-multiplier"), "0"),
    **dict.fromkeys(("dynatemp-range", "mirostat", "xtc-probability"), "0"),
    **dict.fromkeys(("repeat-penalty", "tfs", "typical"), "1"),
    **dict.fromkeys(("dsa-top-k", "reasoning-budget", "top-n-sigma"), "-1"),
    "jinja": True,
    "lora-init-without-apply": False,
    "min-p": "0.05",
    "reasoning": "auto",
    "repeat-last-n": "64",
    "smart-expert-reduction": "-1,0",
    "top-k": "40",
    "top-p": "0.95",
}


class LaneFields(Frozen):
    version: int = 1
    card: str
    vram_gib: int | None
    cards: int
    weights_sha256: str
    prompts: str
    """A suite or "seeded-text" with its version, "llama-bench", or the hash of the prompts."""
    limit: int | None
    tokens: int
    depth: int
    temperature: float
    ignore_eos: bool
    thinking: bool | None
    concurrency: int
    request: dict[str, JsonValue]
    metric: Metric
    settings: dict[str, FlagValue]
    prompt_tokens: int | None = None
    per_round: int | None = None
    """For seeded text, and where a round times only some of the problems."""
    filler_version: int | None = None
    """Of the seeded text that makes up the depth."""
    sustained: bool = False
    """Timed on a heat-soaked device that slows down for it."""

    @property
    def id(self) -> str:
        # Leaving out defaults lets a later release add a field without moving existing lanes.
        fields = self.model_dump(mode="json", exclude_defaults=True)
        return content_hash(fields | {"version": self.version})[:16]

    def asks_the_same_as(self, point: Point) -> bool:
        same_prompts = self.prompts.partition("@")[0] == _prompts_of(point, None).partition("@")[0]
        return same_prompts and all(getattr(self, k) == v for k, v in _shape_of(point).items())


def lane_of(
    config: Config, prepared: Prepared, point: Point, device: Device, suite_version: int | None
) -> LaneFields:
    return LaneFields(
        card=device.model,
        vram_gib=vram_gib(device),
        cards=config.cards,
        weights_sha256=prepared.model.sha256,
        prompts=_prompts_of(point, suite_version),
        settings=lane_settings(_settings_by_content(config, prepared), point),
        **_shape_of(point),
    )


def lane_settings(settings: dict[str, FlagValue], point: Point) -> dict[str, FlagValue]:
    """Those that are part of a lane at this point."""

    def counts(setting: str) -> bool:
        if point.llama_bench:
            return setting in _TRADE_QUALITY
        overridden = setting.replace("-", "_") in point.request
        return not overridden and (
            setting in _TRADE_QUALITY | _CHANGE_THE_TEXT
            or setting.startswith(_CHANGE_THE_TEXT_PREFIXES)
            or (setting in _CHANGE_SAMPLED_TEXT and point.temperature > 0)
        )

    return {
        setting: value
        for setting, value in settings.items()
        if counts(setting) and _SAME_AS_ABSENT.get(setting) != value
    }


def changes_the_output(setting: str) -> bool:
    """Whether it can put a config in another lane."""
    named = setting in _TRADE_QUALITY | _CHANGE_THE_TEXT | _CHANGE_SAMPLED_TEXT
    return named or setting.startswith(_CHANGE_THE_TEXT_PREFIXES)


def question_of(point: Point) -> str:
    """Equal for two points that would share a lane."""
    return content_hash([_prompts_of(point, None), _shape_of(point)])


def vram_gib(device: Device) -> int | None:
    """Rounded, since drivers reserve different slivers of the same card."""
    return round(device.vram_bytes / 2**30) if device.vram_bytes else None


def fingerprint_of(config: Config, prepared: Prepared, source: object) -> str:
    """Content alone: no name, path, address or spelling. `source` is the source's identity."""
    return content_hash(
        {
            "version": 1,
            "source": source,
            "cmake": config.build.cmake,
            "backend": prepared.build.backend,
            "image": config.build.image and [config.build.image, config.build.run_in_image],
            "model": prepared.model.sha256,
            "draft": prepared.draft and prepared.draft.sha256,
            "flags": _settings_by_content(config, prepared),
            "env": config.env,
            "cards": config.cards,
            "keep_history": config.keep_history,
        }
    )[:16]


def _settings_by_content(config: Config, prepared: Prepared) -> dict[str, FlagValue]:
    settings = settings_of(config.flags)
    for setting in FILE_FLAGS & settings.keys():
        settings[setting] = tuple(
            prepared.file_sha256[path] + scale
            for text in values_of(settings[setting])
            for path, scale in files_in(text)
        )
    return settings


def _prompts_of(point: Point, suite_version: int | None) -> str:
    if point.suite:
        return f"{point.suite}@{suite_version}"
    if point.llama_bench:
        return "llama-bench"
    if point.prompt_tokens:
        return f"seeded-text@{SEEDED_TEXT_VERSION}"
    # Speed depends on the prompts alone: not on their file, their ids or their answers.
    return f"sha256:{content_hash(point.prompts or [p.prompt for p in point.problems])}"


def _shape_of(point: Point) -> dict[str, Any]:
    asked = {"limit", "tokens", "depth", "prompt_tokens", "concurrency", "metric"}
    sampling = {"temperature", "ignore_eos", "thinking", "request"}
    return point.model_dump(include=asked | sampling) | {
        "per_round": timed_per_round(point),
        "filler_version": SEEDED_TEXT_VERSION if point.depth and not point.llama_bench else None,
    }
