"""Makes store.sql.gz, of synthetic results. It needs release 0.2 (commit bf561f8): in a checkout of
that, run `python -c "$(cat THIS_FILE)" FOLDER`.

answers.json.gz is what the commands of release 0.4 print for it. Neither file is ever made anew.
"""

import gzip
import os
import sqlite3
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from tests.support.lab import Lab
from tests.support.synthetic_cards import SyntheticCard

# Where that release has it.
result_files = import_module("tests.exchange.result_files")

SHORT = "rounds: 2\nworkloads: {mixed: {suite: mixed, tokens: 8, limit: 1}}\n"
SPECS = [
    SHORT + "name: first\nconfigs: {plain: {}, typo: {flags: {thraeds: 1}}}",
    SHORT + "name: second\nconfigs: {fast: {draft: drafter, env: {STAND_IN_TPS: 1500}}}",
    SHORT + "name: third\nconfigs: {slow: {env: {STAND_IN_TPS: 500}},"
    " faster: {env: {STAND_IN_TPS: 2500}}, broken: {env: {STAND_IN_FAULT: crash}}}",
    "name: swept\nrounds: 2\npromotion: off\n"
    "configs: {plain: {}, drafted: {draft: drafter, sweep: {spec-draft-n-max: [2, 4]}}}\n"
    "workloads: {deep: {prompt_tokens: 48, tokens: 8, per_round: 1, depths: [0, 64]},"
    " warm: {suite: mixed, tokens: 8, limit: 1, sweep: {temperature: [0, 0.7]}}}",
]

with tempfile.TemporaryDirectory() as folder:
    os.environ.pop("PADDOCK_DB", None)
    for name, inside in (("HOME", "home"), ("CACHE", "cache"), ("HOST_FILE", "host.yaml")):
        os.environ[f"PADDOCK_{name}"] = f"{folder}/{inside}"
    os.environ["PATH"] = "/usr/bin:/bin"
    lab = Lab(Path(folder))
    lab.readers = [SyntheticCard("gfx906")]
    for spec in SPECS:
        lab.run(spec)
    lab.paddock("retract", lab.records()[0].record_id, "--reason", "The fan was broken.")
    dipping = result_files.record(samples=(50.0, 50.5, 49.5, 20.0, 50.1))
    result_files.import_text(lab.folder, result_files.jsonl(dipping), "bench.jsonl")
    result_files.import_text(lab.folder, result_files.table(result_files.row()), "bench.md")
    dump = "\n".join(sqlite3.connect(f"{folder}/home/paddock.db").iterdump())
Path(sys.argv[1], "store.sql.gz").write_bytes(gzip.compress(dump.replace(folder, "/lab").encode()))
