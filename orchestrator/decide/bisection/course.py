"""Where a bisection stands, and what it needs next, from the evidence alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from orchestrator.decide.bisection.line import NextCommit, lines_of
from orchestrator.decide.bisection.output import OutputChange, output_change
from orchestrator.decide.bisection.speed import SpeedChange, speed_change
from orchestrator.decide.evidence import Evidence
from orchestrator.decide.lane_state import LaneState
from orchestrator.decide.steps import RunRound


@dataclass(frozen=True)
class Course:
    output: OutputChange
    speed: SpeedChange

    @property
    def next(self) -> RunRound | NextCommit | None:
        """The output first: its ends take two trials, and a wrong one is the graver fault."""
        return self.output.next or self.speed.next


def course_of(evidence: Evidence, states: Sequence[LaneState]) -> Course:
    commits, checks = evidence.commits, evidence.checks
    assert commits
    lines = list(lines_of(commits, states))
    output = OutputChange()
    if checks and commits.only != "speed":
        output = output_change(evidence, lines, checks.output)
    timed = [] if commits.only == "output" else lines
    return Course(output, speed_change(evidence, timed, drops_only=commits.drops_only))
