"""The command that finds the commit at which speed or output changed."""

from typing import Annotated, Literal

import typer

from agents.system.errors import InputError
from orchestrator.cli import comparing
from orchestrator.cli.options import Json, print_json


def bisect(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="GOOD BAD [SPEC]",
            help="Two tags, branches or commits, the older first; and a .yaml spec or .gguf model.",
            show_default=False,
        ),
    ] = None,
    git: comparing.Git = None,
    spec: comparing.SpecOption = None,
    model: comparing.Models = None,
    lane: Annotated[
        str | None,
        typer.Option(
            "--lane", metavar="LANE", help="Take the config and workload from this lane's record."
        ),
    ] = None,
    only: Annotated[
        Literal["speed", "output"] | None,
        typer.Option(help="Follow only this kind of change. Default: either."),
    ] = None,
    draft: comparing.Drafters = None,
    flags: comparing.Flags = None,
    temperatures: comparing.Temperatures = None,
    devices: comparing.Devices = None,
    tokens: comparing.Tokens = None,
    print_spec: comparing.PrintSpec = False,
    as_json: Json = False,
) -> None:
    """Find the commit that changed the speed or the output."""
    from orchestrator.spec import comparison
    from orchestrator.spec.bisection import bisection_of
    from orchestrator.spec.document import Document

    refs, specs, models = comparing.sort_arguments(arguments, spec, model)
    if len(refs) != 2 or not all(refs):
        raise InputError("Say what to bisect: two refs, the good one first.")
    if len(specs) + bool(models) + (lane is not None) != 1:
        raise InputError("Say what to run on each commit: one spec, --model FILE or --lane LANE.")
    if not models and (draft or flags):
        raise InputError("--draft and --flags go with --model. A spec or a lane has its own.")
    if lane is not None:
        from orchestrator.api.lane_specs import spec_of_lane

        document = spec_of_lane(lane)
    elif specs:
        document = Document.read(specs[0])
    else:
        document = comparison.spec_of_models(models, draft or [], flags)
    split = comparing.split_at_commas
    changes = comparison.Changes(split(temperatures), split(devices), tokens=tokens)
    text = bisection_of(document, comparison.Sides(git, None, tuple(refs)), changes, only)
    if print_spec:
        print_json({"spec": text}) if as_json else print(text, end="")
        return

    from orchestrator.cli import following

    following.run_spec(comparing.saved_spec(text), as_json=as_json)
