"""A change of output. The output check is no matter of luck, so each commit is checked once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from orchestrator.decide.bisection.line import Line, NextCommit, Span, middle
from orchestrator.decide.checking import round_of
from orchestrator.decide.checks.output import Finding, OutputCheck
from orchestrator.decide.evidence import Evidence, Task
from orchestrator.decide.steps import Quality, RunRound


@dataclass(frozen=True)
class OutputChange:
    line: Line | None = None
    """The first whose ends differ. The rest is of that line."""
    span: Span = (0, 0)
    quality: Quality | None = None
    """Of the span's last commit against its first."""
    skipped: frozenset[int] = frozenset()
    """Commits whose output could not be checked."""
    was_checked: bool = False
    """The ends could be compared in some lane."""
    next: RunRound | NextCommit | None = None


def output_change(evidence: Evidence, lines: Sequence[Line], check: OutputCheck) -> OutputChange:
    ends = [_held(check, line, line.ends[1], 0) for line in lines]
    if step := round_of(evidence, (each for each in ends if isinstance(each, Task))):
        return OutputChange(next=step)
    for line, found in zip(lines, ends, strict=True):
        if _differs(found):
            # The reference is made without speculation, which may have been wrong all along.
            own = _held(check, line, 0, 0)
            if isinstance(own, Task):
                return OutputChange(next=round_of(evidence, [own]))
            if _differs(own) is False:
                return _locate(evidence, line, check)
    return OutputChange(was_checked=any(_differs(found) is False for found in ends))


def _locate(evidence: Evidence, line: Line, check: OutputCheck) -> OutputChange:
    held = {c: _held(check, line, c, 0) for c in line.names}
    bad = min(commit for commit, found in held.items() if _differs(found))
    good = max(commit for commit, found in held.items() if commit < bad and _is_alike(found))
    first = held[bad]
    assert isinstance(first, Finding)
    skipped = {c for c, own in held.items() if _differs(own) is None and not isinstance(own, Task)}
    so_far = OutputChange(line, (0, bad), first.quality, frozenset(skipped), was_checked=True)
    if (commit := middle((good, bad), skipped)) is not None:
        task = held.get(commit)
        step = round_of(evidence, [task]) if isinstance(task, Task) else line.build(commit)
        return replace(so_far, next=step)
    own = _held(check, line, bad, good)
    if isinstance(own, Task):
        return replace(so_far, next=round_of(evidence, [own]))
    if own and _differs(own):
        return replace(so_far, span=(good, bad), quality=own.quality)
    # The commit that crosses the limit is within rounding of its parent: the output has drifted.
    return so_far


def _held(check: OutputCheck, line: Line, commit: int, against: int) -> Task | Finding | None:
    """What was found stays, even if one of the two has broken since."""
    found = check.held_against(line.names[commit], line.state.lane.id, line.names[against])
    return None if isinstance(found, Task) and line.broken & {commit, against} else found


def _differs(found: Task | Finding | None) -> bool | None:
    """None if that is not known."""
    return bool(found.alarm) if isinstance(found, Finding) and found.quality else None


def _is_alike(found: Task | Finding | None) -> bool:
    return _differs(found) is False
