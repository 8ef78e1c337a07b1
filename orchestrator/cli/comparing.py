"""The command that sets one source against another."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.cli.options import FailOn, Json, print_json

if TYPE_CHECKING:
    from orchestrator.api.made_specs import MadeSpec

_MODEL_HELP = "A GGUF file, OWNER/REPO:QUANT or hf:OWNER/REPO/FILE. Give it again for another."

Git = Annotated[
    str | None,
    typer.Option(metavar="URL", help="The repository. Default: the spec's, else upstream."),
]
SpecOption = Annotated[
    Path | None, typer.Option(help="Take the models, configs and workloads from this spec.")
]
Models = Annotated[list[str] | None, typer.Option(help=_MODEL_HELP)]
Drafters = Annotated[list[str] | None, typer.Option(help="A drafter, as for --model.")]
Flags = Annotated[str | None, typer.Option(help="With --model: the server's flags.")]
Temperatures = Annotated[
    list[str] | None,
    typer.Option(
        "--temperatures",
        "--temperature",
        help="Such as 0,0.6,1. Default: the spec's; with --draft, 0,0.5,1.",
    ),
]
Devices = Annotated[
    list[str] | None,
    typer.Option("--devices", "--device", help="Selectors, such as sm_120,gfx906."),
]
Tokens = Annotated[int | None, typer.Option(min=2, help="To generate for each prompt.")]
PrintSpec = Annotated[
    bool, typer.Option("--print-spec", help="Print the spec that would run, and run nothing.")
]


def compare(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[BASE HEAD] [SPEC]",
            help="Two refs, or folders of source or binaries; and a .yaml spec or a .gguf model.",
            show_default=False,
        ),
    ] = None,
    pr: Annotated[
        int | None, typer.Option(min=1, help="A pull request: its head against its merge base.")
    ] = None,
    git: Git = None,
    spec: SpecOption = None,
    model: Models = None,
    draft: Drafters = None,
    flags: Flags = None,
    temperatures: Temperatures = None,
    devices: Devices = None,
    rounds: Annotated[
        int | None,
        typer.Option(min=1, max=1000, help="Pairs of trials. Default: the spec's, or 6."),
    ] = None,
    tokens: Tokens = None,
    fail_on: FailOn = None,
    print_spec: PrintSpec = False,
    as_json: Json = False,
) -> None:
    """Measure a pull request, a ref or a folder against its base."""
    from orchestrator.api.made_specs import Subject, for_compare
    from orchestrator.spec.comparison import Changes, Sides

    refs, specs, models = sort_arguments(arguments, spec, model)
    made = for_compare(
        Sides(git, pr, tuple(refs)),
        Subject(specs, models, draft or (), flags),
        Changes(split_at_commas(temperatures), split_at_commas(devices), rounds, tokens),
    )
    run_or_print(made, print_spec=print_spec, as_json=as_json, fail_on=fail_on)


def run_or_print(
    made: "MadeSpec", *, print_spec: bool, as_json: bool, fail_on: list[str] | None = None
) -> None:
    if print_spec:
        print_json({"spec": made.text}) if as_json else print(made.text, end="")
        return

    from orchestrator.api.made_specs import saved_spec
    from orchestrator.cli import following

    following.run_spec(
        saved_spec(made.text),
        as_json=as_json,
        fail_on=fail_on,
        options=made.options,
        remarks=made.remarks,
    )


def sort_arguments(
    arguments: list[str] | None, spec: Path | None, model: list[str] | None
) -> tuple[list[str], list[Path], list[str]]:
    """The refs, the specs and the models, told apart by how they end."""
    words = arguments or []
    specs = [Path(word) for word in words if word.lower().endswith((".yaml", ".yml"))]
    specs += [spec] if spec else []
    models = [word for word in words if word.lower().endswith(".gguf")] + (model or [])
    refs = [word for word in words if not word.lower().endswith((".yaml", ".yml", ".gguf"))]
    return [ref for word in refs for ref in _ends_of(word)], specs, models


def _ends_of(word: str) -> list[str]:
    """Of a range such as master..mine. The dots of a path make no range."""
    from orchestrator.spec.local_sides import is_written_as_path

    is_path = is_written_as_path(word) or os.path.lexists(word)
    return [word] if is_path else word.replace("...", "..").split("..")


def split_at_commas(options: list[str] | None) -> tuple[str, ...]:
    return tuple(word.strip() for option in options or () for word in option.split(","))
