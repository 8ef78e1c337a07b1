"""Commands about records."""

import sys
from enum import StrEnum
from typing import Annotated, Any

import typer

from agents.system.errors import InputError
from orchestrator.cli.options import Json, print_json
from orchestrator.results.filter_names import SPELLINGS

# Enough to see how close the race was, few enough to keep a lane on a few lines.
_RUNNERS_UP = 3
_CONFIG = "A config of the latest experiment, EXPERIMENT:CONFIG, a record, a lane or an attempt."


class Format(StrEnum):
    table = "table"
    markdown = "markdown"
    csv = "csv"
    json = "json"


def _filter(name: str, meaning: str, metavar: str = "TEXT") -> Any:
    flags = (f"--{spelling}" for spelling in SPELLINGS[name])
    return typer.Option(*flags, help=meaning, metavar=metavar, show_default=False)


def leaderboard(
    device: Annotated[
        list[str] | None, _filter("device", "Part of a card's name, a backend or a host.")
    ] = None,
    arch: Annotated[
        list[str] | None, _filter("arch", "A card's architecture, such as gfx906.")
    ] = None,
    model: Annotated[list[str] | None, _filter("model", "Part of a model's name.")] = None,
    quantisation: Annotated[
        list[str] | None, _filter("quantisation", "Such as Q4_K_M, or Q4 for all its kinds.")
    ] = None,
    workload: Annotated[
        list[str] | None, _filter("workload", "A name, or a swept value: depth=4096.")
    ] = None,
    metric: Annotated[str | None, _filter("metric", "Such as decode_tps.")] = None,
    since: Annotated[
        str | None, _filter("since", "Set on or after 2026-05-01, or within 7d.", metavar="DATE")
    ] = None,
    until: Annotated[str | None, _filter("until", "Set on or before.", metavar="DATE")] = None,
    runners_up: Annotated[
        bool, typer.Option("--runners-up", help=f"Add each lane's next {_RUNNERS_UP} configs.")
    ] = False,
    top: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Show N configs of each lane.", show_default=False),
    ] = None,
    imported: Annotated[
        bool, typer.Option("--imported", help="Add imported figures, which hold no record.")
    ] = False,
    form: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.table,
    as_json: Json = False,
) -> None:
    """Print the record of every lane.

    All filters must hold. Repeat one, or use commas, for alternatives.
    """
    from orchestrator import api
    from orchestrator.results.filters import LeaderboardFilter

    if as_json and form in (Format.markdown, Format.csv):
        raise InputError(f"--json and --format {form} ask for different things. Give one.")
    wanted = LeaderboardFilter.of(
        device=",".join(device or ()),
        arch=",".join(arch or ()),
        model=",".join(model or ()),
        quantisation=",".join(quantisation or ()),
        workload=",".join(workload or ()),
        metric=metric,
        since=since,
        until=until,
    )
    records = api.leaderboard.or_empty(wanted, top - 1 if top else _RUNNERS_UP * runners_up)
    others = None
    if imported:
        others = api.imported_beside.or_empty(wanted)
    if as_json or form == Format.json:
        print_json(records if others is None else {"records": records, "imported": others})
        return
    from orchestrator.render.leaderboard import as_csv, as_markdown, sections
    from orchestrator.render.markdown import markdown_text
    from orchestrator.render.terminal.page import Page

    tables = list(sections(records))
    vacant = [lane.in_words for lane in api.vacant_lanes.or_empty(wanted)]
    rows = []
    if others:
        from orchestrator.render.imported import imported_rows, imported_sections

        tables += imported_sections(others)
        rows = imported_rows(others)
    if form == Format.csv:
        _print_csv(as_csv(records, rows))
    elif not tables and not vacant and wanted == LeaderboardFilter():
        print("No records yet. `paddock run SPEC` sets the first.")
    elif not tables and not vacant:
        print("No record fits these filters. `paddock leaderboard` lists them all.")
    elif form == Format.markdown:
        print("\n\n".join(filter(None, [as_markdown(tables), *map(markdown_text, vacant)])))
    else:
        page = Page()
        for at, section in enumerate(tables):
            if at:
                page.line()
            page.section(section, spaced=False)
        page.sentences(vacant)


def _print_csv(text: str) -> None:
    from orchestrator.render.terminal.page import printable

    sys.stdout.write(printable(text.replace("\r\n", "\n")) if sys.stdout.isatty() else text)


def history(
    lane: Annotated[
        list[str],
        typer.Argument(
            metavar="LANE",
            help="Words from its card, model and workload, or the start of its id or a record's.",
            show_default=False,
        ),
    ],
    with_dead_ends: Annotated[
        bool, typer.Option("--all", help="Add the configs that were tried and did not take it.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Print a lane's records, and what changed at each step."""
    from orchestrator import api
    from orchestrator.render.terminal.page import Page
    from orchestrator.render.terminal.records import print_history

    chain = api.lane_history(" ".join(lane), with_dead_ends)
    print_json(chain) if as_json else print_history(Page(), chain)


def diff(
    a: Annotated[str, typer.Argument(metavar="A", help=_CONFIG, show_default=False)],
    b: Annotated[str, typer.Argument(metavar="B", help="Likewise.", show_default=False)],
    device: Annotated[
        str | None, typer.Option(help="The card, for configs that ran on several.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Compare two configs: patch, flags, environment, figures."""
    from orchestrator import api
    from orchestrator.render.terminal.page import Page
    from orchestrator.render.terminal.records import print_diff

    found = api.config_diff(a, b, device)
    print_json(found) if as_json else print_diff(Page(), found)


def retract(
    record: Annotated[str, typer.Argument(help="The start of a record's id.")],
    reason: Annotated[str, typer.Option(help="Why. It is kept with the record.")],
    as_json: Json = False,
) -> None:
    """Withdraw a record and restore the one before it."""
    from orchestrator import api
    from orchestrator.render.terminal.page import Page

    done = api.retract_record(record, reason)
    if as_json:
        print_json(done)
    elif done.holder:
        Page().line(
            f"Retracted {done.retracted}. {done.holder_config} ({done.holder}) holds the lane."
        )
    else:
        Page().line(f"Retracted {done.retracted}. The lane is empty.")


def recheck(
    records: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[RECORD]...",
            help="The start of its id or its lane's, or quoted words of its lane. By default, all.",
            show_default=False,
        ),
    ] = None,
    ref: Annotated[
        str | None,
        typer.Option(
            "--ref",
            metavar="REF",
            help="Carry each record's patches onto this branch, tag or commit, and race that.",
        ),
    ] = None,
    git: Annotated[
        str | None,
        typer.Option(metavar="URL", help="The repository of --ref. Default: each record's own."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Measure records again, and say which still hold."""
    from agents.system.progress import Progress
    from orchestrator import api
    from orchestrator.api.newer_source import carry_records
    from orchestrator.api.submission import cards_at_hand
    from orchestrator.cli.following import see_through
    from orchestrator.render.terminal.live import LiveProgress
    from orchestrator.render.terminal.page import Page
    from orchestrator.render.terminal.records import print_rechecks

    if not ref and (git or ref is not None):
        raise InputError("Say which branch, tag or commit to carry the records onto: --ref master.")
    chosen, found = api.records_to_recheck(records or []), []
    cards, display = cards_at_hand(), LiveProgress()
    with display.shown():
        moved = carry_records(chosen, ref, git, Progress(display.activity)) if ref else {}
    try:
        for record_id in chosen:
            carried, build = moved.get(record_id, (None, None))
            runs = build or not carried
            if experiment_id := api.enqueue_recheck(record_id, cards, build) if runs else None:
                see_through(experiment_id)
            found.append(api.recheck_outcome(record_id, experiment_id, carried))
    finally:
        # Also those that were done before an interruption.
        if found and not as_json:
            Page(stderr=True).line()
            print_rechecks(Page(), found, len(chosen))
    if as_json:
        print_json(found)
    elif not chosen:
        print("No record holds a lane, so there is nothing to recheck.")
