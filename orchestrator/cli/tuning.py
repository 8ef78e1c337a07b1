"""`paddock tune`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from orchestrator.cli.options import Json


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
    from orchestrator.api.made_specs import for_tune
    from orchestrator.cli.comparing import run_or_print, split_at_commas
    from orchestrator.cli.specs import or_standard_input
    from orchestrator.spec.tuning import Wishes

    wishes = Wishes(use, (), draft, context, max_kl, budget, split_at_commas(devices))
    command = command_line and or_standard_input(command_line)
    made = for_tune(models or (), command, entry, bin_folder, wishes)
    if print_spec:
        made = replace(made, text=made.text + _knobs_here(made.text))
    run_or_print(made, print_spec=print_spec, as_json=as_json)


def _knobs_here(text: str) -> str:
    from agents.devices.discovery import discover
    from orchestrator.model.device_groups import device_groups
    from orchestrator.results.preview_knobs import knob_lines
    from orchestrator.results.preview_refusals import Foresight
    from orchestrator.spec.document import Document
    from orchestrator.spec.load import expand, load_host_settings
    from orchestrator.spec.writing import comment

    loaded, host = expand(Document.parse(Path("tune"), text)), load_host_settings()
    groups = device_groups(loaded.plan, discover(host.name).devices)
    foresight = Foresight(loaded, host.model_folders)
    return comment(*(line for cards in groups for line in knob_lines(loaded, cards, foresight)))
