"""Writes a small store of synthetic results in the current format, to be opened for ever after.

Run it once when a new schema is released: python -m tests.orchestrator.store.released.make
"""

import os
import sqlite3
import tempfile
from pathlib import Path

from orchestrator.store import experiments
from orchestrator.store.database import Store
from orchestrator.store.upgrading import SCHEMA_REVISION
from tests.orchestrator.store.synthetic_watch import add_synthetic_watch
from tests.support.lab import Lab
from tests.support.synthetic_cards import SyntheticCard

SHORT = "rounds: 2\nworkloads: {mixed: {suite: mixed, tokens: 8, limit: 1}}\n"

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("PADDOCK_DB", None)
        for name, inside in (("HOME", "home"), ("CACHE", "cache"), ("HOST_FILE", "host.yaml")):
            os.environ[f"PADDOCK_{name}"] = f"{folder}/{inside}"
        os.environ["PATH"] = "/usr/bin:/bin"
        lab = Lab(Path(folder))
        lab.readers = [SyntheticCard("gfx906")]
        lab.run(SHORT + "name: first\nconfigs: {plain: {}, typo: {flags: {thraeds: 1}}}")
        with Store.open().write() as tx:
            add_synthetic_watch(tx, experiments.find(tx, "first").plan)
        lab.run(
            SHORT + "name: second\nconfigs: {fast: {draft: drafter, env: {STAND_IN_TPS: 1500}}}"
        )
        dump = "\n".join(sqlite3.connect(f"{folder}/home/paddock.db").iterdump())
    Path(__file__).with_name(f"{SCHEMA_REVISION}.sql").write_text(
        dump.replace(folder, "/lab") + "\n"
    )
