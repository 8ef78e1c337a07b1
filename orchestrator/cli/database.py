"""`paddock db`: commands that open the store itself, never through a head."""

import os
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agents.system.errors import InputError
from orchestrator.cli.options import Json, print_json

if TYPE_CHECKING:
    from orchestrator.store.copies import Copied
    from orchestrator.store.database import Store

db = typer.Typer(name="db", help="Upgrade, back up or move the store.", no_args_is_help=True)


@db.command()
def upgrade(as_json: Json = False) -> None:
    """Bring the store to this release's schema."""
    from orchestrator.render.terminal.page import Page
    from orchestrator.store.upgrading import SCHEMA_REVISION, bring_up_to_date

    with closing(_local_store()) as store:
        found = bring_up_to_date(store)
    if as_json:
        print_json({"store": str(store), "previous_revision": found, "revision": SCHEMA_REVISION})
    elif found is None:
        Page().line(f"Created a store of schema {SCHEMA_REVISION} at {store}.")
    elif found == SCHEMA_REVISION:
        Page().line(f"{store} is up to date, at schema {found}.")
    else:
        Page().line(f"Upgraded {store} from schema {found} to {SCHEMA_REVISION}.")


@db.command()
def backup(
    file: Annotated[Path, typer.Argument(help="A new file.", show_default=False)],
    as_json: Json = False,
) -> None:
    """Write the store to a SQLite file, even while it is in use."""
    from orchestrator.model.figures import counted
    from orchestrator.render.terminal.page import Page
    from orchestrator.store.copies import back_up

    with closing(_local_store()) as store:
        copied = back_up(store, file.absolute())
    count = copied.kept_sources
    carried = f" It carries {counted(count, 'kept source')}." if count else ""
    print_json(copied) if as_json else Page().line(f"Backed up {_contents(copied)}.{carried}")
    for source in copied.absent_sources:
        Page(stderr=True).line(f"It lacks {source}, of which this machine has no sound copy.")


@db.command()
def copy(
    url: Annotated[
        str | None,
        typer.Argument(
            metavar="[URL]",
            help="An empty PostgreSQL database. One with a password belongs in PADDOCK_COPY_TO, "
            "where other users can't see it.",
            show_default=False,
        ),
    ] = None,
    file: Annotated[
        Path | None, typer.Option("--from", help="A backup to copy, instead of the store.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Copy a SQLite store or a backup into PostgreSQL."""
    from agents.service.membership import current_head
    from orchestrator.render.terminal.page import Page
    from orchestrator.store.address import parse_url, sqlite_url
    from orchestrator.store.copies import copy_to_postgres
    from orchestrator.store.database import Store

    if not (written := url or os.environ.get("PADDOCK_COPY_TO")):
        raise InputError("Name the PostgreSQL database, as an argument or in PADDOCK_COPY_TO.")
    if file and not file.is_file():
        raise InputError(f"There is no file {file}. Name a SQLite store or a backup.")
    if not file and current_head():
        raise InputError(
            "A head is using the store, and what it measured after the copy would stay behind. "
            "Run `paddock down` there first, or copy a backup with --from."
        )
    target = Store(parse_url(written, "The target" if url else "PADDOCK_COPY_TO"))
    with closing(target), closing(Store(sqlite_url(file)) if file else _local_store()) as source:
        copied = copy_to_postgres(source, target)
    if as_json:
        print_json(copied)
    else:
        Page().line(f"Copied and verified {_contents(copied)}. To use it, set PADDOCK_DB.")
    if copied.unfinished_experiments:
        Page(stderr=True).line(
            "Some experiments are unfinished. What they measure before the switch stays in the old "
            "store, and is measured again."
        )


def _local_store() -> "Store":
    """Not opened, since that would upgrade it. Never another than `paddock status` shows."""
    from agents.service.membership import running
    from orchestrator.store.address import configured_url
    from orchestrator.store.database import Store

    member = running()
    elsewhere = os.environ.get("PADDOCK_ADDRESS") or (member and member.role == "host")
    if not os.environ.get("PADDOCK_DB"):
        if elsewhere:
            raise InputError(
                "`paddock db` needs the store itself, which a head on another machine has. Run it "
                "there, without PADDOCK_ADDRESS, or name a store with PADDOCK_DB."
            )
        if member and member.store:
            raise InputError("This machine's head was started with PADDOCK_DB. Set it here too.")
    return Store(configured_url())


def _contents(copied: "Copied") -> str:
    from orchestrator.model.figures import counted

    experiments = counted(copied.rows["experiments"], "experiment")
    return (
        f"{experiments} ({sum(copied.rows.values()):,} rows, schema {copied.revision}) "
        f"from {copied.source} to {copied.target}"
    )
