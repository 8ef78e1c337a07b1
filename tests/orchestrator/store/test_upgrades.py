import json
import shutil
import subprocess
import sys

import pytest

from agents.system.errors import PaddockError
from agents.system.folders import shipped_folder
from orchestrator.store import upgrading
from orchestrator.store.database import Store
from orchestrator.store.troubles import Unavailable
from orchestrator.store.upgrading import SCHEMA_REVISION
from tests.orchestrator.store.old_stores import contents, install_released

HALF_WAY = """
_upgrade = upgrade


def upgrade():
    from alembic import op

    _upgrade()
    op.execute("CREATE TABLE half_way (id INTEGER)")
    op.execute("ALTER TABLE experiments ADD COLUMN more TEXT")
    op.execute("UPDATE experiments SET name = 'renamed'")
    {ending}
"""
UPGRADE_WITH = """
import sys
from pathlib import Path
from orchestrator.store import database, upgrading
upgrading.shipped_folder = lambda name: Path(sys.argv[1])
print(upgrading.upgrade(database.Store(database.configured_url())))
"""


def migrations_ending_with(ending, tmp_path):
    folder = shutil.copytree(shipped_folder("migrations"), tmp_path / "migrations")
    [last] = folder.glob(f"versions/{SCHEMA_REVISION}_*.py")
    last.write_text(last.read_text() + HALF_WAY.format(ending=ending))
    return folder


def start_upgrade(migrations):
    argv = [sys.executable, "-c", UPGRADE_WITH, migrations]
    return subprocess.Popen(argv, stdout=subprocess.PIPE, text=True)


def test_an_upgrade_that_fails_leaves_the_store_as_it_was(any_database, tmp_path, monkeypatch):
    store = install_released(tmp_path)
    before = contents(store)
    failing = migrations_ending_with('op.execute("DELETE FROM samples")', tmp_path)

    with monkeypatch.context() as patched:
        patched.setattr(upgrading, "shipped_folder", lambda name: failing)
        with pytest.raises(
            PaddockError, match=r"from schema 0001.*append-only.*as it was"
        ) as error:
            Store.open()

    assert not isinstance(error.value, Unavailable)
    assert contents(store) == before
    assert upgrading.upgrade(store) == "0001"


def test_an_upgrade_that_is_killed_leaves_the_store_as_it_was(any_database, tmp_path):
    store = install_released(tmp_path)
    before = contents(store)
    dying = migrations_ending_with("import os; os.kill(os.getpid(), 9)", tmp_path)

    with start_upgrade(dying) as process:
        assert process.wait() == -9

    assert contents(store) == before


def test_of_two_that_upgrade_at_once_one_waits_and_finds_it_done(any_database, tmp_path):
    store = install_released(tmp_path)
    slow = migrations_ending_with(
        'print("inside", flush=True); import time; time.sleep(1)', tmp_path
    )

    with start_upgrade(slow) as first:
        assert first.stdout.readline() == "inside\n"
        assert upgrading.upgrade(store) == SCHEMA_REVISION
        assert (first.stdout.read(), first.wait()) == ("0001\n", 0)


def test_the_command_says_what_it_did(any_database, tmp_path, command):
    install_released(tmp_path)
    assert json.loads(command("db", "upgrade", "--json"))["previous_revision"] == "0001"
    assert "up to date" in command("db", "upgrade")
