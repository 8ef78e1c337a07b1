"""Commands that look at this host and at model files, and clean its caches."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from agents.system.errors import PaddockError
from orchestrator.cli.options import Json, print_json


def inspect(
    model: Annotated[
        str, typer.Argument(help="A GGUF file, or OWNER/REPO:QUANT.", show_default=False)
    ],
    draft: Annotated[str | None, typer.Option(help="A drafter to check against it.")] = None,
    as_json: Json = False,
) -> None:
    """Read a GGUF header, and check a drafter against it."""
    from agents.models.summary import inspect_models
    from orchestrator.render.terminal.host import print_inspection
    from orchestrator.render.terminal.page import Page

    report = inspect_models(_file_of(model), _file_of(draft) if draft else None)
    print_json(report) if as_json else print_inspection(Page(), report)
    if report.problems:
        raise typer.Exit(1)


def _file_of(given: str) -> Path:
    from agents.models.naming import model_named

    if not (request := model_named(given)).hf:
        return Path(given)
    from agents.models.fetch import ensure_model
    from agents.system.progress import Progress
    from orchestrator.render.terminal.live import LiveProgress
    from orchestrator.spec.load import load_host_settings

    display, search = LiveProgress(), load_host_settings().model_folders
    with display.shown():
        return Path(ensure_model(request, Progress(display.activity), search=search).path)


def devices(as_json: Json = False) -> None:
    """List this host's devices with their readings."""
    from agents.service.doctor import host_report
    from orchestrator.render.terminal.host import print_devices
    from orchestrator.render.terminal.page import Page
    from orchestrator.spec.load import load_host_settings

    report = host_report(load_host_settings(), with_toolchains=False)
    for problem in report.problems:
        Page(stderr=True).line(problem)
    print_json(report.devices) if as_json else print_devices(Page(), report.devices)


def doctor(as_json: Json = False) -> None:
    """Check toolchains and guards, and say how to fix them."""
    from agents.service.doctor import host_report
    from orchestrator.cluster.notifying import last_failures
    from orchestrator.render.terminal.host import print_diagnosis
    from orchestrator.render.terminal.page import Page
    from orchestrator.spec.load import load_host_settings

    undelivered = last_failures()
    report = host_report(load_host_settings(), with_toolchains=True)
    report = report.model_copy(update={"problems": (*report.problems, *undelivered)})
    print_json(report) if as_json else print_diagnosis(Page(), report)


def gc(
    dry_run: Annotated[
        bool, typer.Option("--dry-run", "-n", help="List what would go, and why the rest stays.")
    ] = False,
    older_than: Annotated[
        int, typer.Option(metavar="DAYS", min=0, max=36500, help="Keep what was used since.")
    ] = 14,
    unclaimed: Annotated[
        bool,
        typer.Option("--unclaimed", help="Also remove sources and models that no store has used."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Remove this host's unneeded caches and logs."""
    from orchestrator import api
    from orchestrator.gc.collection import collect
    from orchestrator.render.terminal.collection import print_collection
    from orchestrator.render.terminal.page import Page

    report = collect(
        api.needs, unused_for=timedelta(days=older_than), unclaimed=unclaimed, dry_run=dry_run
    )
    print_json(report) if as_json else print_collection(Page(), report)
    if report.problems:
        raise PaddockError(f"{' '.join(report.problems)} Check the permissions.")
