"""Did part of the server move to slower memory: from VRAM to the host, or from RAM to swap?"""

from agents.guards.findings import Finding, Judgement, mib
from agents.guards.samples import History, Sample
from agents.guards.settings import GuardSettings

# Drivers and the kernel move a few idle pages out without any pressure.
_EVICTED_BYTES = 16 << 20


def judge_spill(history: History, settings: GuardSettings) -> Judgement:
    if not history.traits.can_spill or not history.measured:
        return Judgement()
    unchecked = []
    if settings.spill_mib > GuardSettings().spill_mib:
        unchecked.append(f"spill: loosened to {settings.spill_mib} MiB by guards.spill_mib")
    if all(
        _evicted_bytes(history, sample) is None and not _host_bytes(history, sample)
        for sample in history.measured
    ):
        unchecked.append("spill: the device does not say where the server's memory is")
    evidence = _eviction(history) or _growth(history, settings.spill_mib << 20)
    findings = (Finding.of("spill", history.device, evidence),) if evidence else ()
    return Judgement(findings=findings, unchecked=tuple(unchecked))


def _eviction(history: History) -> str | None:
    worst = max(_evicted_bytes(history, sample) or 0 for sample in history.measured)
    where = "in swap" if history.traits.shares_ram else "evicted from VRAM"
    return f"{mib(worst)} of the server were {where}" if worst > _EVICTED_BYTES else None


def _growth(history: History, margin_bytes: int) -> str | None:
    """Against the moment of loading, since a spill often starts with the unmeasured warm-up."""
    at_load: dict[tuple[int | None, str], int] = {}
    for sample in history.samples:
        if not sample.phase.loaded:
            continue
        for whose, now in _host_bytes(history, sample).items():
            before = at_load.setdefault((sample.phase.server, whose), now)
            if sample.phase.window is not None and now - before > margin_bytes:
                return f"{whose} host memory grew from {mib(before)} after loading to {mib(now)}"
    return None


def _evicted_bytes(history: History, sample: Sample) -> int | None:
    sizes = [use.evicted_bytes for use in history.ours(sample) if use.evicted_bytes is not None]
    return sum(sizes) if sizes else None


def _host_bytes(history: History, sample: Sample) -> dict[str, int]:
    """The card's own count is judged too: ROCm's allocations may be missing from a process's."""
    if history.traits.shares_ram:
        return {}
    sizes = [u.host_memory_bytes for u in history.ours(sample) if u.host_memory_bytes is not None]
    counts = {"the server's": sum(sizes)} if sizes else {}
    if sample.reading.host_memory_bytes is not None:
        counts["the card's"] = sample.reading.host_memory_bytes
    return counts
