"""What a bisection found on one model of card. These models are public JSON: add to them, only."""

import math
from collections.abc import Iterator, Sequence
from statistics import geometric_mean
from typing import Literal

from agents.protocol.config import Metric
from agents.system.frozen import Frozen
from orchestrator.decide.bisection.claims import DROP, GAIN, Claim
from orchestrator.decide.bisection.course import Course, course_of
from orchestrator.decide.bisection.line import Line, Span, is_pinned, middle
from orchestrator.decide.bisection.output import OutputChange
from orchestrator.decide.bisection.speed import undone
from orchestrator.decide.ledger import Reading, counted
from orchestrator.model.figures import Estimate
from orchestrator.model.plan import Bisect, Commit
from orchestrator.results.measured import Measured

Kind = Literal["speed", "output"]


class Between(Frozen):
    """Two commits, compared in one config at one workload."""

    kind: Kind
    config: str
    """By its name at the later commit."""
    workload: str
    metric: Metric
    range: tuple[str, str]
    before: float | None = None
    after: float | None = None
    """Both are measured in the pairs that the gain rests on."""
    gain: float | None = None
    gain_low: float | None = None
    gain_high: float | None = None
    attempts: tuple[str, ...] = ()
    """Of the later commit, one for each pair."""
    kl: float | None = None

    @property
    def estimate(self) -> Estimate | None:
        return None if self.gain is None else Estimate(self.gain, self.gain_low, self.gain_high)


class Change(Between):
    """It is proven, and lies after the range's first commit."""

    commit: str | None
    """None for a range of several."""
    title: str | None
    commits: int
    why_a_range: Literal["broken", "spread", "unfinished"] | None


class Step(Frozen):
    commit: str
    title: str
    config: str
    like: Literal["good", "bad", "between", "broken"]
    """By the changes that were found: before all of them, or after all of them."""
    value: float | None
    trials: int
    kl: float | None
    """From the good end's output."""
    reason: str | None
    """Why it is broken."""


class Bisection(Frozen):
    device: str
    good: str
    bad: str
    outcome: Literal["found", "range", "no_change"] | None
    """None until it has ended, and if the two ends could not be compared."""
    kind: Kind | None = None
    commit: str | None = None
    title: str | None = None
    range: tuple[str, str] | None = None
    gain: float | None = None
    gain_low: float | None = None
    gain_high: float | None = None
    """These are of the first of `changes`. With no change, the gain is that of the two ends."""
    changes: tuple[Change, ...] = ()
    """Of speed, the largest first, and then of output."""
    undone: tuple[tuple[Change, Change], ...] = ()
    """Changes of speed that were met on the way, each with the later one that cancels it."""
    ends: tuple[Between, ...] = ()
    """The bad end's speed against the good one's. What was bisected is first."""
    likely_range: tuple[str, str] | None = None
    """Where an unfinished search has got to. It is not proven."""
    output_is_alike: bool = False
    """The ends' outputs were compared, and are within rounding."""
    steps: tuple[Step, ...] = ()
    """The ends and each commit that was tried, in the order of the commits."""


def bisection_of(measured: Measured) -> Bisection | None:
    if (bisect := measured.plan.bisect) is None:
        return None
    evidence, commits = measured.evidence, bisect.commits
    course = course_of(evidence, list(measured.states.values()))
    speed, output = course.speed, course.output
    ends = sorted(speed.ends, key=lambda each: (each is not speed.followed, _log_gain(each)))

    def as_change(each: Claim) -> Change:
        is_hidden = is_pinned(each.line, each.span) or each.line.broken & set(each.span)
        return _change(
            _of_claim(measured, each), each.span, commits, bool(is_hidden), bool(speed.next)
        )

    cancelled = undone(speed.found)
    lasting = [each for each in speed.found if not any(each in pair for pair in cancelled)]
    sign = speed.followed.sign if speed.followed else 0
    changes = [as_change(each) for each in sorted(lasting, key=lambda c: -sign * c.sign * c.size)]
    changes += _of_output(measured, output, commits)
    compared = tuple(_of_claim(measured, each) for each in ends)
    first = next(iter([*changes, *compared]), None)
    fields = first.model_dump(include={"gain", "gain_low", "gain_high"}) if first else {}
    if changes:
        fields |= changes[0].model_dump(include={"kind", "commit", "title", "range"})
    return Bisection(
        device=measured.device,
        good=commits[0].id,
        bad=commits[-1].id,
        outcome=_outcome(course, changes, bisect) if measured.past.contest.concluded_at else None,
        changes=tuple(changes),
        undone=tuple((as_change(first), as_change(later)) for first, later in cancelled),
        ends=compared,
        likely_range=speed.likeliest and _ids(commits, speed.likeliest),
        output_is_alike=output.was_checked and not output.line,
        steps=tuple(_steps(measured, course, commits)),
        **fields,
    )


def _outcome(
    course: Course, changes: Sequence[Change], bisect: Bisect
) -> Literal["found", "range", "no_change"] | None:
    """Only what was really compared, and shows nothing, is no change."""
    if changes:
        return "found" if changes[0].commit else "range"
    # A config that runs at neither end has not changed.
    ends = [each for each in course.speed.ends if not each.line.broken >= set(each.span)]
    signs = [DROP] if bisect.drops_only else [DROP, GAIN]
    in_doubt = [
        each
        for each in ends
        if each.result in (None, "cut short") or any(map(each.suggests, signs))
    ]
    lacks_speed = bisect.only != "output" and (in_doubt or not ends)
    lacks_output = bisect.only != "speed" and not course.output.was_checked
    return None if lacks_speed or lacks_output else "no_change"


def _log_gain(claim: Claim) -> float:
    return claim.gain.value if claim.gain else math.inf


def _ids(commits: Sequence[Commit], span: Span) -> tuple[str, str]:
    return commits[span[0]].id, commits[span[1]].id


def _between(measured: Measured, kind: Kind, line: Line, span: Span) -> Between:
    assert measured.plan.bisect
    config = measured.past.config(line.names[span[1]])
    return Between(
        kind=kind,
        config=config.name,
        workload=measured.past.point_in(config, line.state.lane.id) or "",
        metric=line.state.lane.metric,
        range=_ids(measured.plan.bisect.commits, span),
    )


def _of_claim(measured: Measured, claim: Claim) -> Between:
    found = _between(measured, "speed", claim.line, claim.span)
    if claim.gain is None:
        return found
    gain, (later, earlier) = claim.gain.as_gain(), zip(*claim.pairs, strict=True)
    figures = {"before": _mean(earlier), "after": _mean(later)}
    gains = {"gain": gain.value, "gain_low": gain.low, "gain_high": gain.high}
    attempts = tuple(reading.attempt.id for reading in later)
    return found.model_copy(update=figures | gains | {"attempts": attempts})


def _of_output(
    measured: Measured, output: OutputChange, commits: Sequence[Commit]
) -> Iterator[Change]:
    if output.line and output.quality:
        found = _between(measured, "output", output.line, output.span)
        found = found.model_copy(update={"kl": output.quality.kl})
        inside = set(range(output.span[0] + 1, output.span[1]))
        is_hidden = middle(output.span, output.skipped) is None and inside & output.skipped
        yield _change(found, output.span, commits, bool(is_hidden), bool(output.next))


def _change(
    found: Between, span: Span, commits: Sequence[Commit], is_hidden: bool, is_going_on: bool
) -> Change:
    commit = commits[span[1]] if span[1] - span[0] == 1 else None
    why: Literal["broken", "spread", "unfinished"] = "unfinished" if is_going_on else "spread"
    if is_hidden:
        why = "broken"
    return Change(
        **dict(found),
        commit=commit and commit.id,
        title=commit and commit.title,
        commits=span[1] - span[0],
        why_a_range=None if commit else why,
    )


def _mean(readings: Sequence[Reading]) -> float | None:
    return geometric_mean(r.measurement.value for r in readings) if readings else None


def _steps(measured: Measured, course: Course, commits: Sequence[Commit]) -> Iterator[Step]:
    """Of the line whose speed was bisected, or else of the one whose output was."""
    speed, output = course.speed, course.output
    if speed.followed:
        line, spans = speed.followed.line, [each.span for each in speed.found]
    elif output.line:
        line, spans = output.line, [output.span]
    else:
        return
    for commit, name in sorted(line.names.items()):
        readings = counted(line.state.sheet.get(name, {}))
        held = measured.checks.output.held_against(name, line.state.lane.id, line.names[0])
        quality = getattr(held, "quality", None)
        like: Literal["good", "bad", "between", "broken"] = "between"
        if commit in line.broken or (not speed.followed and commit in output.skipped):
            like = "broken"
        elif commit <= spans[0][0] or commit >= spans[-1][1]:
            like = "good" if commit <= spans[0][0] else "bad"
        yield Step(
            commit=commits[commit].id,
            title=commits[commit].title,
            config=name,
            like=like,
            value=_mean(readings),
            trials=len(readings),
            kl=quality.kl if quality else None,
            reason=measured.past.config(name).refusal or line.state.out.get(name),
        )
