"""Paddock from Python. It finds its store, or its cluster's head, as the commands do.

>>> report = paddock.wait(paddock.submit("sweep.yaml"))
>>> [(result.config, result.value, result.verdict) for result in report.results]
"""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from numbers import Integral
from pathlib import Path
from typing import Literal

from agents.system.errors import InputError, PaddockError
from agents.system.folders import expand_home
from orchestrator import api
from orchestrator.api import made_specs, submission
from orchestrator.api.waiting import wait_for
from orchestrator.render.terminal.page import printable
from orchestrator.results.config_diff import ConfigDiff
from orchestrator.results.experiment import ExperimentReport
from orchestrator.results.filters import LeaderboardFilter
from orchestrator.results.lane_history import LaneHistory
from orchestrator.results.leaderboard import RecordReport
from orchestrator.results.result import Result
from orchestrator.spec.comparison import Changes, Sides
from orchestrator.spec.mappings import text_of
from orchestrator.spec.tuning import Wishes

__all__ = [
    "ConfigDiff",
    "ExperimentReport",
    "InputError",
    "LaneHistory",
    "PaddockError",
    "RecordReport",
    "Result",
    "bisect",
    "compare",
    "diff",
    "history",
    "leaderboard",
    "results",
    "submit",
    "tune",
    "wait",
]


_Path = str | os.PathLike[str]
_Spec = _Path | Mapping[str, object]


def submit(spec: _Spec) -> str:
    """Check a spec, pin its sources and queue it. Returns the experiment's id.

    The spec is a file, or a mapping whose relative paths start at the working folder. Remarks on it
    go to stderr.
    """
    return submission.submit(_file_of(spec), note=_remark)


def tune(
    model: _Path | Sequence[_Path] = (),
    *,
    command: str | None = None,
    entry: str | None = None,
    bin: _Path | None = None,
    draft: _Path | None = None,
    use: str = "chat",
    context: int | None = None,
    max_kl: float | None = None,
    budget: str | None = None,
    devices: str | Sequence[str] = (),
    timeout_s: float | None = None,
    progress: bool = False,
) -> ExperimentReport:
    """As `paddock tune`, with `command` for --from and `use` for --for. It waits as `wait` does."""
    _require_counts(context=context)
    drafter = None if draft is None else os.fspath(draft)
    wishes = Wishes(use, (), drafter, context, max_kl, budget, _words(devices))
    made = made_specs.for_tune(_texts(model), command, entry, bin, wishes)
    return wait(_submit_made(made), timeout_s, progress=progress)


def compare(
    base: _Path | None = None,
    head: _Path | None = None,
    spec: _Spec | None = None,
    *,
    pr: int | None = None,
    git: _Path | None = None,
    model: _Path | Sequence[_Path] = (),
    draft: _Path | Sequence[_Path] = (),
    flags: str | None = None,
    temperatures: float | Sequence[float] = (),
    devices: str | Sequence[str] = (),
    rounds: int | None = None,
    tokens: int | None = None,
    timeout_s: float | None = None,
    progress: bool = False,
) -> ExperimentReport:
    """As `paddock compare`. A side given as a Path is never a ref. It waits as `wait` does."""
    _require_counts(pr=pr, rounds=rounds, tokens=tokens)
    sides = (x.absolute() if isinstance(x, Path) else x for x in (base, head) if x is not None)
    made = made_specs.for_compare(
        Sides(None if git is None else os.fspath(git), pr, _texts(list(sides))),
        _subject(spec, model, draft, flags),
        Changes(_words(temperatures), _words(devices), rounds, tokens),
    )
    return wait(_submit_made(made), timeout_s, progress=progress)


def bisect(
    good: str,
    bad: str,
    spec: _Spec | None = None,
    *,
    git: _Path | None = None,
    model: _Path | Sequence[_Path] = (),
    lane: str | None = None,
    only: Literal["speed", "output"] | None = None,
    draft: _Path | Sequence[_Path] = (),
    flags: str | None = None,
    temperatures: float | Sequence[float] = (),
    devices: str | Sequence[str] = (),
    tokens: int | None = None,
    timeout_s: float | None = None,
    progress: bool = False,
) -> ExperimentReport:
    """As `paddock bisect`; the answer is the report's `bisect`. It waits as `wait` does."""
    _require_counts(tokens=tokens)
    made = made_specs.for_bisect(
        Sides(None if git is None else os.fspath(git), None, _texts([good, bad])),
        _subject(spec, model, draft, flags, lane),
        Changes(_words(temperatures), _words(devices), tokens=tokens),
        only,
    )
    return wait(_submit_made(made), timeout_s, progress=progress)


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


def _submit_made(made: made_specs.MadeSpec) -> str:
    path = made_specs.saved_spec(made.text)
    experiment = submission.submit(path, note=_remark, options=made.options)
    for remark in made.remarks:
        _remark(remark)
    return experiment


def _file_of(spec: object) -> Path:
    if isinstance(spec, Mapping):
        return made_specs.saved_spec(text_of(spec))
    if not isinstance(spec, str | os.PathLike):
        raise InputError(f"A spec is a YAML file's path or a mapping, not {type(spec).__name__}.")
    return expand_home(os.fspath(spec))


def _subject(
    spec: _Spec | None, model: object, draft: object, flags: str | None, lane: str | None = None
) -> made_specs.Subject:
    # As on the command line, a model may stand in the spec's place.
    is_model = isinstance(spec, str | os.PathLike) and os.fspath(spec).lower().endswith(".gguf")
    specs = [] if spec is None or is_model else [_file_of(spec)]
    models = _texts(spec if is_model else None) + _texts(model)
    return made_specs.Subject(specs, models, _texts(draft), flags, lane)


def _texts(given: object) -> tuple[str, ...]:
    """One value stands for a list of one, and None for none."""
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return tuple(str(each) for each in several if each is not None)


def _words(given: object) -> tuple[str, ...]:
    return tuple(word.strip() for text in _texts(given) for word in text.split(","))


def _require_counts(**counts: int | None) -> None:
    """Further down, 0 would pass for "not given"."""
    for name, count in counts.items():
        if count is not None and not (isinstance(count, Integral) and count > 0):
            raise InputError(f"{name} must be a whole number above 0, not {count!r}.")


def _remark(text: str) -> None:
    print(printable(text), file=sys.stderr)
