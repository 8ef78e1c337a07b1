"""A store's file is cut or overwritten; and a sound one is never taken for damaged."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime

import pytest
from sqlalchemy import text

from agents.system import folders
from agents.system.errors import InputError, PaddockError
from orchestrator import api
from orchestrator.gc.collection import needs_of_all
from orchestrator.store.address import configured_url
from orchestrator.store.damage import Damaged
from orchestrator.store.database import NoStore, Store
from orchestrator.store.upgrading import SCHEMA_REVISION
from tests.orchestrator.store.old_stores import DUMPS, released_file

pytestmark = pytest.mark.usefixtures("sqlite_database")
PAGE = 4096
RESTORE = "is damaged.*copy a backup in its place"


@pytest.fixture
def file():
    path = released_file(folders.home() / "paddock.db", DUMPS[-1])
    Store.open().close()
    with closing(sqlite3.connect(path)) as raw:
        raw.execute("PRAGMA journal_mode = WAL")
    return path


def crash_after(statement):
    """Leaves the change in the -wal file alone."""
    code = f"""if True:
        import os, sqlite3
        raw = sqlite3.connect({str(folders.home() / "paddock.db")!r}, isolation_level=None)
        raw.execute({statement!r})
        os._exit(0)"""
    subprocess.run([sys.executable, "-c", code], check=True)


def overwrite(file, page, filler):
    with file.open("r+b") as opened:
        opened.seek((page - 1) * PAGE)
        opened.write(filler * PAGE)


def root_page(file, table):
    with closing(sqlite3.connect(file)) as raw:
        return raw.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table]).fetchone()[
            0
        ]


@pytest.mark.parametrize("with_log", [False, True])
@pytest.mark.parametrize("end", [-1, -1000, -PAGE, -3 * PAGE - 7, PAGE, 100, 1, 0])
def test_a_cut_store_is_refused_and_left_as_it_is(file, tmp_path, command, end, with_log):
    kept = [file]
    if with_log:
        crash_after("UPDATE experiments SET name = upper(name)")
        kept.append(file.with_name("paddock.db-wal"))
    file.write_bytes(file.read_bytes()[:end])
    before = [path.read_bytes() for path in kept]

    for arguments in (["status"], ["db", "upgrade"], ["db", "backup", tmp_path / "b.db"], ["gc"]):
        with pytest.raises(Damaged, match=RESTORE):
            command(*arguments)
    with pytest.raises(Damaged):
        Store.open()

    assert [path.read_bytes() for path in kept] == before
    assert not (tmp_path / "b.db").exists()


def test_a_log_without_its_store_is_not_thrown_away(file):
    crash_after("UPDATE experiments SET name = upper(name)")
    file.unlink()
    with pytest.raises(Damaged, match="only its -wal file is left"):
        Store.open()
    assert not file.exists() and file.with_name("paddock.db-wal").stat().st_size


def test_a_file_that_is_short_of_what_its_log_holds_is_sound(file, command):
    crash_after("UPDATE experiments SET name = 'grown', spec_text = hex(zeroblob(50000))")
    with file.open("ab") as opened:
        opened.write(b"half a page, as a full disk leaves it")
    assert "grown" in command("status")


def test_a_cut_under_a_running_process_stops_its_writes(file):
    store = Store.open()
    subprocess.run(["truncate", "--size=-1000", file], check=True)
    size = file.stat().st_size
    with pytest.raises(Damaged), store.write() as tx:
        tx.execute(text("UPDATE experiments SET name = upper(name)"))
    assert file.stat().st_size == size


@pytest.mark.parametrize("filler", [b"\0", b"\xa7"])
def test_damage_met_in_mid_query_is_named_and_the_log_stays_out_of_the_file(file, command, filler):
    overwrite(file, root_page(file, "samples"), filler)
    crash_after("UPDATE experiments SET name = upper(name)")
    before = file.read_bytes()
    with pytest.raises(Damaged, match=RESTORE):
        command("show")
    with pytest.raises(Damaged, match=RESTORE):
        command("db", "copy", "postgresql:///never-reached?host=/nonexistent")
    assert file.read_bytes() == before


def test_an_overwritten_end_of_a_document_is_damage_though_sqlite_sees_none(
    file, tmp_path, command
):
    content = file.read_bytes()
    with closing(sqlite3.connect(file)) as raw:
        ends = [plan[-40:].encode() for [plan] in raw.execute("SELECT plan FROM experiments")]
    for end in ends:
        content = content.replace(end, bytes(len(end)))
    file.write_bytes(content)
    for arguments in (["show"], ["db", "backup", tmp_path / "b.db"]):
        with pytest.raises(Damaged, match=RESTORE):
            command(*arguments)


def test_a_fault_of_the_code_is_not_blamed_on_the_store(file):
    with pytest.raises(KeyError), Store.open().read():
        raise KeyError


def test_gc_removes_nothing_while_a_store_that_shares_the_cache_is_empty(file, monkeypatch):
    os.truncate(file, 0)
    monkeypatch.setenv("PADDOCK_HOME", str(file.parent.with_name("other")))
    with pytest.raises(PaddockError, match=r"Nothing was removed.*is damaged"):
        needs_of_all(api.needs, datetime.now(UTC))


def test_a_backup_restores_it_as_the_message_says(file, tmp_path, command):
    expected = command("leaderboard", "--json")
    command("db", "backup", tmp_path / "backup.db")
    os.truncate(file, 0)
    with pytest.raises(Damaged):
        command("leaderboard")
    (tmp_path / "away").mkdir()
    for part in file.parent.glob("paddock.db*"):
        shutil.move(part, tmp_path / "away")
    shutil.copy(tmp_path / "backup.db", file)
    assert command("leaderboard", "--json") == expected


def test_a_process_killed_while_it_makes_the_store_leaves_no_damage():
    code = """if True:
        import os
        from orchestrator.store.database import Store
        from orchestrator.store import upgrading
        migrate = upgrading.migrate
        upgrading.migrate = lambda *arguments: (migrate(*arguments), os.kill(os.getpid(), 9))
        Store.open()"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == -9
    assert Store(configured_url()).revision() is None
    Store.open().close()
    assert [path.name for path in folders.home().iterdir()] == ["paddock.db"]
    assert Store.open_existing().revision() == SCHEMA_REVISION


@pytest.mark.parametrize(
    "arguments",
    ["show", "logs", "history x", "report", "resume", "cancel x", "serve"],
)
def test_a_mistyped_home_is_not_taken_for_an_empty_lab(command, arguments):
    with pytest.raises(NoStore, match="check PADDOCK_HOME"):
        command(*arguments.split())
    assert not folders.home().exists()


@pytest.mark.parametrize("listing", ["leaderboard", "imports", "status"])
def test_a_list_is_empty_before_the_first_run_and_names_the_absent_store(lab, listing):
    done = lab.paddock(listing, "--json")
    assert "check PADDOCK_HOME" in done.stderr and not folders.home().exists()
    assert done.stdout.strip() == "[]" or '"experiments": []' in done.stdout


@pytest.mark.provided
def test_nor_is_an_empty_postgres_database(postgres_url, monkeypatch, command):
    monkeypatch.setenv("PADDOCK_DB", postgres_url)
    with pytest.raises(InputError, match="no store"):
        command("show")
    assert Store(configured_url()).revision() is None
