"""A database that is away gives Unavailable, in bounded time, and works again when it is back."""

import traceback

import pytest
from sqlalchemy import text

from agents.system.errors import InputError, PaddockError
from orchestrator.store import postgres, sqlite
from orchestrator.store.database import Store
from orchestrator.store.troubles import Unavailable
from tests.orchestrator.store.old_stores import install_released

RENAME = text("UPDATE experiments SET name = 'renamed'")


def rename(store):
    with store.write() as tx:
        return tx.execute(RENAME).rowcount


@pytest.mark.provided
def test_a_server_that_stops_or_hangs_is_unavailable_until_it_is_back(
    own_postgres, monkeypatch, tmp_path
):
    # libpq's least.
    monkeypatch.setenv("PADDOCK_DB", f"{own_postgres.url}&connect_timeout=2")
    store = install_released(tmp_path)

    with pytest.raises(Unavailable), store.write() as tx:
        tx.execute(RENAME)
        own_postgres.stop()
    with pytest.raises(Unavailable):
        rename(store)
    own_postgres.start()
    assert rename(store) == 2

    with pytest.raises(Unavailable, match="has not answered"), store.write() as tx:
        tx.execute(RENAME)
        with monkeypatch.context() as patched, own_postgres.frozen():
            patched.setattr(postgres, "SILENCE_TIMEOUT_S", 0.3)
            tx.execute(RENAME)
    assert rename(store) == 2

    # With a pooled connection that is tried first, and then a new one.
    with monkeypatch.context() as patched, own_postgres.frozen():
        patched.setattr(postgres, "SILENCE_TIMEOUT_S", 0.3)
        with pytest.raises(Unavailable, match="timeout"):
            rename(store)
    assert rename(store) == 2


@pytest.mark.provided
def test_a_frozen_writer_loses_its_locks(postgres_url, monkeypatch, tmp_path):
    monkeypatch.setenv("PADDOCK_DB", postgres_url)
    store = install_released(tmp_path)
    monkeypatch.setattr(postgres, "IDLE_WRITER_TIMEOUT_S", 1)

    with pytest.raises(Unavailable), store.write() as frozen:
        frozen.execute(RENAME)
        monkeypatch.setattr(postgres, "IDLE_WRITER_TIMEOUT_S", 45)
        renamed = rename(store)
    assert renamed == 2


def test_a_lock_that_is_not_let_go_is_unavailable(any_database, monkeypatch, tmp_path):
    store = install_released(tmp_path)
    monkeypatch.setattr(postgres, "LOCK_TIMEOUT_S", 0.1)
    monkeypatch.setattr(sqlite, "_LOCK_TIMEOUT_S", 0.1)

    with store.write() as tx:
        tx.execute(RENAME)
        with pytest.raises(Unavailable, match="lock"):
            rename(Store(store.url))


def test_a_full_sqlite_store_is_unavailable(sqlite_database, tmp_path):
    store = install_released(tmp_path)
    with pytest.raises(Unavailable, match="full"), store.write() as tx:
        tx.execute(text("PRAGMA max_page_count = 1"))
        tx.execute(text("UPDATE experiments SET spec_text = hex(zeroblob(1000000))"))


def test_a_faulty_query_is_not_worth_repeating(any_database):
    with pytest.raises(PaddockError, match="nowhere") as error, Store.open().read() as tx:
        tx.execute(text("SELECT * FROM nowhere"))
    assert not isinstance(error.value, Unavailable)


@pytest.mark.provided
def test_no_error_shows_the_password(shared_postgres, monkeypatch, command, tmp_path):
    right = shared_postgres.new_database(password="hunter2")
    in_query = right.replace(":hunter2", "") + "&password=hunter2"
    monkeypatch.setenv("PADDOCK_DB", in_query)
    said = command("db", "upgrade") + command("db", "backup", tmp_path / "backup.db", "--json")
    said += repr(Store.open().url) + repr(Store.open().engine)

    for url, kind in (
        (right.replace("hunter2", "hunter2-mistyped"), PaddockError),
        (in_query + "-mistyped", PaddockError),
        (right.replace("/test_", "/absent_"), PaddockError),
        (right + "&sslmode=perhaps", PaddockError),
        (right + "&no_such_option=1", PaddockError),
        (right.partition("?")[0] + f"?host={tmp_path}", Unavailable),
        (right.replace("hunter2", "x@hunter2"), InputError),
        ("postgresql://me:hunter2/name", InputError),
    ):
        monkeypatch.setenv("PADDOCK_DB", url)
        with pytest.raises(PaddockError) as error:
            Store.open()
        assert type(error.value) is kind, url
        # What a fault file would hold.
        said += "".join(traceback.format_exception(error.value))
    assert "hunter2" not in said
