"""Making a store, and bringing one to this release's schema."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text
from sqlalchemy.exc import DBAPIError

from agents.system import folders
from agents.system.errors import InputError, PaddockError
from agents.system.folders import shipped_folder
from orchestrator.store import damage
from orchestrator.store.address import home_file, sqlite_url
from orchestrator.store.troubles import cause_of

if TYPE_CHECKING:
    from alembic.config import Config

    from orchestrator.store.database import Store

# The newest migration. A store that is already there opens without importing Alembic.
SCHEMA_REVISION = "0009"
CARRIED_TABLE = "kept_files"
_FIRST_TO_KEEP = "0007"


def bring_up_to_date(store: "Store") -> str | None:
    """`upgrade`, with the kept sources of a restored backup or of an older release."""
    if found := store.revision():
        restore_kept_files(store)
    if found and found < _FIRST_TO_KEEP:
        from orchestrator.store.kept_files import adopt

        # First, so that it is tried again if it is cut off.
        adopt(store)
    return upgrade(store)


def restore_kept_files(store: "Store") -> None:
    with store.read() as tx:
        is_backup = store.file and inspect(tx.connection()).has_table(CARRIED_TABLE)
    if store.file and is_backup:
        from orchestrator.store.kept_files import unpack

        # A backup that is only being looked at must stay whole.
        is_restored = store.file.path == home_file()
        unpack(store, then_drop=is_restored and not store.file.is_read_only)


def upgrade(store: "Store", revision: str = SCHEMA_REVISION) -> str | None:
    """Bring it to this release's schema, or leave it as it was. Gives the schema it had."""
    found = store.revision()
    if found != revision and not _create(store, revision):
        with store.exclusively() as connection:
            found = migrate(store, connection, revision)
        if store.file:
            _let_readers_pass_writers(store)
    if store.file:
        store.file.make_private()
    else:
        folders.restrict_home()
    return found


def _create(store: "Store", revision: str) -> bool:
    def fill(draft: Path) -> None:
        with closing(type(store)(sqlite_url(draft))) as new, new.exclusively() as connection:
            migrate(new, connection, revision)

    store.require_writable()
    with store.troubles.explained():
        return bool(store.file and not store.file.path.exists() and store.file.create(fill))


def migrate(store: "Store", connection: Connection, revision: str = SCHEMA_REVISION) -> str | None:
    """Within `Store.exclusively`. Gives the schema it had."""
    from alembic import command

    refuse_if_newer(store, found := revision_in(store, connection))
    config = _alembic_config()
    config.attributes["connection"] = connection
    try:
        command.upgrade(config, revision)
    except DBAPIError as error:
        if found is None or store.troubles.may_pass(error.orig) or damage.sign_in(error.orig):
            raise
        raise PaddockError(
            f"The store at {store} could not be upgraded from schema {found}: {cause_of(error)}. "
            "It is as it was, and the release that wrote it can still use it."
        ) from error
    return found


def refuse_if_newer(store: "Store", revision: str | None) -> None:
    from alembic.script import ScriptDirectory

    scripts = ScriptDirectory.from_config(_alembic_config()).walk_revisions()
    if revision and revision not in {script.revision for script in scripts}:
        raise PaddockError(
            f"The store at {store} was written by a newer Paddock (schema {revision}; this "
            f"release knows {SCHEMA_REVISION}). It was not touched. Upgrade Paddock, or "
            "point PADDOCK_HOME or PADDOCK_DB at another store."
        )


def revision_in(store: "Store", connection: Connection) -> str | None:
    tables = inspect(connection).get_table_names()
    if "alembic_version" in tables:
        written = connection.execute(text("SELECT version_num FROM alembic_version"))
        return str(written.scalar_one())
    if tables:
        raise InputError(
            f"{store} holds tables that are not Paddock's. It was not touched. Give "
            "Paddock an empty database."
        )
    return None


def _let_readers_pass_writers(store: "Store") -> None:
    connection = store.engine.raw_connection()
    try:
        connection.cursor().execute("PRAGMA journal_mode = WAL")
    except sqlite3.OperationalError:
        pass  # Another process is creating the same store, and will set it.
    finally:
        connection.close()


def _alembic_config() -> "Config":
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(shipped_folder("migrations")).replace("%", "%%"))
    return config
