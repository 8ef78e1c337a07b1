"""Did part of the server move to slower memory: from VRAM to the host, or from RAM to the disk?"""

from agents.guards.findings import Finding, Judgement, mib
from agents.guards.sampler import History, Sample
from agents.protocol.host_settings import GuardSettings

# Drivers and the kernel move a few idle pages out without any pressure.
_EVICTED_BYTES = 16 << 20
# A driver starts to spill with a few percent of the card still free.
_FULL_SHARE = 0.93
# A driver's context grows with the card: about 100 MiB on a small one, 600 on an H100.
_LEAST_CONTEXT_SHARE = 1 / 128
# Code and kernels are read in when they are first used.
_FIRST_USE_PAGE_INS = 50


def judge_spill(history: History, settings: GuardSettings) -> Judgement:
    if not history.traits.can_spill or not history.measured:
        return Judgement()
    unchecked = []
    if settings.spill_mib > GuardSettings().spill_mib:
        unchecked.append(f"spill: loosened to {settings.spill_mib} MiB by guards.spill_mib")
    if all(
        _evicted_bytes(history, sample) is None
        and not _host_bytes(history, sample)
        and _missing_bytes(history, sample) is None
        for sample in history.measured
    ):
        unchecked.append("spill: the device does not say where the server's memory is")
    evidence = (
        _eviction(history)
        or _growth(history, settings.spill_mib << 20)
        or _absence(history, settings)
    )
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


def _absence(history: History, settings: GuardSettings) -> str | None:
    """A spill that is complete at load grows no more, but less is in VRAM than was allocated."""
    is_loosened = settings.spill_mib > GuardSettings().spill_mib
    margin_bytes = settings.spill_mib << 20 if is_loosened else _EVICTED_BYTES
    for sample in history.measured:
        if (missing := _missing_bytes(history, sample)) is None:
            continue
        # A buffer that was never touched may be nowhere yet, so there must be a second sign.
        on_host = max(_host_bytes(history, sample).values(), default=None)
        used, total = sample.reading.memory_used_bytes, history.device.vram_bytes
        is_full = bool(used and total and used >= _FULL_SHARE * total)
        if on_host is None and is_full and total:
            # The driver's own context, which no log shows, is in the count too.
            missing += min(int(_LEAST_CONTEXT_SHARE * total), GuardSettings().headroom_mib << 20)
        if missing > margin_bytes and (is_full if on_host is None else on_host >= missing):
            return f"{mib(missing)} of what the server allocated on the card are not in its VRAM"
    return None


def _missing_bytes(history: History, sample: Sample) -> int | None:
    placement, resident = sample.phase.placement, history.server_memory_bytes(sample)
    if history.traits.shares_ram or placement is None or resident is None:
        return None
    allocated = placement.card_bytes.get(history.device.id)
    return allocated - resident if allocated else None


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


def judge_paging(history: History, settings: GuardSettings) -> Judgement:
    if not history.measured:
        return Judgement()
    page_ins = 0
    for first, second in history.spans:
        before = {use.pid: use.page_ins for use in history.ours(first)}
        for use in history.ours(second):
            if use.page_ins is not None and (earlier := before.get(use.pid)) is not None:
                page_ins += use.page_ins - earlier
    findings, unchecked = [], []
    if page_ins > _FIRST_USE_PAGE_INS + settings.page_ins_per_s * history.measured_s:
        evidence = f"the server read from disk {page_ins:,} times in {history.measured_s:.1f} s"
        findings.append(Finding.of("paging", history.device, evidence))
    if settings.page_ins_per_s > GuardSettings().page_ins_per_s:
        limit = settings.page_ins_per_s
        unchecked.append(f"paging: loosened to {limit:g} a second by guards.page_ins_per_s")
    return Judgement(findings=tuple(findings), unchecked=tuple(unchecked))
