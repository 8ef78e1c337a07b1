"""From a config's flags to the memory that it will need, and whether there is that much."""

from collections.abc import Sequence
from pathlib import Path

from agents.devices.reader import DeviceReader, read_in_time
from agents.engine.command import whole_number
from agents.guards.admission import admit
from agents.guards.exclusivity import who_holds
from agents.guards.findings import Finding, mib
from agents.models.header import header_of
from agents.models.libllama import build_keeps_all_logits
from agents.models.memory import MemoryEstimate, ServingShape, estimate_memory
from agents.protocol.flags import settings_of
from agents.protocol.host_settings import HostSettings
from agents.protocol.orders import Trial
from agents.protocol.speculation import speculation_types
from agents.protocol.tensor_placement import overrides_of, spelled_out
from agents.trial.hardware import Hardware
from agents.trial.preflight import Ready
from agents.trial.server_starts import server_starts


def memory_needed(trial: Trial, ready: Ready) -> MemoryEstimate:
    """By the hungriest of the trial's processes."""
    config, prepared = trial.config, ready.prepared
    largest = max(server_starts(trial), key=lambda share: share.context_tokens)
    settings = settings_of(config.flags)
    in_order = list(spelled_out(settings))
    drafts_on_cpu = settings.get("spec-draft-device") == "none"
    shape = ServingShape(
        context_tokens=largest.context_tokens,
        slots=largest.slots,
        gpu_layers=whole_number(config, "n-gpu-layers"),
        draft_gpu_layers=0 if drafts_on_cpu else whole_number(config, "spec-draft-ngl"),
        cache_type_k=str(settings.get("cache-type-k", "f16")),
        cache_type_v=str(settings.get("cache-type-v", "f16")),
        ubatch=whole_number(config, "ubatch-size") or 512,
        kv_on_device=settings.get("kv-offload") is not False,
        overrides=overrides_of(in_order),
        draft_overrides=overrides_of(in_order, "spec-draft-"),
        on_gpu=bool(ready.pin.names),
        embedded_mtp="draft-mtp" in speculation_types(config) and prepared.draft is None,
        swa_full=settings.get("swa-full") is True,
        flash_attention=settings.get("flash-attn") is not False,
        all_logits=build_keeps_all_logits(Path(prepared.build.bin_folder)),
    )
    drafter = header_of(prepared.draft) if prepared.draft else None
    return estimate_memory(header_of(prepared.model), drafter, shape)


def check_fit(trial: Trial, need: MemoryEstimate, hardware: Hardware) -> None:
    """Raises PaddockError, with the numbers, for a config that clearly can't fit."""
    parts = [f"weights {mib(need.weights_bytes)}", f"KV cache {mib(need.kv_bytes)}"]
    if need.drafter_bytes:
        parts.append(f"drafter {mib(need.drafter_bytes)}")
    parts.append(f"buffers {mib(need.overhead_bytes)}")
    readers, guards = hardware.readers[: trial.config.cards], hardware.host.guards
    admit(
        need.floor_bytes,
        need.total_bytes,
        ", ".join(parts),
        trial.used_before_bytes,
        readers,
        guards,
    )
    if hardware.cards_host and (least := need.host_floor_bytes):
        admit(least, least, "what it leaves in the host's RAM", None, [hardware.cards_host], guards)


def held_by_others(readers: Sequence[DeviceReader], host: HostSettings) -> Finding | None:
    """Then a lack of memory says nothing about the config."""
    for reader in readers:
        if reader.device.backend != "cpu" and (who := who_holds(read_in_time(reader), host.guards)):
            return Finding.of("foreign_process", reader.device, f"too little is left beside {who}")
    return None
