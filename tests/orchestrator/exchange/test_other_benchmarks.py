"""What forks and llama.cpp's other benchmarks print. All figures are synthetic."""

import json
from pathlib import Path

import pytest

from agents.system.errors import InputError
from agents.workloads.datasets.reading import Reading, read_dataset
from orchestrator.exchange.readers.files import read_text
from orchestrator.exchange.writers.proof_spec import proof_spec
from tests.orchestrator.exchange.result_files import record, row, table

TWO_CARDS = (
    "  Device 0: Card A, compute capability 8.9, VMM: yes\n"
    "  Device 1: Card B, compute capability 8.6, VMM: yes\n"
)
SWEEP = """main: n_kv_max = 4096, n_batch = 2048, n_ubatch = 256, flash_attn = 1

|    PP |     TG |   N_KV |   T_PP s | S_PP t/s |   T_TG s | S_TG t/s |
|-------|--------|--------|----------|----------|----------|----------|
|   256 |     64 |      0 |    0.250 |  1024.00 |    1.000 |    64.00 |
a line of the log
|   256 |     64 |    256 |    0.256 |  1000.00 |    1.067 |    60.00 |
"""
BATCHED = """|  PP |  TG | B | N_KV | T_PP s | S_PP t/s | T_TG s | S_TG t/s |   T s |  S t/s |
|-----|-----|---|------|--------|----------|--------|----------|-------|--------|
| 128 |  16 | 4 |  576 |  0.512 |  1000.00 |  0.400 |   160.00 | 0.912 | 631.58 |
"""


@pytest.fixture
def posted(shared_data):
    return shared_data.parent / "cases/imports"


def read(text):
    return read_text(Path("results"), text).measurements


def figures(text):
    return [(f.metric, f.value, m.depth, m.concurrency) for m in read(text) for f in m.figures]


def test_the_forks_decode_after_a_prompt_is_decode_at_that_depth():
    entry = record((40.0,), n_prompt=2048, test="tg128@pp2048")
    del entry["n_depth"]
    assert figures(json.dumps([entry])) == [("decode_tps", 40.0, 2048, 1)]
    assert figures(table(row("tg128@pp2048", "40.00 ± 0.10"))) == [("decode_tps", 40.0, 2048, 1)]


@pytest.mark.parametrize(
    ("changes", "device", "cards"),
    [
        ({"tensor_split": "9.00"}, "Card A", 1),
        ({"tensor_split": "1.00/9.00"}, "Card A + Card B", 2),
        ({"backends": "CUDA,RPC"}, "Card A + Card B", None),
        ({"backends": "CUDA,RPC", "devices": "CUDA1"}, "Card B", 1),
        ({"backends": "CUDA,RPC", "devices": "RPC0/CUDA1"}, "Card B", 2),
    ],
)
def test_only_the_cards_that_are_known_to_have_worked_are_counted(changes, device, cards):
    [measurement] = read(json.dumps([record(**{"devices": "auto"} | changes)]))
    assert (measurement.device, measurement.cards) == (device, cards)


def test_a_sweep_gives_prefill_and_decode_at_each_depth():
    assert figures(SWEEP) == [
        ("decode_tps", 64.0, 0, 1),
        ("prefill_tps", 1024.0, 0, 1),
        ("decode_tps", 60.0, 256, 1),
        ("prefill_tps", 1000.0, 256, 1),
    ]
    deep = read(TWO_CARDS + SWEEP)[1]
    spec = proof_spec("i0", deep, Path("m.gguf"), Path("bin")).text
    assert deep.cards == 2 and "ubatch-size: 256" in spec and "- 256" in spec


def test_a_batch_is_a_concurrency_and_no_depth():
    assert figures(BATCHED) == [("decode_tps", 160.0, 0, 4), ("prefill_tps", 1000.0, 0, 4)]
    assert "concurrency: 4" in proof_spec("i0", read(BATCHED)[0], Path("m.gguf"), Path("bin")).text


def test_jsonl_gives_what_the_tables_give():
    settings = {"n_kv_max": 4096, "n_batch": 2048, "n_ubatch": 256, "flash_attn": 1}
    lines = [
        json.dumps(settings | {"pp": 256, "tg": 64, "n_kv": depth, "speed_pp": pp, "speed_tg": tg})
        for depth, pp, tg in ((0, 1024.0, 64.0), (256, 1000.0, 60.0))
    ]
    sweep = "\n".join(["", "a line of the log", "", "", lines[0], "and another", lines[1]])
    assert read(TWO_CARDS + sweep) == read(TWO_CARDS + SWEEP)
    batch = {"pp": 128, "tg": 16, "pl": 4, "n_kv": 576, "speed_pp": 1000.0, "speed_tg": 160.0}
    assert read("\n\n" + json.dumps(batch | {"t": 0.912, "speed": 631.58})) == read(BATCHED)
    with pytest.raises(InputError, match="results:7: broken JSON"):
        read(sweep[:-40])


def test_sql_gives_what_csv_gives():
    entry = record(model_filename="/models/Ada's, own.gguf", flash_attn=1)
    del entry["samples_ts"]
    values = ", ".join(f"'{value}'" for value in entry.values())
    insert = f"INSERT INTO llama_bench ({', '.join(entry)}) VALUES ({values});"
    assert read(insert) == read(json.dumps([entry]))
    with pytest.raises(InputError, match="results:1: this INSERT lacks"):
        read(insert[:-9])


def test_a_tables_footer_gives_llama_benchys_version():
    text = "| model | test | t/s | peak t/s | ttfr (ms) |\n|-|-|-|-|-|\n"
    text += "| m | tg32 | 50.00 ± 0.50 | | |\n"
    assert read(f"{text}\nllama-benchy (0.4.2)\n")[0].settings == {"version": "0.4.2"}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ik-depth.json", [("decode_tps", 20.0, 1024, 1)]),
        ("ik-depth.md", [("prefill_tps", 210.4, 0, 1), ("decode_tps", 20.0, 1024, 1)]),
        ("sweep-bench.md", [("prefill_tps", 500.0, 512, 1), ("decode_tps", 32.0, 0, 1)]),
        ("batched-bench.md", [("decode_tps", 64.0, 0, 1), ("decode_tps", 100.0, 0, 2)]),
        (
            "llama-bench.sql",
            [("prefill_tps", 31519.546357, 0, 1), ("decode_tps", 18294.280721, 0, 1)],
        ),
    ],
)
def test_files_as_people_post_them(posted, name, expected):
    assert set(expected) <= set(figures((posted / name).read_text()))


def test_posted_files_give_their_cards_versions_and_answers(posted):
    def of(name):
        return read((posted / name).read_text())

    assert [(m.device, m.cards) for m in of("split-list.md")] == [
        ("NVIDIA GeForce RTX 3090", 1)
    ] * 2
    assert [(m.device, m.cards) for m in of("rpc.md")] == [("Radeon 8060S Graphics", None)]
    assert {m.settings["version"] for m in of("benchy-footer.md")} == {"0.3.1"}
    problems = read_dataset(posted / "semicolon-prompts.csv", Reading()).problems
    assert [problem.answer for problem in problems] == ["7", "4.5"]
