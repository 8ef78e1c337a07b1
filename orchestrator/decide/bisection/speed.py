"""A change of speed: prove it at the ends, locate it, confirm it, and look for the rest of it."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from orchestrator.decide import confirm
from orchestrator.decide.bisection.claims import DROP, GAIN, Claim, claim, round_for, spans_claimed
from orchestrator.decide.bisection.line import Line, NextCommit, Span, holds, is_pinned
from orchestrator.decide.bisection.locating import Locating
from orchestrator.decide.evidence import Evidence
from orchestrator.decide.steps import RunRound

# Of the change between the ends. A commit that explains less is part of a range, not a culprit.
LEAST_SHARE = 0.25
# A gap with less, halved once more, would hold nothing that could be named.
WORTH_SPLITTING = 0.35
# In standard errors. To look for a rest that is only noise costs some twenty trials.
REST_BEYOND_NOISE = 1.5
# Culprits that explain too much mean that one was undone, which is rarer than a second culprit.
EXCESS_BEYOND_NOISE = 3
# After so many suspects in one span have been cleared, the change there is spread out.
MOST_CLEARED = 2
# For each of four culprits a span, a false suspect and the commit.
MOST_CLAIMS = 12


@dataclass(frozen=True)
class SpeedChange:
    ends: Sequence[Claim]
    """One for each config and lane."""
    followed: Claim | None = None
    """The one of these that is bisected."""
    found: Sequence[Claim] = ()
    """The narrowest proven spans so far, in the commits' order."""
    likeliest: Span | None = None
    """The gap that is being measured."""
    next: RunRound | NextCommit | None = None


@dataclass(frozen=True)
class _Lead:
    step: RunRound | NextCommit | Span
    """A span asks for a round of its claim."""
    likeliest: Span | None = None


def speed_change(evidence: Evidence, lines: Sequence[Line], *, drops_only: bool) -> SpeedChange:
    signs = [DROP] if drops_only else [DROP, GAIN]
    alpha = confirm.alpha_per_look(len(signs) * len(lines) + evidence.other_lanes)
    ends = [claim(line, line.ends, signs, line.state.margin, alpha) for line in lines]
    proven = [each for each in ends if each.is_proven]
    still_open = [each for each in ends if each.result is None]
    # A drop is what people look for, so a proven gain waits until no drop can be proven.
    drops = [each for each in proven if each.sign == DROP]
    if still_open and not drops:
        return SpeedChange(ends, next=round_for(evidence, still_open))
    if not proven:
        return SpeedChange(ends)
    return _follow(evidence, ends, max(drops or proven, key=lambda each: each.size))


def _follow(evidence: Evidence, ends: Sequence[Claim], whole: Claim) -> SpeedChange:
    spans = (span for span in spans_claimed(whole.line) if span != whole.span)
    claims = {span: _claim_within(whole, span) for span in spans}
    proven = [whole, *(each for each in claims.values() if each.is_proven)]
    found = _narrowest(proven)
    if lead := _next_lead(evidence, whole, claims, found):
        step = lead.step
        if isinstance(step, tuple):
            step = round_for(evidence, [_claim_within(whole, step)])
        return SpeedChange(ends, whole, found, lead.likeliest, step)
    if (answer := _as_one_range(found, proven)) != [whole]:
        return SpeedChange(ends, whole, answer)
    return _prove_again(evidence, ends, whole, found)


def _margin_within(whole: Claim) -> float:
    return max(whole.line.state.margin, LEAST_SHARE * whole.size)


def _claim_within(whole: Claim, span: Span) -> Claim:
    """Either way: what one commit cost, a later one may have given back."""
    return claim(whole.line, span, [DROP, GAIN], _margin_within(whole), confirm.ALPHA_PER_LOOK)


def _narrowest(proven: Sequence[Claim]) -> list[Claim]:
    """Those with no other inside them, in the commits' order."""
    found = [a for a in proven if not any(b is not a and holds(a.span, b.span) for b in proven)]
    return sorted(found, key=lambda each: each.span)


def _next_lead(
    evidence: Evidence, whole: Claim, claims: Mapping[Span, Claim], found: Sequence[Claim]
) -> _Lead | None:
    """Settle an open claim, or else narrow a proven span, or else look between those spans."""
    for span, each in claims.items():
        if each.result is None:
            return _Lead(span, likeliest=span)
    if len(claims) >= MOST_CLAIMS:
        return None
    for suspect in (each for each in found if not is_pinned(whole.line, each.span)):
        if lead := _lead_inside(evidence, whole, suspect, claims.keys()):
            return lead
    if not _leaves_a_rest(whole, found):
        return None
    return next((_Lead(span) for span in _between(whole.span, found) if span not in claims), None)


def _lead_inside(
    evidence: Evidence, whole: Claim, suspect: Claim, claimed: Collection[Span]
) -> _Lead | None:
    cleared = [span for span in claimed if span != suspect.span and holds(suspect.span, span)]
    locating = Locating(evidence, whole.line, suspect.span, cleared=cleared)
    if len(cleared) < MOST_CLEARED and (step := locating.next()):
        return _Lead(step, locating.likeliest)
    # The change is in several commits: close in on all of them, and then take a part.
    part = locating.part(WORTH_SPLITTING * suspect.sign * whole.size)
    for span in (locating.narrower(suspect.sign * suspect.size), part):
        if span and span not in claimed and span != suspect.span:
            return _Lead(span)
    return None


def _prove_again(
    evidence: Evidence, ends: Sequence[Claim], whole: Claim, found: Sequence[Claim]
) -> SpeedChange:
    """Nothing narrower has confirmed it, so the ends themselves must prove it a second time."""
    margin = _margin_within(whole)
    again = claim(whole.line, whole.span, [whole.sign], margin, confirm.ALPHA_PER_LOOK, "prove")
    if again.result is None:
        return SpeedChange(ends, whole, found, next=round_for(evidence, [again]))
    if again.result == "cut short":
        return SpeedChange(ends, whole, [whole])
    ends = [again if each is whole else each for each in ends]
    return SpeedChange(ends, again, [again]) if again.is_proven else SpeedChange(ends)


def undone(found: Sequence[Claim]) -> list[tuple[Claim, Claim]]:
    """Changes that cancel each other, as a commit and its revert do. The ends owe them nothing."""
    left, pairs = list(found), []
    for first, later in combinations(found, 2):
        is_alike = abs(first.size - later.size) < LEAST_SHARE * min(first.size, later.size)
        if first.sign != later.sign and is_alike and first in left and later in left and left[2:]:
            pairs.append((first, later))
            left = [each for each in left if each not in (first, later)]
    return pairs


def _as_one_range(found: Sequence[Claim], proven: Sequence[Claim]) -> list[Claim]:
    """The parts of a spread-out change are no finding of their own."""
    pinned = [each for each in found if is_pinned(each.line, each.span)]
    spread = [each.span for each in found if each not in pinned]
    around = [
        each
        for each in proven
        if all(holds(each.span, span) for span in spread)
        and not any(holds(each.span, own.span) for own in pinned)
    ]
    if not (spread and around):
        return list(found)
    narrowest = min(around, key=lambda each: each.span[1] - each.span[0])
    return sorted([*pinned, narrowest], key=lambda each: each.span)


def _leaves_a_rest(whole: Claim, found: Sequence[Claim]) -> bool:
    gains = [each.gain for each in (whole, *found) if each.gain]
    error = math.sqrt(math.fsum(gain.deviation**2 / gain.count for gain in gains))
    rest = whole.size - math.fsum(whole.sign * each.sign * each.size for each in found)
    noise = (REST_BEYOND_NOISE if rest > 0 else EXCESS_BEYOND_NOISE) * error
    return abs(rest) > max(_margin_within(whole), noise)


def _between(whole: Span, found: Sequence[Claim]) -> list[Span]:
    """The longest first."""
    edges = [(whole[0], whole[0]), *(each.span for each in found), (whole[1], whole[1])]
    spans = [(a[1], b[0]) for a, b in pairwise(edges) if a[1] < b[0]]
    return sorted(spans, key=lambda span: span[0] - span[1])
