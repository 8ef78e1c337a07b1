"""Why a config can't run, judged before a model is loaded."""

from collections.abc import Sequence
from pathlib import Path

from agents.engine.bench_flags import bench_arguments
from agents.engine.command import context_tokens_for, server_arguments
from agents.engine.context_fit import check_room
from agents.engine.header_checks import header_problems
from agents.models.header import header_of
from agents.protocol.config import Config, Point
from agents.system.errors import PaddockError
from agents.trial.preflight import Ready
from agents.workloads.scoring.score import check_can_score


def check(config: Config, ready: Ready, points: Sequence[Point] = ()) -> None:
    """Raise PaddockError with every reason why the models, the flags and the build don't agree."""
    prepared = ready.prepared
    drafter = header_of(prepared.draft) if prepared.draft else None
    bin_folder = Path(prepared.build.bin_folder)
    problems = [*header_problems(config, header_of(prepared.model), drafter, bin_folder)]
    try:
        context_tokens = context_tokens_for(config, points)
        server_arguments(config, prepared, ready.dialect, ready.pin.names, context_tokens)
    except PaddockError as error:
        problems.append(str(error))
    for point in points:
        try:
            _check_point(config, ready, point)
        except PaddockError as error:
            problems.append(str(error))
    if problems:
        raise PaddockError(" ".join(dict.fromkeys(problems)))


def _check_point(config: Config, ready: Ready, point: Point) -> None:
    if point.llama_bench:
        bench_arguments(config, ready.prepared, ready.bench_help(), ready.pin.names, point)
        return
    check_can_score(point.problems)
    check_room(config, header_of(ready.prepared.model), point)
