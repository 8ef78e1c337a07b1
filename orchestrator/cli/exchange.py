"""Commands that read other tools' results."""

from pathlib import Path
from typing import Annotated

import typer

from agents.system.errors import InputError
from orchestrator.cli.options import Json, print_json


def import_files(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="llama-bench, llama-benchy or B70 lab results."),
    ],
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", help="Import the good files even if others are bad.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Import other tools' results. They hold no record."""
    from orchestrator import api
    from orchestrator.api.calls import make_store
    from orchestrator.exchange.dips import has_dip
    from orchestrator.exchange.readers.files import read_file
    from orchestrator.model.figures import counted
    from orchestrator.render.terminal.page import Page

    read, problems = [], []
    for path in files:
        try:
            read.append(read_file(path))
        except InputError as error:
            problems.append(str(error))
    if problems and not (skip_bad and read):
        way_out = " To import the other files, add --skip-bad." if read else ""
        raise InputError("\n".join([*problems, f"Nothing was imported.{way_out}"]))
    make_store()
    tallies = api.add_files(tuple(read))
    remarks = Page(stderr=True)
    for remark in (*problems, *(f"{file.path}: {note}" for file in read for note in file.notes)):
        remarks.line(remark)
    imported, skipped = sum(t.imported for t in tallies), sum(t.skipped for t in tallies)
    if as_json:
        print_json({"imported": imported, "skipped": skipped})
        return
    page = Page()
    for file, tally in zip(read, tallies, strict=True):
        dips = sum(map(has_dip, file.measurements))
        parts = [f"{tally.imported} imported"]
        parts += [f"{tally.skipped} already there"] * bool(tally.skipped)
        parts += [f"{dips} with a dip"] * bool(dips)
        page.line(f"{file.path}: {', '.join(parts)}")
    page.line(f"Imported {counted(imported, 'measurement')}. `paddock imports` lists them.")


# Typer names a command after its function, and `import` is a keyword.
import_files.__name__ = "import"


def imports(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[WORD...]", help="Only those whose id, model, card, test or file holds each."
        ),
    ] = None,
    dips: Annotated[bool, typer.Option("--dips", help="Only those with a dip.")] = False,
    every_figure: Annotated[
        bool, typer.Option("--all", help="With the lesser figures: peaks and latencies.")
    ] = False,
    as_json: Json = False,
) -> None:
    """List imported figures, with their dips."""
    from orchestrator import api
    from orchestrator.render.imported import print_imported
    from orchestrator.render.terminal.page import Page

    figures = [
        figure
        for figure in api.imported_figures.or_empty(every_figure)
        if (figure.dip or not dips) and all(map(figure.mentions, words or ()))
    ]
    if as_json:
        print_json(figures)
    elif figures:
        print_imported(Page(), figures)
    elif words or dips:
        Page().line("No imported figure matches.")
    else:
        Page().line("Nothing has been imported. `paddock import FILE` reads other tools' results.")
