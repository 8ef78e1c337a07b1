"""The command that finds the commit at which speed or output changed."""

from typing import Annotated, Literal

import typer

from orchestrator.cli import comparing
from orchestrator.cli.options import Json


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
    from orchestrator.api.made_specs import Subject, for_bisect
    from orchestrator.spec.comparison import Changes, Sides

    refs, specs, models = comparing.sort_arguments(arguments, spec, model)
    split = comparing.split_at_commas
    made = for_bisect(
        Sides(git, None, tuple(refs)),
        Subject(specs, models, draft or (), flags, lane),
        Changes(split(temperatures), split(devices), tokens=tokens),
        only,
    )
    comparing.run_or_print(made, print_spec=print_spec, as_json=as_json)
