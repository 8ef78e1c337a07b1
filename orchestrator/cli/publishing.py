"""Commands that put results before other people."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from agents.system.errors import InputError
from orchestrator.cli.options import Experiment, Json, print_json

Title = Annotated[str, typer.Option(help="The site's name, such as your lab's.")]


def report(
    experiment: Experiment = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="A folder, a .md or .html file, or - to print it (Markdown then has no charts).",
        ),
    ] = None,
    html: Annotated[
        bool, typer.Option("--html", help="One self-contained HTML file instead of Markdown.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write a report to publish: Markdown with charts, or HTML."""
    from orchestrator import api
    from orchestrator.render.document import files
    from orchestrator.render.document.contents import document_of
    from orchestrator.render.document.html import as_html
    from orchestrator.render.document.markdown import as_markdown
    from orchestrator.render.terminal.page import Page

    if output == Path("-") and as_json:
        raise InputError("--json lists the files that were written. Leave it out with -o -.")
    found = api.in_public(api.report_data(experiment))
    document = document_of(found)
    if output == Path("-"):
        print(as_html(document) if html else as_markdown(document, None).text, end="")
        return
    place = output or Path(files.default_name(document.title, found.report.id) + ".html" * html)
    html = html or place.suffix.lower() in files.HTML_ENDINGS
    written, *charts = files.write_report(document, place, html=html)
    if as_json:
        print_json({"report": written, "charts": charts, "conclusion": document.conclusion})
    else:
        Page().verbatim("\n".join(map(str, (written, *charts))))


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8350,
    title: Title = "Paddock",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A further name that requests may use, as a proxy's."),
    ] = None,
) -> None:
    """Serve the leaderboard as a read-only site and JSON API."""
    from orchestrator import api
    from orchestrator.web.server import listen, server

    # A store that can't be read is an error now, and not on every page.
    api.surroundings()
    listener = listen(host, port)
    with listener.socket, suppress(KeyboardInterrupt):
        if not listener.is_private:
            print(
                "Warning: this site has no password and no encryption. Anyone who can reach this "
                "machine can read every result, spec, log and reply.",
                file=sys.stderr,
            )
        print(f"Serving {listener.url} until Ctrl-C.", flush=True)
        server(listener, title, allow_host or ()).run([listener.socket])


def site(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it.")],
    title: Title = "Paddock",
    force: Annotated[
        bool, typer.Option("--force", help="Replace a site with results that this store lacks.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write the site of `paddock serve` as static files."""
    from agents.system.progress import Progress
    from orchestrator.model.figures import counted
    from orchestrator.render.terminal.live import LiveProgress
    from orchestrator.render.terminal.page import Page
    from orchestrator.web.snapshot import write_site

    display = LiveProgress()
    with display.shown():
        names, changed = write_site(folder, title, Progress(display.activity), force=force)
    if as_json:
        print_json({"folder": folder, "files": names, "changed": changed})
    else:
        same = f"; {len(names) - len(changed)} had not changed" * (changed != names)
        Page().verbatim(
            f"Wrote {counted(len(changed), 'file')}{same}. Open {folder / 'index.html'}."
        )
