"""Why a config can't run, judged before a model is loaded."""

from collections.abc import Sequence
from pathlib import Path

from agents.engine.bench_flags import bench_arguments
from agents.engine.command import context_tokens_for, server_arguments
from agents.engine.context_fit import check_room
from agents.models.compatibility import (
    drafter_problems,
    mtp_problem,
    needs_a_drafter,
)
from agents.models.header import header_of
from agents.models.libllama import build_knows_architecture
from agents.protocol.config import Config, Point
from agents.protocol.flags import settings_of
from agents.protocol.speculation import speculation_types
from agents.system.errors import PaddockError
from agents.trial.preflight import Ready
from agents.workloads.scoring.score import check_can_score


def check(config: Config, ready: Ready, points: Sequence[Point] = ()) -> None:
    """Raise PaddockError with every reason why the models, the flags and the build don't agree."""
    prepared = ready.prepared
    problems = []
    for role, file in (("model", prepared.model), ("drafter", prepared.draft)):
        architecture = file and file.architecture
        bin_folder = Path(prepared.build.bin_folder)
        if architecture and build_knows_architecture(bin_folder, architecture) is False:
            problems.append(
                f'This build does not know the {role}\'s architecture, "{architecture}". Use the '
                "fork or release that the file was made for."
            )
    types = speculation_types(config)
    target = header_of(prepared.model)
    if prepared.draft:
        problems += drafter_problems(target, header_of(prepared.draft), types)
        if "spec-type" in settings_of(config.flags) and not any("draft-" in t for t in types):
            problems.append(
                "It names a drafter that its spec-type would never use. Add draft-simple to "
                "spec-type, or set draft: null."
            )
    elif "draft-mtp" in types and (problem := mtp_problem(target)):
        problems.append(problem)
    elif needy := [name for name in types if needs_a_drafter(name)]:
        problems.append(f"spec-type {needy[0]} needs a drafter. Name one with `draft:`.")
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
