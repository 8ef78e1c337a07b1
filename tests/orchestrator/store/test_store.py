import math
import sqlite3
import subprocess
import sys
import threading

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Column, MetaData, Table, func, inspect, select, text

from agents.system import folders
from agents.system.errors import InputError, PaddockError
from agents.system.folders import shipped_folder
from orchestrator.scheduler.observer import Observer
from orchestrator.scheduler.recorder import record_attempt
from orchestrator.store import attempts, devices, records
from orchestrator.store.address import configured_url
from orchestrator.store.columns import Document
from orchestrator.store.database import Store
from orchestrator.store.record_tables import DecisionRow
from orchestrator.store.reply_tables import SampleRow
from orchestrator.store.schema import METADATA
from orchestrator.store.tables import RoundRow
from orchestrator.store.transfer import tables_in
from orchestrator.store.troubles import Conflict
from orchestrator.store.upgrading import SCHEMA_REVISION
from tests.orchestrator.results.studies.replay import Replay

TWO_ROUNDS = "rounds: 2"


class Keeper(Observer):
    def __init__(self):
        self.attempts = []

    def attempted(self, attempt):
        self.attempts.append(attempt)


def shape_of(connection):
    """Alembic's comparison skips check constraints and the conditions of partial indexes."""
    inspector = inspect(connection)
    return {
        table: (
            sorted(map(repr, inspector.get_check_constraints(table))),
            sorted(
                (index["name"], [str(v) for v in index.get("dialect_options", {}).values()])
                for index in inspector.get_indexes(table)
            ),
        )
        for table in METADATA.tables
    }


def test_the_migrations_give_exactly_the_models(any_database):
    with Store.open().engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"compare_type": True})
        assert compare_metadata(context, METADATA) == []
        migrated = shape_of(connection)
        cascade = "CASCADE" if connection.dialect.name == "postgresql" else ""
        for view in inspect(connection).get_view_names():
            connection.execute(text(f"DROP VIEW IF EXISTS {view} {cascade}"))
        METADATA.drop_all(connection)
        METADATA.create_all(connection)
        assert shape_of(connection) == migrated
    assert ScriptDirectory(shipped_folder("migrations")).get_heads() == [SCHEMA_REVISION]


def test_a_result_delivered_twice_is_stored_once_and_reads_back_whole(any_database, lab):
    keeper = Keeper()
    lab.run(TWO_ROUNDS, keeper)
    attempt = keeper.attempts[0]

    with Store.open().write() as tx:
        assert not record_attempt(tx, attempt, attempts.slot_of(tx, attempt.id))

    with Store.open().read() as tx:
        assert tx.scalar(select(func.count()).select_from(SampleRow)) == 4
        assert tuple(attempts.measurements_in_full(tx, attempt.id)) == attempt.measurements
    assert lab.report().attempts[0].started_at == attempt.started_at


def test_results_can_be_neither_changed_nor_deleted(any_database, lab):
    lab.run("rounds: 2\nconfigs: {a: {}, b: {env: {STAND_IN_FAULT: cache_hit}}}")
    columns = {
        "attempts": "outcome",
        "measurements": "point",
        "samples": "decode_ms",
        "rulings": "reason",
        "decisions": "value",
    }
    for table, column in columns.items():
        for statement in (f"UPDATE {table} SET {column} = {column}", f"DELETE FROM {table}"):
            with pytest.raises(Conflict, match="append-only"), Store.open().write() as tx:
                tx.execute(text(statement))


def test_a_reply_that_holds_a_nul_is_stored(any_database, lab):
    answers = '{"hello": "a\\\\u0000b"}'.replace('"', '\\"')
    workload = "workloads: {w: {prompts: [hello], tokens: 4}}"
    report = lab.run(
        f'rounds: 2\n{workload}\nbase: {{model: target, env: {{STAND_IN_ANSWERS: "{answers}"}}}}'
    )
    with Store.open().read() as tx:
        [measurement] = attempts.measurements_in_full(tx, report.attempts[0].id)
    assert measurement.samples[0].text == "a\N{REPLACEMENT CHARACTER}b"


def test_numbers_that_json_lacks_are_stored(any_database):
    table = Table("odd", MetaData(), Column("numbers", Document(tuple[float, ...])))
    with Store.open().write() as tx:
        table.create(tx.connection())
        tx.execute(table.insert(), {"numbers": (-math.inf, 0.1, math.nan)})
        assert repr(tx.scalar(select(table))) == "(-inf, 0.1, nan)"


def test_a_card_has_one_live_lease(any_database, lab):
    device_id = Replay(lab, lambda asked: 50.0).run(TWO_ROUNDS).attempts[0].device
    store = Store.open()
    with store.write() as tx:
        round_id = tx.scalar(select(RoundRow.id).limit(1))
        devices.lease(tx, [device_id], round_id)
    with pytest.raises(Conflict), store.write() as tx:
        devices.lease(tx, [device_id], round_id)


def test_of_many_who_beat_one_record_only_one_takes_the_lane(any_database, lab):
    Replay(lab, lambda asked: 50.0).run(TWO_ROUNDS)
    store = Store.open()
    with store.read() as tx:
        [holding] = records.current(tx)
        beaten, device = holding.record.id, holding.record.device
    outcomes, together = [], threading.Barrier(4)

    def promote(beaten_id):
        together.wait()
        try:
            with store.write() as tx:
                records.promote(tx, tx.scalar(select(DecisionRow)), device, beaten_id)
            outcomes.append("promoted")
        except Conflict:
            outcomes.append("refused")

    # The last believes that the lane is still empty.
    threads = [threading.Thread(target=promote, args=[b]) for b in (beaten, beaten, beaten, None)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()

    assert sorted(outcomes) == ["promoted", "refused", "refused", "refused"]
    assert [record.supersedes for record in lab.records()] == [beaten]


def test_a_store_from_a_newer_release_is_refused_untouched(sqlite_database):
    path = folders.home() / "paddock.db"
    path.parent.mkdir()
    with sqlite3.connect(path) as newer:
        newer.execute("CREATE TABLE alembic_version (version_num TEXT)")
        newer.execute("INSERT INTO alembic_version VALUES ('9999')")
    before = path.read_bytes()

    with pytest.raises(PaddockError, match="written by a newer Paddock"):
        Store.open()

    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_someone_elses_database_and_a_file_that_is_none_are_left_alone(tmp_path, monkeypatch):
    with sqlite3.connect(tmp_path / "theirs.db") as theirs:
        theirs.execute("CREATE TABLE recipes (name TEXT)")
    (tmp_path / "notes.txt").write_text("not a database\n" * 100)
    for name, words in (("theirs.db", "not Paddock's"), ("notes.txt", "not a database")):
        before = (tmp_path / name).read_bytes()
        monkeypatch.setenv("PADDOCK_DB", f"sqlite:///{tmp_path / name}")
        with pytest.raises(PaddockError, match=words):
            Store.open()
        assert (tmp_path / name).read_bytes() == before


def test_processes_that_create_the_store_at_once_all_succeed(any_database):
    code = """if True:
        import multiprocessing, alembic.command
        from orchestrator.store.database import Store
        forking = multiprocessing.get_context("fork")
        together = forking.Barrier(3)

        def create():
            together.wait()
            Store.open()

        processes = [forking.Process(target=create) for _ in range(3)]
        for process in processes:
            process.start()
        for process in processes:
            process.join()
        print(*(process.exitcode for process in processes))
    """
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "0 0 0\n", done.stderr
    assert Store(configured_url()).revision() == SCHEMA_REVISION


@pytest.mark.parametrize("url", ["paddock.db", "mysql://me:hunter2@host/db", "sqlite://"])
def test_a_bad_address_says_what_a_good_one_is_and_shows_no_password(monkeypatch, url):
    monkeypatch.setenv("PADDOCK_DB", url)
    with pytest.raises(InputError, match="sqlite:////path") as error:
        configured_url()
    assert "hunter2" not in str(error.value)


def test_the_schema_module_alone_knows_every_table():
    program = "from orchestrator.store.schema import METADATA; print(*METADATA.tables)"
    known = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    with Store.open().read() as tx:
        assert sorted(known) == sorted(table.name for table in tables_in(tx.connection()))
