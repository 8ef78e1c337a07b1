"""Why a config can't run, judged before a model is loaded."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from agents.engine.bench_flags import bench_arguments
from agents.engine.command import context_tokens_for, server_arguments
from agents.engine.context_fit import no_room_at_all, points_without_room
from agents.engine.environment import server_environment
from agents.engine.header_checks import header_problems
from agents.engine.parser_check import check_parses, check_slots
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
    model = header_of(prepared.model)
    problems = [*header_problems(config, model, drafter, bin_folder)]
    problems += no_room_at_all(config, model, points)
    try:
        context_tokens = context_tokens_for(config, points)
        argv = server_arguments(config, prepared, ready.dialect, ready.pin.names, context_tokens)
        if ready.dialect.handwritten:
            env = server_environment(prepared.build, config.env, ready.pin.env)
            check_parses(prepared.build, argv, env)
    except PaddockError as error:
        problems.append(str(error))
    for point in points:
        try:
            _check_point(config, ready, point)
        except PaddockError as error:
            problems.append(str(error))
    if problems:
        raise PaddockError(" ".join(dict.fromkeys(problems)))


def with_points_left_out(config: Config, ready: Ready, points: Sequence[Point]) -> Ready:
    """A depth that does not fit costs a config that depth alone."""
    lacking = points_without_room(config, header_of(ready.prepared.model), points)
    left_out = lacking if len(lacking) < len(points) else {}
    return replace(ready, prepared=ready.prepared.model_copy(update={"left_out": left_out}))


def _check_point(config: Config, ready: Ready, point: Point) -> None:
    if point.llama_bench:
        bench_arguments(config, ready.prepared, ready.bench_help(), ready.pin.names, point)
        return
    check_can_score(point.problems)
    check_slots(ready.prepared.build, config, point)
