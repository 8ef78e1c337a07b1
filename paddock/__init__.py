"""Paddock from Python. It finds its store, or its cluster's head, as the commands do.

>>> report = paddock.wait(paddock.submit("sweep.yaml"))
>>> [(result.config, result.value, result.verdict) for result in report.results]
"""

import os
import sys
from datetime import date

from agents.system.errors import InputError, PaddockError
from agents.system.folders import expand_home
from orchestrator import api
from orchestrator.api import submission
from orchestrator.api.waiting import wait_for
from orchestrator.render.terminal.page import printable
from orchestrator.results.config_diff import ConfigDiff
from orchestrator.results.experiment import ExperimentReport
from orchestrator.results.filters import LeaderboardFilter
from orchestrator.results.lane_history import LaneHistory
from orchestrator.results.leaderboard import RecordReport
from orchestrator.results.result import Result

__all__ = [
    "ConfigDiff",
    "ExperimentReport",
    "InputError",
    "LaneHistory",
    "PaddockError",
    "RecordReport",
    "Result",
    "diff",
    "history",
    "leaderboard",
    "results",
    "submit",
    "wait",
]


def submit(spec: str | os.PathLike[str]) -> str:
    """Check a spec file, pin its sources and queue it. Returns the experiment's id.

    Remarks on the spec go to stderr.
    """
    return submission.submit(
        expand_home(os.fspath(spec)), note=lambda text: print(printable(text), file=sys.stderr)
    )


def wait(
    experiment: str, timeout_s: float | None = None, *, progress: bool = False
) -> ExperimentReport:
    """Its results, once it has ended, in whatever `state`. Raises TimeoutError after `timeout_s`.

    With no head up this runs it, in a child process whose `progress` can be copied to stderr. A
    timeout or an interrupt then stops it, and the next `wait` goes on from its finished trials.
    """
    return results(wait_for(experiment, timeout_s, progress=progress))


def results(experiment: str | None = None) -> ExperimentReport:
    """What `paddock show` prints, by name or the start of an id. By default the latest."""
    return api.get_experiment(experiment)


def leaderboard(
    *,
    device: str | None = None,
    arch: str | None = None,
    model: str | None = None,
    quantisation: str | None = None,
    workload: str | None = None,
    metric: str | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    runners_up: int = 0,
) -> list[RecordReport]:
    """The current records that fit every filter, each with up to so many runners-up."""
    wanted = LeaderboardFilter.of(
        device=device,
        arch=arch,
        model=model,
        quantisation=quantisation,
        workload=workload,
        metric=metric,
        since=since,
        until=until,
    )
    return api.leaderboard.or_empty(wanted, runners_up)


def history(lane: str, *, dead_ends: bool = False) -> LaneHistory:
    """A lane's chain of records, by the start of an id or by words such as "mi50 qwen 4096"."""
    return api.lane_history(lane, dead_ends)


def diff(a: str, b: str, device: str | None = None) -> ConfigDiff:
    """Two configs side by side, named as for `paddock diff`."""
    return api.config_diff(a, b, device)
