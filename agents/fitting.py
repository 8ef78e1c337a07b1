"""From a config's flags to the memory that it will need, and whether the cards have that."""

from collections.abc import Sequence
from pathlib import Path

from agents.contract import Trial
from agents.devices.reader import DeviceReader, read_in_time
from agents.engine.command import whole_number
from agents.engine.flag_names import settings_of
from agents.engine.speculation import speculation_types
from agents.guards.admission import admit
from agents.guards.exclusivity import who_holds
from agents.guards.findings import Finding, mib
from agents.host import HostSettings
from agents.models.header import header_of
from agents.models.libllama import build_keeps_all_logits
from agents.models.memory import MemoryEstimate, ServingShape, estimate_memory
from agents.preflight import Ready
from agents.workloads.shares import share_out

_MOVE_WEIGHTS = frozenset(
    f"{prefix}{name}"
    for prefix in ("", "spec-draft-")
    for name in ("override-tensor", "cpu-moe", "n-cpu-moe", "n-cpu-ffn", "moe-cache-mib")
)


def memory_needed(trial: Trial, ready: Ready) -> MemoryEstimate:
    """By the hungriest of the trial's processes."""
    config, prepared = trial.config, ready.prepared
    largest = max(share_out(trial), key=lambda share: share.context_tokens)
    settings = settings_of(config.flags)
    shape = ServingShape(
        context_tokens=largest.context_tokens,
        slots=largest.slots,
        gpu_layers=whole_number(config, "n-gpu-layers"),
        draft_gpu_layers=whole_number(config, "spec-draft-ngl"),
        cache_type_k=str(settings.get("cache-type-k", "f16")),
        cache_type_v=str(settings.get("cache-type-v", "f16")),
        ubatch=whole_number(config, "ubatch-size") or 512,
        kv_on_device=settings.get("kv-offload") is not False,
        partial_placement=not _MOVE_WEIGHTS.isdisjoint(settings),
        on_gpu=bool(ready.pin.names),
        embedded_mtp="draft-mtp" in speculation_types(config) and prepared.draft is None,
        swa_full=settings.get("swa-full") is True,
        flash_attention=settings.get("flash-attn") is not False,
        all_logits=build_keeps_all_logits(Path(prepared.build.bin_folder)),
    )
    drafter = header_of(prepared.draft) if prepared.draft else None
    return estimate_memory(header_of(prepared.model), drafter, shape)


def check_fit(
    trial: Trial,
    ready: Ready,
    readers: Sequence[DeviceReader],
    host: HostSettings,
) -> None:
    """Raises PaddockError, with the numbers, for a config that clearly can't fit."""
    # A CPU build beside a card puts nothing on it.
    if not ready.pin.names and readers[0].device.backend != "cpu":
        return
    need = memory_needed(trial, ready)
    parts = [f"weights {mib(need.weights_bytes)}", f"KV cache {mib(need.kv_bytes)}"]
    if need.drafter_bytes:
        parts.append(f"drafter {mib(need.drafter_bytes)}")
    parts.append(f"buffers {mib(need.overhead_bytes)}")
    used_before = trial.used_before_bytes
    admit(need.floor_bytes, need.total_bytes, ", ".join(parts), used_before, readers, host.guards)


def held_by_others(readers: Sequence[DeviceReader], host: HostSettings) -> Finding | None:
    """Then a lack of memory says nothing about the config."""
    for reader in readers:
        if reader.device.backend != "cpu" and (who := who_holds(read_in_time(reader), host.guards)):
            return Finding.of("foreign_process", reader.device, f"too little is left beside {who}")
    return None
