"""Arguments that several commands share, and their JSON output."""

import json
from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
SpecFile = Annotated[Path, typer.Argument(metavar="SPEC", help="A YAML spec.", show_default=False)]
Experiment = Annotated[
    str | None,
    typer.Argument(
        metavar="[ID]",
        help="An experiment's name, or the start of its id. By default the latest.",
        show_default=False,
    ),
]
FailOn = Annotated[
    list[str] | None,
    typer.Option(
        metavar="WHAT",
        help="Exit with status 3 on slower, alarm or no-record. Repeat it, or use commas.",
    ),
]


def print_json(value: object) -> None:
    from pydantic_core import to_jsonable_python

    print(json.dumps(to_jsonable_python(value, inf_nan_mode="null"), indent=2))
