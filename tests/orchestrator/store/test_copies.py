import json
import os
import sqlite3
import stat

import pytest
from sqlalchemy import select, text

from agents.service import membership
from agents.service.head import Head
from agents.system import folders
from agents.system.errors import InputError, PaddockError
from agents.system.locks import hold
from agents.system.progress import Progress
from orchestrator.store import postgres, upgrading
from orchestrator.store.address import parse_url, sqlite_url
from orchestrator.store.database import Store
from orchestrator.store.schema import METADATA
from orchestrator.store.troubles import Conflict
from orchestrator.store.upgrading import SCHEMA_REVISION
from tests.orchestrator.store.old_stores import contents, install_released, released_file
from tests.support.lab import verdicts

pytestmark = pytest.mark.usefixtures("sqlite_database")


@pytest.fixture
def target(shared_postgres, monkeypatch):
    monkeypatch.setenv("PADDOCK_COPY_TO", url := shared_postgres.new_database())
    yield Store(parse_url(url, "the test"))
    shared_postgres.drop_database(url)


@pytest.fixture
def source():
    released_file(folders.home() / "paddock.db")
    return Store.open()


def as_the_models_read_it(store):
    with store.read() as tx:
        return {
            name: sorted(map(repr, tx.execute(select(table))))
            for name, table in METADATA.tables.items()
        }


def edit(store, statement, **values):
    with store.write() as tx:
        tx.execute(text(statement), values)


@pytest.mark.provided
def test_a_copy_holds_every_table_and_goes_on_working(source, target, lab, command, monkeypatch):
    edit(source, "UPDATE experiments SET spec_text = :text", text="\\N\t\\.\r\n'ü' \U0001f40e")
    # The first record then refers to a row that comes after it.
    edit(source, "UPDATE records SET rowid = 1000 - rowid")

    copied = json.loads(command("db", "copy", "--json"))

    expected = as_the_models_read_it(source)
    assert as_the_models_read_it(target) == expected
    assert copied["rows"] == {name: len(rows) for name, rows in expected.items()}
    monkeypatch.setenv("PADDOCK_DB", os.environ["PADDOCK_COPY_TO"])
    assert verdicts(lab.run("rounds: 2\nconfigs: {later: {}}")) == {"later": "record"}
    with pytest.raises(Conflict, match="append-only"):
        edit(target, "DELETE FROM samples")


@pytest.mark.provided
def test_json_that_only_sqlite_accepted_is_copied(target, command):
    source = Store(sqlite_url(released_file(folders.home() / "paddock.db")))
    edit(source, "DROP TRIGGER samples_no_update")
    edit(source, "UPDATE samples SET timings = :timings", timings='{"per_second": Infinity}')
    command("db", "copy")
    with target.read() as tx:
        assert tx.scalar(text("SELECT timings FROM samples")) == {"per_second": "Infinity"}


@pytest.mark.provided
def test_only_a_target_without_rows_is_filled(source, target, command):
    upgrading.upgrade(target)
    command("db", "copy")
    before = contents(target)
    with pytest.raises(InputError, match="is not empty"):
        command("db", "copy")
    assert contents(target) == before


@pytest.mark.provided
def test_a_row_that_postgres_refuses_leaves_the_target_bare(source, target, command):
    edit(source, "UPDATE rounds SET number = number + 4711471147114711")
    with pytest.raises(PaddockError, match="out of range"):
        command("db", "copy")
    assert contents(target) == {}


@pytest.mark.provided
def test_a_value_that_changes_on_the_way_is_noticed(source, target, command, monkeypatch):
    load_table = postgres.load_table

    def rounding(connection, table, rows):
        rounded = ([round(x, 6) if isinstance(x, float) else x for x in row] for row in rows)
        load_table(connection, table, rounded)

    monkeypatch.setattr(postgres, "load_table", rounding)
    with pytest.raises(PaddockError, match="did not read back"):
        command("db", "copy")
    assert contents(target) == {}


@pytest.mark.provided
def test_an_old_store_is_backed_up_as_it_is_and_restored_upgraded(
    any_database, target, tmp_path, lab, command, monkeypatch
):
    store = install_released(tmp_path)
    before, backup = contents(store), tmp_path / "backups" / "old.db"
    backup.parent.mkdir()

    command("db", "backup", backup)
    command("db", "copy", "--from", backup)

    assert contents(store) == before
    assert list(backup.parent.iterdir()) == [backup]
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    original = Store(sqlite_url(released_file(tmp_path / "original.db")))
    assert contents(Store(sqlite_url(backup))) == contents(original)
    assert target.revision() == SCHEMA_REVISION
    monkeypatch.setenv("PADDOCK_DB", os.environ["PADDOCK_COPY_TO"])
    assert [record.config for record in lab.records()] == ["fast"]


def test_a_backup_beside_a_writer_holds_what_was_committed(any_database, tmp_path, command):
    install_released(tmp_path)
    store = Store.open()
    edit(store, "UPDATE experiments SET name = 'committed'")
    expected = as_the_models_read_it(store)

    with store.write() as tx:
        tx.execute(text("UPDATE experiments SET name = 'uncommitted'"))
        assert "Backed up 2 experiments" in command("db", "backup", tmp_path / "backup.db")

    assert as_the_models_read_it(Store(sqlite_url(tmp_path / "backup.db"))) == expected


def test_a_damaged_store_gives_no_backup(source, tmp_path, command):
    source.close()
    with sqlite3.connect(str(source)) as raw:
        raw.execute("PRAGMA writable_schema = ON")
        raw.execute(
            "UPDATE sqlite_master SET sql = replace(sql, '(state)', '(name)') "
            "WHERE name = 'ix_experiments_state'"
        )
    with pytest.raises(PaddockError, match="is damaged"):
        command("db", "backup", tmp_path / "backup.db")
    assert not (tmp_path / "backup.db").exists()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["backup", "home/paddock.db"], "replaces nothing"),
        (["backup", "absent/backup.db"], "no folder"),
        (["copy"], "PADDOCK_COPY_TO"),
        (["copy", "sqlite:///other.db"], "must be PostgreSQL"),
        (["copy", "postgresql:///unused", "--from", "absent.db"], "no file absent.db"),
    ],
)
def test_a_slip_is_explained(source, tmp_path, monkeypatch, command, arguments, complaint):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=complaint):
        command("db", *arguments)


def test_backing_up_no_store_creates_none(tmp_path, command):
    with pytest.raises(InputError, match="no store"):
        command("db", "backup", tmp_path / "backup.db")
    assert not list(tmp_path.rglob("*.db"))


@pytest.mark.parametrize(
    ("member", "arguments", "complaint"),
    [
        ({"role": "host"}, ["backup", "b.db"], "another machine"),
        ({"role": "head", "store": "of-a-url"}, ["backup", "b.db"], "started with PADDOCK_DB"),
        ({"role": "head"}, ["copy", "postgresql:///unused"], "paddock down"),
    ],
)
def test_a_store_that_the_head_does_not_use_or_goes_on_using_is_refused(
    source, tmp_path, monkeypatch, command, member, arguments, complaint
):
    monkeypatch.chdir(tmp_path)
    head = Head(address="127.0.0.1:1", token_file=tmp_path / "token")
    with hold(membership.lock_file(), "", Progress()):
        membership.announce(membership.Membership(pid=os.getpid(), head=head, **member))
        with pytest.raises(InputError, match=complaint):
            command("db", *arguments)
