"""Backups carry what records need, and older stores adopt it. Speeds are synthetic."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from agents.builds.pinning import pin_tree
from agents.builds.snapshots import snapshot_path
from agents.system import folders
from agents.system.progress import Progress
from orchestrator.store import upgrading
from orchestrator.store.database import Store
from tests.agents.builds.tiny_project import FILES, write
from tests.orchestrator.scheduler.test_lasting_records import rebuild
from tests.orchestrator.scheduler.test_records import speeds
from tests.support.lab import verdicts


def tables_of(file):
    with closing(sqlite3.connect(file)) as connection:
        return {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}


def move_house(lab, monkeypatch):
    shutil.rmtree(folders.home())
    shutil.rmtree(folders.cache())
    monkeypatch.delenv("PADDOCK_DB", raising=False)
    monkeypatch.setenv("PADDOCK_HOME", str(lab.folder / "new-home"))
    folders.home().mkdir()


def test_a_record_is_defended_and_beaten_from_a_backup(any_database, lab, command, monkeypatch):
    lab.run(speeds(old=1000))
    rebuild(lab, speed_up=0.5)
    lab.run(speeds(loser=1000))
    backup = lab.folder / "backup.db"
    assert json.loads(command("db", "backup", backup, "--json"))["kept_sources"] == 1

    move_house(lab, monkeypatch)
    shutil.copy(backup, folders.home() / "paddock.db")

    assert verdicts(lab.run(speeds(new=1000))) == {"new": "slower", "record:old": "record"}
    assert verdicts(lab.run(speeds(new=3000)))["new"] == "record"
    assert tables_of(backup) - tables_of(folders.home() / "paddock.db") >= {"kept_files"}


@pytest.mark.provided
def test_a_backup_restored_to_postgresql_brings_its_sources(
    lab, command, monkeypatch, postgres_url
):
    lab.run(speeds(old=1000))
    command("db", "backup", lab.folder / "backup.db")
    rebuild(lab, speed_up=0.5)
    move_house(lab, monkeypatch)

    command("db", "copy", postgres_url, "--from", lab.folder / "backup.db")

    monkeypatch.setenv("PADDOCK_DB", postgres_url)
    assert verdicts(lab.run(speeds(new=1000))) == {"new": "slower", "record:old": "record"}


def test_a_backup_that_is_only_read_stays_whole(sqlite_database, lab, command, monkeypatch):
    lab.run(speeds(old=1000))
    command("db", "backup", backup := lab.folder / "backup.db")
    monkeypatch.setenv("PADDOCK_DB", f"sqlite:///{backup}")

    assert "old" in command("leaderboard")
    assert "kept_files" in tables_of(backup)


def test_a_backup_names_what_it_lacks(lab):
    lab.run(speeds(old=1000))
    rebuild(lab)
    shutil.rmtree(folders.kept())

    assert f"lacks binaries in {lab.bin}" in lab.paddock("db", "backup", "backup.db").stderr


def test_a_damaged_copy_is_not_backed_up_and_a_restore_mends_it(sqlite_database, lab):
    lab.run(speeds(old=1000))
    lab.paddock("db", "backup", "good.db")
    rebuild(lab)
    [copy] = (folders.kept() / "bins").iterdir()
    (copy / "bin/llama-server").write_text("rot")
    assert "no sound copy" in lab.paddock("db", "backup", "later.db").stderr

    for file in filter(Path.is_file, folders.home().glob("paddock.db*")):
        file.unlink()
    shutil.copy(lab.folder / "good.db", folders.home() / "paddock.db")

    assert f"those measured are in {copy}" in lab.ask("leaderboard")[0]["changed_since"][0]


def test_an_older_stores_binaries_and_snapshots_are_adopted(lab, monkeypatch):
    lab.run(speeds(old=1000))
    source = pin_tree(write(lab.folder / "tree", FILES), Progress())
    lab.submit("builds: {main: {path: tree}}")
    # As earlier releases left things.
    (folders.cache() / "sources").mkdir(exist_ok=True)
    (folders.kept() / "trees").rename(folders.cache() / "sources/trees")
    shutil.rmtree(folders.kept())
    shutil.rmtree(lab.folder / "tree")

    with monkeypatch.context() as patched:
        patched.setattr(upgrading, "_FIRST_TO_KEEP", "9999")
        Store.open()
    rebuild(lab, speed_up=0.5)
    shutil.rmtree(folders.cache())

    assert snapshot_path(source.sha256).exists()
    assert verdicts(lab.run(speeds(new=1000))) == {"new": "slower", "record:old": "record"}


def test_gc_removes_the_copies_that_no_record_needs(lab, command):
    lab.run(speeds(old=1000))
    [needed] = (folders.kept() / "bins").iterdir()
    rebuild(lab, speed_up=0.5)
    lab.run(speeds(loser=1000))

    removed = json.loads(command("gc", "--older-than", 0, "--json"))["removed"]

    assert [entry["kind"] for entry in removed] == ["binaries"]
    assert list((folders.kept() / "bins").iterdir()) == [needed]
