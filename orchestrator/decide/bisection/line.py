"""One config in one lane, over the commits of a bisection. A commit is its place in that line."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from orchestrator.decide.evidence import Commits
from orchestrator.decide.lane_state import LaneState

# Each costs a build. A stretch with so many is probably broken all through.
MOST_BROKEN = 8

Span = tuple[int, int]
"""A change within it is in one of the commits after the first, up to the second."""


@dataclass(frozen=True)
class NextCommit:
    """The commit that a bisection needs next, for the config whose good end has this name."""

    baseline: str
    commit: int


@dataclass(frozen=True)
class Line:
    state: LaneState
    names: Mapping[int, str]
    """By commit, for all that were proposed."""

    @cached_property
    def ends(self) -> Span:
        return 0, max(self.names)

    @cached_property
    def commits(self) -> dict[str, int]:
        return {name: commit for commit, name in self.names.items()}

    @cached_property
    def broken(self) -> set[int]:
        """Those that did not build, or failed in a trial."""
        return {commit for commit, name in self.names.items() if name not in self.state.running}

    def build(self, commit: int) -> NextCommit:
        return NextCommit(self.names[0], commit)


def lines_of(commits: Commits, states: Sequence[LaneState]) -> Iterator[Line]:
    """Those whose two ends both entered a lane."""
    for state in states:
        for names in commits.names.values():
            if {names[0], names.get(commits.last)} <= set(state.lane.contenders):
                yield Line(state, names)


def middle(span: Span, broken: Collection[int]) -> int | None:
    """The commit to try next, or None if there is none that is worth a try.

    Broken commits come in runs, so it is the middle of the longest stretch without one.
    """
    inside = sorted(commit for commit in broken if span[0] < commit < span[1])
    low, high = max(pairwise([span[0], *inside, span[1]]), key=lambda each: each[1] - each[0])
    return (low + high) // 2 if high - low > 1 and len(inside) < MOST_BROKEN else None


def is_pinned(line: Line, span: Span) -> bool:
    """No commit inside it is left to try."""
    can_run = any(span[0] < commit < span[1] for commit in line.names.keys() - line.broken)
    return not can_run and middle(span, line.broken) is None


def holds(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]
