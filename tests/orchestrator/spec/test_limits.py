"""Input past a limit is refused under a cap on memory and processor time. All is synthetic."""

import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq

from tests.support.capped import capped_python

PARTS = "builds: {main: {bin: bin}}\nmodels: {m: {path: m.gguf}}\n"
MIXED = PARTS + "workloads: {w: {suite: mixed}}\n"
REFUSE_EACH = """
import json, sys
from pathlib import Path
from agents.system.errors import InputError
from orchestrator.spec.load import load_spec
said = {}
for path in sorted(Path(sys.argv[1]).glob("*.yaml")):
    try:
        load_spec(path)
    except InputError as error:
        said[path.stem] = str(error)[-300:]
print(json.dumps(said))
"""


def check_refusals(folder, cases):
    for name, (text, _) in cases.items():
        (folder / f"{name}.yaml").write_text(text)
    said = json.loads(capped_python(REFUSE_EACH, folder, memory_mib=1024, cpu_s=30).stdout)
    for name, (_, message) in cases.items():
        assert message in said.get(name, "it was accepted"), name


def listed(items):
    return f"[{', '.join(map(str, items))}]"


def test_specs_past_the_limits(tmp_path):
    long, ten = "x" * 200_000, listed(range(1, 11))
    axes = ", ".join(f"flag-{n}: {ten}" for n in range(30))
    temperatures = f"sweep: {{temperature: {listed(n / 1000 for n in range(400))}}}"
    check_refusals(
        tmp_path,
        {
            "large": (MIXED + "#" * (1 << 20), "larger than 1 MiB"),
            "deep": (MIXED + "name: " + "[" * 400 + "]" * 400, "nested"),
            "values": (MIXED + "name: [" + "a, " * 300_000, "over 100,000 values"),
            "repeated": (f"a: &a {long}\nb: {listed(['*a'] * 100)}", "over 16 MiB of text"),
            "configs": (f"{MIXED}base: {{sweep: {{{axes}}}}}", "the limit is 2,000"),
            "wide": (
                f"{MIXED}base: {{env: {{A: {long}}}, sweep: {{a: {ten}, b: {ten}, c: {ten}}}}}",
                "expands to over 32 MiB",
            ),
            "depths": (
                f"{PARTS}workloads: {{w: {{depths: {listed(range(501))}}}}}",
                "limit is 500",
            ),
            "prompts": (
                f"{PARTS}workloads: {{w: {{prompts: [{long}], {temperatures}}}}}",
                "32 MiB of prompts",
            ),
            "duration": (f"{MIXED}budget: {'1' * 100_000}", "must be a length of time"),
            "margin": (f"{MIXED}promotion: {{margin: {'1' * 100_000}x}}", "must be a percentage"),
        },
    )


def test_prompt_files_past_the_limits(tmp_path):
    with (tmp_path / "large.txt").open("wb") as file:
        file.truncate(4 << 30)
    (tmp_path / "packed.jsonl.gz").write_bytes(gzip.compress(b" " * (1 << 20)) * 4096)
    (tmp_path / "rows.txt").write_text("a\n" * 2_000_000)
    (tmp_path / "values.json").write_text("[" + "[]," * 10_000_000)
    (tmp_path / "cells.csv").write_text("class,prompt\n" + "ab," * 15_000_000)
    (tmp_path / "deep.json").write_text("[" * 100_000)
    # One text of 1 MiB, stored once and used 10,000 times.
    repeated = pa.DictionaryArray.from_arrays(pa.array([0] * 10_000, pa.int32()), ["x" * 2**20])
    tables = {
        "repeated": {"prompt": repeated},
        "nested": {"turns": pa.ListArray.from_arrays([0, 10_000], repeated)},
        "tall": {"prompt": pa.nulls(1_000_000, pa.string())},
    }
    for name, columns in tables.items():
        options = {"compression": "zstd", "store_schema": False, "write_statistics": False}
        path = tmp_path / f"{name}.parquet"
        pq.write_table(pa.table(columns), path, dictionary_pagesize_limit=4 << 20, **options)
    expected = {
        "large.txt": "holds over 64 MiB.",
        "packed.jsonl.gz": "over 64 MiB once unpacked",
        "rows.txt": "over 200,000 rows",
        "values.json": "over 4,000,000 values",
        "cells.csv": "over 4,000,000 values",
        "deep.json": "nested too deeply",
        "repeated.parquet": "over 64 MiB once unpacked",
        "nested.parquet": "over 64 MiB once unpacked",
        "tall.parquet": "over 200,000 rows",
    }
    check_refusals(
        tmp_path,
        {
            file: (f"{PARTS}workloads: {{w: {{prompts: {file}}}}}", message)
            for file, message in expected.items()
        },
    )
