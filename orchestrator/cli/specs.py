"""Commands about a spec that has not been submitted."""

import sys
from contextlib import nullcontext, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from agents.system.errors import InputError
from orchestrator.cli.options import Json, SpecFile, print_json


def init(
    file: Annotated[
        Path | None,
        typer.Argument(
            help="Where to write. Default: quickstart.yaml, experiment.yaml or the study's name.",
            show_default=False,
        ),
    ] = None,
    command_line: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="COMMAND",
            help="A llama-server command, launch script, systemd unit, Compose file, llama-swap "
            "config or preset: its text, its file, or - for standard input.",
        ),
    ] = None,
    entry: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Which of several servers in --from, by name or number."),
    ] = None,
    study: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="draft-length, datasets, depth, pull-request, record-ladder or "
            "record-ladder-next. Add -small for its twin, which runs on a CPU.",
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing file.")] = False,
    as_json: Json = False,
) -> None:
    """Write the quickstart, a study, or a spec from your command."""
    from agents.system.file_changes import change_files
    from orchestrator.api.made_specs import setup_here
    from orchestrator.spec.starter import quickstart, spec_of, study_file

    if study is not None and command_line is not None:
        raise InputError("Give --study or --from, not both.")
    if entry is not None and command_line is None:
        raise InputError("--entry goes with --from.")
    shipped = None if study is None else study_file(study)
    name = "quickstart.yaml" if command_line is None else "experiment.yaml"
    name = shipped.name if shipped else name
    path = file / name if file and file.is_dir() else file or Path(name)
    if path.exists() and not force:
        raise InputError(f"{path} exists. Give another name, or --force to replace it.")
    setup = None if command_line is None else setup_here(or_standard_input(command_line), entry)
    remarks = setup.remarks if setup else ()
    if setup:
        text = spec_of(setup, path)
    else:
        text = shipped.read_text(encoding="utf-8") if shipped else quickstart()
    change_files([(path, text.encode())])
    if as_json:
        print_json({"path": str(path), "remarks": [asdict(remark) for remark in remarks]})
    else:
        for remark in remarks:
            print("".join(c if c.isprintable() else " " for c in str(remark)))
        print(f"Wrote {path}. Check it with `paddock plan {path}`, then `paddock run {path}`.")


def or_standard_input(given: str) -> str:
    from agents.system.text_files import decoded

    return decoded(sys.stdin.buffer.read(), "replace") if given == "-" else given


def plan(spec: SpecFile, as_json: Json = False) -> None:
    """Check a spec and list what it would do. Works offline."""
    from agents.devices.discovery import discover
    from orchestrator.api.submission import read_spec
    from orchestrator.model.device_groups import device_groups
    from orchestrator.render.terminal.page import Page
    from orchestrator.render.terminal.plans import print_preview
    from orchestrator.results.past_runs import PastRuns
    from orchestrator.results.preview import preview
    from orchestrator.spec.load import load_host_settings
    from orchestrator.store.database import NoStore, Store

    loaded, host = read_spec(spec), load_host_settings()
    groups = device_groups(loaded.plan, discover(host.name).devices)
    store = None
    with suppress(NoStore):
        store = Store.open_existing()
    with store.read() if store else nullcontext() as tx:
        report = preview(loaded, groups, PastRuns(tx), host.model_folders)
    print_json(report) if as_json else print_preview(Page(), report)
    if report.runs_nothing:
        raise typer.Exit(1)


def build(
    spec: SpecFile,
    arch: Annotated[
        list[str] | None,
        typer.Option(help="Such as sm_89, gfx906, bmg-g31 or cpu. Default: this host's devices."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Compile a spec's builds ahead of time, even without the card."""
    from agents.system.progress import Progress
    from orchestrator.api.submission import read_spec
    from orchestrator.render.terminal.live import LiveProgress
    from orchestrator.render.terminal.page import Page
    from orchestrator.spec.load import load_host_settings
    from orchestrator.spec.prebuild import prebuild

    display = LiveProgress()
    with display.shown():
        built = prebuild(read_spec(spec), arch, load_host_settings(), Progress(display.activity))
    if as_json:
        print_json([{"name": name, **dict(result)} for name, result in built])
        return
    for name, result in built:
        Page().verbatim(f"{name} for {result.arch} ({result.backend}): {result.bin_folder}")


def schema() -> None:
    """Print the spec's JSON Schema, for editors."""
    from orchestrator.spec.spec import json_schema

    print(json_schema())
