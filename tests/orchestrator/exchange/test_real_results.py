"""Public result files. The expected values are those that their collection's notes give."""

import json

import pytest

from agents.system.errors import InputError
from orchestrator.exchange.dips import has_dip
from orchestrator.exchange.readers.files import read_file
from tests.orchestrator.exchange.result_files import paddock

BENCH, BENCHY, LAB = "llama-bench/", "llama-benchy/", "b70-lab/"
JUNE, JULY = LAB + "20260623T", LAB + "20260701T090544Z-"
# How many measurements, and one of them: its test, depth, metric and value.
EXPECTED = {
    BENCH + "mi50-healthy.jsonl": (36, "tg256", 0, "decode_tps", 63.201856),
    BENCH + "mi50-dip.txt": (36, "tg256", 0, "decode_tps", 87.02894),
    BENCH + "mi50-jsonl-in-log.log": (1, "pp2048", 0, "prefill_tps", 730.064429),
    BENCH + "mi50-depth.md": (12, "tg256", 4096, "decode_tps", 21.61),
    BENCH + "mi50-extra-columns.md": (28, "pp512", 0, "prefill_tps", 483.29),
    BENCH + "b70-sycl-depth.log": (2, "tg32", 16384, "decode_tps", 52.93),
    BENCH + "b70-vulkan.log": (2, "tg128", 0, "decode_tps", 37.69),
    BENCH + "gb10-cuda-two-tools.md": (10 + 18, "tg32", 4096, "decode_tps", 52.32),
    BENCH + "cuda-depth-old-names.md": (42, "tg128", 512, "decode_tps", 116.71),
    BENCH + "rtx4080-b5163.json": (2, "tg128", 0, "decode_tps", 118.881588),
    BENCH + "rtx4080-b5163.csv": (2, "tg128", 0, "decode_tps", 119.915244),
    BENCH + "rtx3090ti-b1275.json": (2, "tg128", 0, "decode_tps", 130.965708),
    BENCH + "rtx3090ti-b1275.csv": (2, "tg128", 0, "decode_tps", 132.052051),
    BENCH + "8060s-rocm-b8067.json": (12, "tg128", 0, "decode_tps", 24.474358),
    BENCH + "8060s-rocm-vulkan-dips.jsonl": (188, "pp1", 0, "prefill_tps", 16.955656),
    BENCHY + "l40s-plain.json": (1, "pp2048/tg64", 0, "decode_tps", 37.644284),
    BENCHY + "l40s-mtp4.json": (1, "pp2048/tg64", 0, "decode_tps", 72.564716),
    BENCHY + "schema-sample.json": (2, "pp2048/tg32", 0, "decode_tps", 98.704849),
    BENCHY + "prefix-cache-depth.md": (18, "tg32", 4096, "decode_tps", 72.25),
    BENCHY + "gb10-concurrency.log": (6, "tg1024", 0, "request_decode_tps", 14.13),
    JUNE + "221705Z-topk-ub64-full/summary.json": (1, "filled-long", 0, "wall_tps", 71.485372),
    JUNE + "222147Z-topk-smoke/summary.json": (1, "filled-long", 0, "after_ttft_tps", 91.958245),
    JUNE + "222328Z-topk-full/summary.json": (1, "filled-long", 0, "after_ttft_tps", 91.878008),
    JUNE + "222701Z-argmax-smoke/summary.json": (1, "filled-long", 0, "wall_tps", 82.355295),
    JUNE + "222838Z-argmax-full/summary.json": (1, "filled-long", 0, "after_ttft_tps", 92.767065),
    JUNE + "222838Z-argmax-full/p512o512.json": (1, "filled-long", 0, "first_request_tps", 92.3973),
    JULY + "r1/summary.json": (1, "realistic", 0, "first_100_tps", 115.515),
    JULY + "r2/summary.json": (1, "realistic", 0, "first_100_tps", 119.019),
    JULY + "r3/summary.json": (1, "realistic", 0, "first_100_tps", 114.520),
    JULY + "r4/summary.json": (1, "realistic", 0, "after_ttft_tps", 110.673),
}
FAILED = BENCH + "b70-sycl-failed.log"


@pytest.fixture
def results(shared_data):
    return shared_data / "results"


@pytest.mark.parametrize("name", EXPECTED)
def test_a_real_file_gives_its_expected_value(results, name):
    count, test, depth, metric, value = EXPECTED[name]
    measurements = read_file(results / name).measurements
    assert len(measurements) == count
    asked = [m for m in measurements if (m.test, m.depth) == (test, depth)]
    assert pytest.approx(value, abs=5e-4) in [
        figure.value for m in asked for figure in m.figures if figure.metric == metric
    ]


def test_every_real_file_is_imported_once(results):
    files = [path for path in results.glob("*/**/*") if path.is_file()]
    assert {str(path.relative_to(results)) for path in files} == {*EXPECTED, FAILED}
    with pytest.raises(InputError, match=r"failed\.log:2: no measurement"):
        read_file(results / FAILED)
    total = sum(count for count, *_ in EXPECTED.values())
    for counts in ({"imported": total, "skipped": 0}, {"imported": 0, "skipped": total}):
        assert json.loads(paddock("import", *files, "--skip-bad", "--json").stdout) == counts


def test_real_dips_are_flagged_and_healthy_or_wide_samples_are_not(results):
    def flagged(name):
        measurements = read_file(results / name).measurements
        return [at for at, each in enumerate(measurements, 1) if has_dip(each)]

    assert flagged(BENCH + "mi50-dip.txt") == [10, 12]
    assert flagged(BENCH + "8060s-rocm-b8067.json") == [3, 5, 9, 11]
    assert {11, 29, 31} < set(flagged(BENCH + "8060s-rocm-vulkan-dips.jsonl"))
    for name in (
        BENCH + "mi50-healthy.jsonl",
        BENCHY + "l40s-plain.json",
        BENCHY + "l40s-mtp4.json",
    ):
        assert flagged(name) == []


def test_the_cards_used_are_told_from_those_in_sight(results):
    measurements = read_file(results / BENCH / "mi50-healthy.jsonl").measurements
    assert {(m.device, m.cards) for m in measurements} == {
        ("AMD Instinct MI60 / MI50", cards) for cards in (1, 2, 4)
    }
