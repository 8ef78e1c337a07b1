"""Did the server wait for the disk, because its weights or its own memory were not in RAM?"""

from agents.guards.findings import Finding, Judgement
from agents.guards.sampler import History
from agents.protocol.host_settings import GuardSettings

# Code and kernels are read in when they are first used.
_FIRST_USE_PAGE_INS = 50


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
