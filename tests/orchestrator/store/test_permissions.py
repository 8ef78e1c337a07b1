"""The home is private, and one that is read-only can be read."""

import json
import os
import sqlite3
import stat
import subprocess
from contextlib import closing

import pytest
from sqlalchemy import text

from agents.system import folders
from agents.trial.spool import Spool
from orchestrator.cluster.child import log_file, open_log
from orchestrator.store import sqlite
from orchestrator.store.address import configured_url, sqlite_url
from orchestrator.store.database import Store
from orchestrator.store.troubles import Unavailable
from tests.orchestrator.store.old_stores import DUMPS, contents, released_file
from tests.orchestrator.store.test_damage import crash_after

pytestmark = pytest.mark.usefixtures("sqlite_database")
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="it needs root")


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def modes(*paths):
    return [stat.S_IMODE(path.stat().st_mode) for path in paths]


def parts(file):
    return [file.with_name(file.name + ending) for ending in ("", "-wal", "-shm")]


def test_a_new_home_is_private():
    store, home = Store.open(), folders.home()
    spool = Spool(home / "paddock.db-spool")
    open_log("head").close()
    with store.read():
        assert modes(*parts(home / "paddock.db"), log_file("head")) == [0o600] * 4
    assert modes(home, spool.folder, home / "logs") == [0o700] * 3


def test_an_existing_home_becomes_private_even_while_it_is_in_use(command):
    file = released_file(folders.home() / "paddock.db")
    crash_after("PRAGMA journal_mode = WAL")
    crash_after("UPDATE experiments SET name = upper(name)")
    (spool := file.with_name("paddock.db-spool")).mkdir()
    assert modes(*parts(file), file.parent) == [0o644, 0o644, 0o644, 0o755]
    command("status")
    assert modes(*parts(file), file.parent, spool) == [0o600, 0o600, 0o600, 0o700, 0o700]


def test_a_joined_hosts_home_has_no_store_and_becomes_private():
    (spool := folders.home() / "spool-0123abcdef01").mkdir(parents=True)
    Spool(spool)
    assert modes(folders.home(), spool) == [0o700, 0o700]


@pytest.mark.parametrize("variable", ["PADDOCK_HOME", "PADDOCK_DB"])
def test_a_folder_of_other_things_keeps_its_mode_and_theirs(tmp_path, monkeypatch, variable):
    file = released_file(tmp_path / "project" / "paddock.db")
    (notes := file.with_name("notes.txt")).touch()
    (logs := file.with_name("logs")).mkdir()
    monkeypatch.setenv(variable, f"sqlite:///{file}" if "DB" in variable else str(file.parent))
    Store.open()
    assert modes(file, file.parent, notes, logs) == [0o600, 0o755, 0o644, 0o755]


@as_root
def test_another_users_home_keeps_its_modes(command):
    file = released_file(folders.home() / "paddock.db")
    for path in (file, file.parent):
        os.chown(path, 4711, 4711)
    command("status")
    assert modes(file, file.parent) == [0o644, 0o755]


def read_only(folder):
    """What to put before a command, for it alone to see the folder read-only."""
    mounting = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"'
    before = ["unshare", "--mount", "sh", "-c", mounting, str(folder)]
    if subprocess.run([*before, "true"], capture_output=True, check=False).returncode:
        pytest.skip("it needs a mount namespace")
    return before


@pytest.mark.parametrize(
    ("schema", "log"),
    [("current", "none"), ("current", "whole"), ("current", "no -shm"), ("old", "whole")],
)
def test_a_read_only_home_is_read_and_backed_up(lab, tmp_path, schema, log):
    file = released_file(folders.home() / "paddock.db")
    if schema == "current":
        Store.open().close()
    crash_after("PRAGMA journal_mode = WAL")
    crash_after("UPDATE experiments SET name = 'latest'")
    if log == "none":
        with closing(sqlite3.connect(file)) as raw:
            raw.execute("SELECT * FROM records")
        assert list(file.parent.glob("paddock.db*")) == [file]
    if log == "no -shm":
        parts(file)[2].unlink()
    before = read_only(file.parent)

    assert lab.json("show", before=before)["name"] == "latest"
    lab.paddock("db", "backup", "backup.db", before=before)

    backup = Store(sqlite_url(tmp_path / "backup.db"))
    assert contents(backup) == contents(Store(configured_url()))
    assert (backup.revision() == DUMPS[0].stem) == (schema == "old")


def test_writing_to_a_read_only_home_names_the_permissions(lab, command):
    released_file(folders.home() / "paddock.db")
    [record] = json.loads(command("leaderboard", "--json"))
    before = read_only(folders.home())
    for arguments in (["retract", record["record_id"], "--reason", "x"], ["submit", lab.spec("")]):
        said = lab.paddock(*arguments, before=before, status=1).stderr
        assert f"no permission for that on {folders.home()}" in said


def test_a_read_without_locks_notices_a_writer(monkeypatch):
    Store.open().close()
    with monkeypatch.context() as patched:
        patched.setattr(sqlite.os, "access", lambda *_: False)
        reader = Store(configured_url())
    with pytest.raises(Unavailable, match="changed while it was read"), reader.read() as tx:
        tx.execute(text("SELECT * FROM records"))
        with closing(sqlite3.connect(str(reader))) as writer:
            writer.execute("CREATE TABLE more (id INTEGER)")
