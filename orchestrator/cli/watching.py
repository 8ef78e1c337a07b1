"""`paddock watch`: a head follows a branch."""

from typing import Annotated

import typer

from agents.system.errors import InputError
from orchestrator.cli.options import Json, SpecFile, print_json

watch = typer.Typer(
    name="watch",
    help="Have a head follow a branch, and bisect what slows it.",
    no_args_is_help=True,
)
# Each look is a request to someone else's server.
LEAST_EVERY_S = 10


@watch.command()
def add(
    spec: SpecFile,
    every: Annotated[
        str, typer.Option(metavar="TIME", help="How often to look at the branch, such as 6h.")
    ] = "1d",
    as_json: Json = False,
) -> None:
    """Follow the branch of the spec's git build."""
    from agents.system.progress import Progress
    from orchestrator import api
    from orchestrator.api.calls import head_is_up
    from orchestrator.api.submission import submit_watch
    from orchestrator.render.terminal.live import LiveProgress
    from orchestrator.render.terminal.page import Page
    from orchestrator.render.terminal.watches import print_added
    from orchestrator.spec.values import seconds

    try:
        every_s = seconds(every)
    except ValueError as error:
        raise InputError(f"--every {error}") from None
    if every_s < LEAST_EVERY_S:
        raise InputError(f"--every must be at least {LEAST_EVERY_S}s.")
    display = LiveProgress()
    with display.shown():
        watch_id = submit_watch(spec, every_s, display.note, Progress(display.activity))
    [added] = [each for each in api.list_watches() if each.id == watch_id]
    if as_json:
        print_json(added)
    print_added(Page(stderr=as_json), added, head_is_up=head_is_up())


@watch.command("list")
def list_watches(as_json: Json = False) -> None:
    """Show each watch's latest check, and the regressions that it has found."""
    from orchestrator import api
    from orchestrator.api.calls import head_is_up
    from orchestrator.render.terminal.page import Page
    from orchestrator.render.terminal.watches import print_watches

    found = api.list_watches.or_empty()
    print_json(found) if as_json else print_watches(Page(), found, head_is_up=head_is_up())


@watch.command()
def remove(
    name: Annotated[str, typer.Argument(help="A watch's name or id.", show_default=False)],
    as_json: Json = False,
) -> None:
    """End a watch, and cancel what it is running."""
    from orchestrator import api
    from orchestrator.model.figures import listed
    from orchestrator.render.terminal.page import Page

    watch_id, cancelled = api.remove_watch(name)
    if as_json:
        print_json({"id": watch_id, "cancelled": cancelled})
        return
    also = f", and cancelled {listed(cancelled)}" if cancelled else ""
    Page().line(f"Removed the watch {name}{also}. Its experiments and records stay.")
