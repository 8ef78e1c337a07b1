"""From a config's flags to the memory that it will need, and whether there is that much."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from agents.devices.reader import DeviceReader, read_in_time
from agents.engine.command import server_flags
from agents.engine.fitter import HOST, Share
from agents.guards.admission import admit
from agents.guards.exclusivity import who_holds
from agents.guards.findings import Finding
from agents.models.compatibility import drafter_kind
from agents.models.header import header_of
from agents.models.libllama import build_rolls_states_back
from agents.models.memory import Floor, MemoryEstimate, ServingShape, estimate_memory
from agents.protocol.config import Config, FlagValue, Prepared
from agents.protocol.flags import setting_of, settings_of
from agents.protocol.host_settings import HostSettings
from agents.protocol.orders import Trial
from agents.protocol.sizes import batch_sizes, shares_cache, whole_number
from agents.protocol.speculation import speculation_types
from agents.protocol.tensor_placement import overrides_of, spelled_out
from agents.system.errors import PaddockError
from agents.trial.hardware import Hardware
from agents.trial.preflight import Ready
from agents.trial.server_starts import ServerStart, server_starts

_SHRINK = "Use a smaller context or quantisation, or free some memory."
_DRAFT_TOKENS = 3  # llama.cpp's default.


def memory_needed(trial: Trial, ready: Ready) -> MemoryEstimate:
    """By the hungriest of the trial's processes."""
    config, prepared = trial.config, ready.prepared
    largest = _hungriest(trial)
    shape = replace(
        serving_shape(config, largest.context_tokens, largest.slots, on_gpu=bool(ready.pin.names)),
        rollback_tokens=_rollback_tokens(config, prepared),
    )
    drafter = header_of(prepared.draft) if prepared.draft else None
    return estimate_memory(header_of(prepared.model), drafter, shape)


def serving_shape(config: Config, context_tokens: int, slots: int, *, on_gpu: bool) -> ServingShape:
    settings = settings_of(config.flags)
    in_order = list(spelled_out(settings))
    drafts_on_cpu = settings.get("spec-draft-device") == "none"
    return ServingShape(
        context_tokens=context_tokens,
        slots=slots,
        gpu_layers=whole_number(config.flags, "n-gpu-layers"),
        draft_gpu_layers=0 if drafts_on_cpu else whole_number(config.flags, "spec-draft-ngl"),
        cache_type_k=str(settings.get("cache-type-k", "f16")),
        cache_type_v=str(settings.get("cache-type-v", "f16")),
        ubatch=whole_number(config.flags, "ubatch-size") or 512,
        kv_on_device=settings.get("kv-offload") is not False,
        overrides=overrides_of(in_order),
        draft_overrides=overrides_of(in_order, "spec-draft-"),
        on_gpu=on_gpu,
        embedded_mtp="draft-mtp" in speculation_types(config) and config.draft is None,
        swa_full=settings.get("swa-full") is True,
    )


def as_the_fitter_sees(config: Config) -> Config:
    """It has no kv-unified, and one slot is the nearest to slots that share their cache."""
    if not shares_cache(config.flags):
        return config
    flags = {name: v for name, v in config.flags.items() if setting_of(name)[0] != "parallel"}
    return config.model_copy(update={"flags": flags | {"parallel": "1"}})


def flags_for_fitter(trial: Trial, ready: Ready) -> dict[str, FlagValue]:
    start = _hungriest(trial)
    config = as_the_fitter_sees(trial.config)
    shape = ready.pin.names, start.context_tokens, start.slots
    flags = server_flags(config, ready.prepared, ready.dialect, *shape)
    return {name: value for name, value in flags.items() if name != "verbosity"}


def check_fit(trial: Trial, ready: Ready, need: MemoryEstimate, hardware: Hardware) -> None:
    """Raises PaddockError, with the numbers, for a config that clearly can't fit."""
    readers, guards = hardware.readers[: trial.config.cards], hardware.host.guards
    advice = _advice(ready)
    admit(_named(need.floor), trial.used_before_bytes, readers, guards, advice)
    if hardware.cards_host and (least := need.host_floor_bytes):
        left = {"what it leaves in the host's RAM": least}
        admit(left, None, [hardware.cards_host], guards, _SHRINK)
    if trial.used_before_bytes is None and (floors := floors_by_llama_cpp(trial, ready, need)):
        for floor, reader in zip(floors, readers, strict=True):
            admit(_named(floor), None, [reader], guards, advice)


def floors_by_llama_cpp(trial: Trial, ready: Ready, need: MemoryEstimate) -> list[Floor]:
    """For each device. It knows every architecture and every rule, and nothing of drafters."""
    shares: dict[str, Share] = {}
    # Whatever it stumbles on, the server's own failure will name better.
    with suppress(PaddockError):
        shares = ready.fitter().shares(flags_for_fitter(trial, ready)) if ready.fitter else {}
    names = ready.pin.names or (HOST,)
    if not shares.keys() >= set(names):
        return []
    if not ready.pin.names:
        # RAM is taken only when touched, which a table or a compute buffer may hardly be.
        return [replace(need.floor, cache=shares[HOST].cache_bytes)]
    # It keeps room for a whole micro-batch's logits, which newer servers do without.
    vocabulary = header_of(ready.prepared.model).vocabulary_size or 0
    logits_bytes = 4 * vocabulary * batch_sizes(trial.config.flags)[1]
    return [
        Floor(
            weights=shares[name].weights_bytes,
            cache=shares[name].cache_bytes,
            speculation=need.floor.speculation if len(names) == 1 else 0,
            buffers=max(shares[name].compute_bytes - logits_bytes, 0),
        )
        for name in names
    ]


def _hungriest(trial: Trial) -> ServerStart:
    return max(server_starts(trial), key=lambda start: start.context_tokens)


def _rollback_tokens(config: Config, prepared: Prepared) -> int:
    kinds = {name.removeprefix("draft-") for name in speculation_types(config) if "draft-" in name}
    kinds = kinds or {drafter_kind(header_of(prepared.draft)) if prepared.draft else "simple"}
    if kinds == {"simple"} or not build_rolls_states_back(Path(prepared.build.bin_folder)):
        return 0
    asked = whole_number(config.flags, "spec-draft-n-max")
    return _DRAFT_TOKENS if asked is None else asked


def _named(floor: Floor) -> dict[str, int]:
    return {"KV cache" if name == "cache" else name: size for name, size in asdict(floor).items()}


def _advice(ready: Ready) -> str:
    if not ready.pin.names:
        return _SHRINK
    by_hand = "keep more in the host's RAM with n-cpu-moe or n-gpu-layers"
    if ready.fitter:
        return f"Lower ctx-size, or {by_hand}. With no such flag, llama.cpp chooses what stays."
    return f"Lower ctx-size, {by_hand}, or put llama-fit-params beside llama-server to choose."


def held_by_others(readers: Sequence[DeviceReader], host: HostSettings) -> Finding | None:
    """Then a lack of memory says nothing about the config."""
    for reader in readers:
        if reader.device.backend != "cpu" and (who := who_holds(read_in_time(reader), host.guards)):
            return Finding.of("foreign_process", reader.device, f"too little is left beside {who}")
    return None
