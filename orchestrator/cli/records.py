"""Commands about records."""

from typing import Annotated

import typer

from agents.errors import InputError
from orchestrator.cli.options import Json, print_json


def leaderboard(as_json: Json = False) -> None:
    """Print the record of every lane."""
    from orchestrator.reports.leaderboard import leaderboard as current_records
    from orchestrator.reports.terminal.overview import print_leaderboard
    from orchestrator.reports.terminal.page import Page
    from orchestrator.store.database import Store

    with Store.open().read() as tx:
        records = current_records(tx)
    print_json(records) if as_json else print_leaderboard(Page(), records)


def retract(
    record: Annotated[str, typer.Argument(help="The start of a record's id.")],
    reason: Annotated[str, typer.Option(help="Why. It is kept with the record.")],
    as_json: Json = False,
) -> None:
    """Withdraw a record and restore the one before it."""
    from orchestrator.reports.terminal.page import Page
    from orchestrator.store import records
    from orchestrator.store.database import Store

    if not reason.strip():
        raise InputError("--reason is empty. Say why the record is withdrawn.")
    with Store.open().write() as tx:
        row = records.find(tx, record).record
        records.retract(tx, row, reason)
        holder = next(iter(records.current(tx, [row.lane_id])), None)
    if as_json:
        held_by = holder.record.id if holder else None
        print_json({"retracted": row.id, "lane": row.lane_id, "holder": held_by})
    elif holder:
        Page().line(
            f"Retracted {row.id}. {holder.config.name} ({holder.record.id}) holds the lane."
        )
    else:
        Page().line(f"Retracted {row.id}. The lane is empty.")


COMMANDS = (leaderboard, retract)
