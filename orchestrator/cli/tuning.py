"""`paddock tune`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agents.system.errors import InputError
from orchestrator.cli.options import Json, print_json

if TYPE_CHECKING:
    from orchestrator.spec.commands.setup import Setup


def tune(
    models: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[MODEL]...",
            help="A GGUF file or OWNER/REPO:QUANT. Give several, with --max-kl, to compare "
            "quantisations.",
            show_default=False,
        ),
    ] = None,
    command_line: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="COMMAND", help="How you serve it now: anything that `init` takes."
        ),
    ] = None,
    entry: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which of several servers in --from.")
    ] = None,
    bin_folder: Annotated[
        Path | None,
        typer.Option(
            "--bin",
            metavar="DIR",
            help="The folder of llama-server. Default: the one on PATH, or else a new build.",
        ),
    ] = None,
    draft: Annotated[str | None, typer.Option(metavar="MODEL", help="A drafter to try.")] = None,
    use: Annotated[
        str, typer.Option("--for", metavar="USE", help="chat, coding, long-prompts or serving.")
    ] = "chat",
    context: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="In tokens. Default: the command's.")
    ] = None,
    max_kl: Annotated[
        float | None,
        typer.Option(metavar="X", help="The quality that may be traded for speed, such as 0.02."),
    ] = None,
    budget: Annotated[
        str | None, typer.Option(metavar="TIME", help="On the devices, such as 20m.")
    ] = None,
    devices: Annotated[
        list[str] | None,
        typer.Option("--devices", "--device", help="Selectors, such as sm_89,gfx906 or cpu."),
    ] = None,
    print_spec: Annotated[
        bool, typer.Option("--print-spec", help="Print the spec that would run, and run nothing.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Find and prove the fastest command to serve a model with."""
    from orchestrator.cli.comparing import saved_spec, split_at_commas
    from orchestrator.render.terminal.page import Page
    from orchestrator.spec.tuning import Wishes, command_for, tuning_spec

    others = models or []
    if command_line is None:
        if not others:
            raise InputError('Say what to tune: a model, or --from "llama-server -m …".')
        command_line, *others = command_for(others[0]), *others[1:]
    wishes = Wishes(use, others, draft, context, max_kl, budget, split_at_commas(devices))
    text, remarks = tuning_spec(_setup(command_line, entry, bin_folder, wishes.devices), wishes)
    if print_spec:
        text += _knobs_here(text)
        print_json({"spec": text}) if as_json else sys.stdout.write(text)
        return

    from orchestrator.cli import following

    Page(stderr=True).sentences(map(str, remarks))
    experiment_id = following.submit(saved_spec(text))
    following.follow(experiment_id, as_json=as_json)


def _setup(
    command_line: str, entry: str | None, bin_folder: Path | None, devices: Sequence[str]
) -> "Setup":
    from dataclasses import replace

    from agents.system.folders import expand_home
    from orchestrator.cli.specs import setup_from
    from orchestrator.spec.build_section import BuildSpec

    setup = setup_from(command_line, entry, devices)
    if bin_folder is None:
        return setup
    given = expand_home(bin_folder).absolute()
    folder = given.parent if given.name == "llama-server" and given.is_file() else given
    build = BuildSpec(bin=str(folder), backend=setup.build.backend)
    remarks = tuple(remark for remark in setup.remarks if remark not in setup.build_remarks)
    return replace(setup, build=build, remarks=remarks)


def _knobs_here(text: str) -> str:
    from agents.devices.discovery import discover
    from orchestrator.model.device_groups import device_groups
    from orchestrator.results.preview_knobs import knob_lines
    from orchestrator.spec.document import Document
    from orchestrator.spec.load import expand, load_host_settings
    from orchestrator.spec.writing import comment

    loaded, host = expand(Document.parse(Path("tune"), text)), load_host_settings()
    groups = device_groups(loaded.plan, discover(host.name).devices)
    return comment(*(x for cards in groups for x in knob_lines(loaded, cards, host.model_folders)))
