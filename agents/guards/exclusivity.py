"""Did the server have its card, and have it to itself?"""

from collections import Counter
from collections.abc import Iterable

from agents.devices.reader import ProcessUse, Reading
from agents.guards.findings import Finding, Judgement, mib
from agents.guards.sampler import History
from agents.protocol.host_settings import GuardSettings

# Less than a CUDA or ROCm context that does any work; more than a monitoring tool's.
_COMPUTE_CONTEXT_BYTES = 64 << 20
# A share of less time than this is one redraw of the screen.
_SHORTEST_BUSY_S = 0.5


def holders(uses: Iterable[ProcessUse], settings: GuardSettings) -> list[str]:
    """Those that are more than a desktop's trivia."""
    return [
        _describe(use) + (f" with {mib(use.memory_bytes)}" if use.memory_bytes else "")
        for use in uses
        if not _ignored(use, settings) and _holds(use, settings)
    ]


def unseen_holder(reading: Reading, settings: GuardSettings) -> str | None:
    """What no listed process accounts for: another user's, another container's, or Windows'."""
    if (percent := reading.unlisted_busy_percent or 0) > settings.foreign_busy_percent:
        return f"a Windows program, with {percent:.0f}% of its time (guards.foreign_busy_percent)"
    sizes = [use.memory_bytes for use in reading.processes or ()]
    if reading.memory_used_bytes is None or reading.processes_complete or None in sizes:
        return None
    unexplained = reading.memory_used_bytes - sum(size or 0 for size in sizes)
    if unexplained < settings.foreign_vram_mib << 20:
        return None
    return f"a process that this user can't see, with {mib(unexplained)} (guards.foreign_vram_mib)"


def who_holds(reading: Reading, settings: GuardSettings) -> str | None:
    """Of a card on which no server of ours runs."""
    return ", ".join(holders(reading.processes or (), settings)) or unseen_holder(reading, settings)


def judge_exclusivity(history: History, settings: GuardSettings) -> Judgement:
    if not history.measured:
        return Judgement()
    unchecked = _loosened(settings)
    if not any(history.ours(sample) for sample in history.measured):
        unchecked.append("foreign process: the driver does not show who uses the card")
    findings = []
    evidence = _listed(history, settings) or _busy(history, settings) or _unseen(history, settings)
    if evidence:
        findings.append(Finding.of("foreign_process", history.device, evidence))
    if all(
        not history.ours(sample) and history.server_memory_bytes(sample) == 0
        for sample in history.measured
    ):
        findings.append(Finding.of("wrong_card", history.device, "it took no memory on this card"))
    return Judgement(findings=tuple(findings), unchecked=tuple(unchecked))


def _listed(history: History, settings: GuardSettings) -> str | None:
    for sample in history.measured:
        if found := holders(history.others(sample), settings):
            return f"{', '.join(found)} at {sample.at_s:.1f} s"
    return None


def _busy(history: History, settings: GuardSettings) -> str | None:
    seconds = sum(second.at_s - first.at_s for first, second in history.spans)
    worked: Counter[str] = Counter()
    for first, second in history.spans:
        before = {use.pid: use.busy_s for use in history.others(first)}
        for use in history.others(second):
            earlier = before.get(use.pid)
            if use.busy_s is not None and earlier is not None and not _ignored(use, settings):
                worked[_describe(use)] += max(0, round((use.busy_s - earlier) * 1e6))
    if seconds < _SHORTEST_BUSY_S or not worked:
        return None
    percent = worked.total() / 1e6 / seconds * 100
    if percent <= settings.foreign_busy_percent:
        return None
    return f"others kept it {percent:.0f}% busy, most of all {worked.most_common(1)[0][0]}"


def _unseen(history: History, settings: GuardSettings) -> str | None:
    first = history.samples[0]
    before = unseen_holder(first.reading, settings) if first.phase.server is None else None
    for span in history.spans:
        is_listed = all(any(use.memory_bytes for use in history.ours(each)) for each in span)
        if not is_listed:
            # The server is unseen too, so only what was there before it can be another's.
            if before:
                return f"{before}, before the server started"
        # In both: the card's total and each process's share are read a moment apart.
        elif all(found := [unseen_holder(sample.reading, settings) for sample in span]):
            return found[-1]
    return None


def _holds(use: ProcessUse, settings: GuardSettings) -> bool:
    if use.computes:
        return use.memory_bytes is None or use.memory_bytes >= _COMPUTE_CONTEXT_BYTES
    return (use.memory_bytes or 0) >= settings.foreign_vram_mib << 20


def _ignored(use: ProcessUse, settings: GuardSettings) -> bool:
    # The kernel cuts a name at 15 characters.
    return any(use.name == name[:15] for name in settings.ignore_processes)


def _describe(use: ProcessUse) -> str:
    return f"{use.name or 'a process'} (pid {use.pid})"


def _loosened(settings: GuardSettings) -> list[str]:
    notes = [
        f"foreign process: loosened to {getattr(settings, key):g} by guards.{key}"
        for key in ("foreign_vram_mib", "foreign_busy_percent")
        if getattr(settings, key) > getattr(GuardSettings(), key)
    ]
    if settings.ignore_processes:
        names = ", ".join(settings.ignore_processes)
        notes.append(f"foreign process: guards.ignore_processes lets {names} share the card")
    return notes
