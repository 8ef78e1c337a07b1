"""Commands that look at this host and at model files."""

from pathlib import Path
from typing import Annotated

import typer

from orchestrator.cli.options import Json, print_json


def inspect(
    model: Annotated[Path, typer.Argument(help="A GGUF file.", show_default=False)],
    draft: Annotated[Path | None, typer.Option(help="A drafter to check against it.")] = None,
    as_json: Json = False,
) -> None:
    """Read a GGUF header, and check a drafter against it."""
    from orchestrator.reports.inspection import inspect_models
    from orchestrator.reports.terminal.inspection import print_inspection
    from orchestrator.reports.terminal.page import Page

    report = inspect_models(model, draft)
    print_json(report) if as_json else print_inspection(Page(), report)
    if report.problems:
        raise typer.Exit(1)


def devices(as_json: Json = False) -> None:
    """List this host's devices with their readings."""
    from orchestrator.reports.host import host_report
    from orchestrator.reports.terminal.hosts import print_devices
    from orchestrator.reports.terminal.page import Page
    from orchestrator.spec.load import load_host_settings

    report = host_report(load_host_settings(), with_toolchains=False)
    for problem in report.problems:
        Page(stderr=True).line(problem)
    print_json(report.devices) if as_json else print_devices(Page(), report.devices)


def doctor(as_json: Json = False) -> None:
    """Check toolchains and guards, and say how to fix them."""
    from orchestrator.reports.host import host_report
    from orchestrator.reports.terminal.hosts import print_diagnosis
    from orchestrator.reports.terminal.page import Page
    from orchestrator.spec.load import load_host_settings

    report = host_report(load_host_settings(), with_toolchains=True)
    print_json(report) if as_json else print_diagnosis(Page(), report)
