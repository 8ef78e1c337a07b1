"""The kept sources that a store needs: adopting them, and carrying them inside its backups."""

import sys
from collections.abc import Iterable

import sqlalchemy as sa

from agents.builds.kept import Kept, is_usable, keep, kept_parts, scratch_folder
from agents.protocol.builds import describe
from agents.system.errors import PaddockError
from agents.system.progress import Progress
from orchestrator.store import usage
from orchestrator.store.database import Store
from orchestrator.store.upgrading import CARRIED_TABLE

# No part of the schema: a backup has it, and loses it once it is restored.
_CARRIED = sa.Table(
    CARRIED_TABLE,
    sa.MetaData(),
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
)


def adopt(store: Store) -> None:
    """Keep what its records need, while that is still in the user's folders or in the cache."""
    with store.read() as tx:
        sources = usage.needed_sources(tx)
    for source in sources:
        try:
            keep(source, Progress())
        except PaddockError as error:
            print(f"{describe(source)} is not kept yet. {error}", file=sys.stderr)


def pack(backup: Store) -> tuple[int, list[str]]:
    """Gives how many sources it now carries, and those that it needs but could not be given."""
    with backup.read() as tx:
        sources = usage.needed_sources(tx)
    parts = {part: source for source in sources for part in kept_parts(source)}
    here = [part for part in parts if part.is_sound(Progress())]
    with backup.exclusively() as connection:
        _CARRIED.drop(connection, checkfirst=True)
        if here:
            _CARRIED.create(connection)
        for part in here:
            for position, content in enumerate(part.chunks()):
                row = {"kind": part.kind, "key": part.key, "position": position, "content": content}
                connection.execute(_CARRIED.insert(), row)
    return len(here), [describe(source) for part, source in parts.items() if part not in here]


def unpack(backup: Store, *, then_drop: bool) -> None:
    """Into this machine's home. What can't be unpacked stays in the backup."""

    def is_there(part: Kept) -> bool:
        # A backup that stays whole is looked through whenever it is opened.
        return part.is_sound(Progress()) if then_drop else is_usable(part, Progress())

    with backup.read() as tx:
        names = tx.execute(sa.select(_CARRIED.c.kind, _CARRIED.c.key).distinct())
        absent = [part for kind, key in names if not is_there(part := Kept(kind, key))]
        for part in absent:
            own = _CARRIED.c.kind == part.kind, _CARRIED.c.key == part.key
            query = sa.select(_CARRIED.c.content).where(*own).order_by(_CARRIED.c.position)
            try:
                _restore(part, tx.scalars(query.execution_options(yield_per=8)))
            except (PaddockError, OSError) as error:
                print(f"A source in {backup} could not be restored: {error}", file=sys.stderr)
    if then_drop and all(map(is_there, absent)):
        with backup.exclusively() as connection:
            _CARRIED.drop(connection, checkfirst=True)
        backup.shrink()


def _restore(part: Kept, chunks: Iterable[bytes]) -> None:
    with scratch_folder() as scratch:
        with (scratch / "received").open("wb") as file:
            file.writelines(chunks)
        part.keep(scratch / "received", Progress())
