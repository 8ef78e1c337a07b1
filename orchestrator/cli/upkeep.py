"""The command that cleans this host's caches and logs."""

from datetime import timedelta
from typing import Annotated

import typer

from agents.errors import PaddockError
from orchestrator.cli.database import db
from orchestrator.cli.options import Json, print_json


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
    from orchestrator.gc.collection import collect
    from orchestrator.reports.terminal.collection import print_collection
    from orchestrator.reports.terminal.page import Page

    report = collect(unused_for=timedelta(days=older_than), unclaimed=unclaimed, dry_run=dry_run)
    print_json(report) if as_json else print_collection(Page(), report)
    if report.problems:
        raise PaddockError(f"{' '.join(report.problems)} Check the permissions.")


COMMANDS = (gc,)
GROUPS = {"db": db}
