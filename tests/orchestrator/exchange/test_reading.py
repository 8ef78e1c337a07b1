"""What is read from a file, and what is refused. The files are synthetic."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.system.errors import InputError
from orchestrator.exchange.dips import has_dip
from orchestrator.exchange.readers.files import read_file, read_text
from tests.orchestrator.exchange.result_files import (
    HEADER,
    LAB_REQUESTS,
    LAB_SUMMARY,
    as_csv,
    benchy,
    jsonl,
    record,
    row,
    table,
)
from tests.support.capped import capped_python

TWO = (record(), record((700.0, 701.0), n_prompt=512, n_gen=0))
BENCHY_CSV = (
    "model,test_name,t_s_mean,t_s_std,t_s_req_mean,t_s_req_std,e2e_ttft_mean,e2e_ttft_std\n"
    "made-up,pp256 @ d4096 (c2),901.0,1.0,460.0,2.0,301.0,1.0\n"
    "made-up,tg32 @ d4096 (c2),81.0,1.0,42.0,1.0,,\n"
)
BENCHY_TABLE = (
    "| model | test | t/s | peak t/s | ttfr (ms) |\n|:--|--:|--:|--:|--:|\n"
    "| made-up | ctx_pp @ d4096 | 901.00 ± 1.00 |  | 301.00 ± 1.00 |\n"
    "| made-up | tg32 @ d4096 | 81.00 ± 1.00 | 83.00 ± 1.00 |  |\n"
)
FILES = [
    jsonl(*TWO),
    json.dumps(TWO, indent=2),
    as_csv(*TWO),
    table(row("pp512", "1093.93 ± 4.84"), row()),
    benchy(),
    BENCHY_CSV,
    BENCHY_TABLE,
    json.dumps(LAB_SUMMARY, indent=1),
    json.dumps(LAB_REQUESTS),
]


def read(text):
    return read_text(Path("results"), text).measurements


def figures(text):
    return [{figure.metric: figure.value for figure in each.figures} for each in read(text)]


@pytest.mark.parametrize("text", FILES[:3])
def test_llama_bench_reads_the_same_as_json_jsonl_and_csv(text):
    decode, prefill = read(text)
    assert (decode.test, decode.model, decode.commit) == ("tg128", "made-up-Q4_0", "abc1234")
    assert (decode.device, decode.cards, decode.settings["flash_attn"]) == ("Card B", 1, "1")
    assert figures(text) == [{"decode_tps": 50.0}, {"prefill_tps": 700.5}]
    assert prefill.measured_at.isoformat() == "2026-01-31T12:00:00+00:00"


def test_a_combined_rate_is_neither_prefill_nor_decode():
    assert figures(table(row("pp512+tg128"))) == [{"combined_tps": 37.69}]


def test_benchy_keeps_totals_apart_from_rates_per_request():
    [entry] = read(benchy())
    assert (entry.depth, entry.concurrency) == (4096, 2)
    assert figures(benchy()) == [
        {"decode_tps": 81, "prefill_tps": 901, "request_decode_tps": 42, "ttft_ms": 301}
    ]
    assert figures(BENCHY_CSV)[1] == {"decode_tps": 81, "request_decode_tps": 42}
    assert [each.test for each in read(BENCHY_TABLE)] == ["ctx_pp", "tg32"]


def test_a_lab_summary_gives_milliseconds_and_tells_of_a_failed_canary():
    [run] = read(json.dumps(LAB_SUMMARY))
    assert figures(json.dumps(LAB_SUMMARY)) == [{"after_ttft_tps": 91, "ttft_ms": 500}]
    assert run.caveats == ("The lab's canary failed.",)
    assert "ggml_sycl_disable_dnn" not in run.settings


@pytest.mark.parametrize(
    "cell",
    [
        "1093.93 ± 4.84",
        "**1093.93 ± 4.84**",
        "1,093.93 +/- 4.84",
        "1093,93 Â± 4,84",
        "1093.93±4.84",
    ],
)
def test_a_figure_is_read_however_it_was_pasted(cell):
    [figure] = read(table(row("pp512", cell)))[0].figures
    assert (figure.value, figure.deviation) == (1093.93, 4.84)


def test_log_lines_may_lie_between_results():
    noise = 'load: a | b, {"name": <function>} [1]\n'
    assert len(read(noise + HEADER + noise + row("pp512") + noise + row())) == 2
    first, second = (json.dumps(each, indent=2) for each in TWO)
    assert len(read(f"[\n{noise}{first}{noise},\n{second}\n]\n")) == 2
    assert len(read(as_csv(*TWO).replace("\n", "\nllama-bench: benchmark 1/2, starting\n"))) == 2


def test_each_table_has_its_own_build_and_a_pattern_may_hold_pipes():
    crashed = HEADER.replace(" fa ", " ot ") + row(fa="(up|down)=CPU")
    first, second = read(crashed + table(row()))
    assert (first.commit, second.commit) == (None, "abc1234")
    assert first.settings["tensor_buft_overrides"] == "(up|down)=CPU"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + row() + row()[:-10], ":4: this row does not fill"),
        (HEADER + row() + "\n" + row()[:30], ":5: this row does not fill"),
        (table(row(), row(figure="nan ± nan")), ':4: t/s is "nan ± nan"'),
        (table(row(figure="1,093 ± 4")), ":3: .*thousands or decimals"),
        (table(row(figure="-5.00 ± 0.10")), ":3: t/s"),
        (table(row("fast")), ':3: test is "fast"'),
        ("log\n" + row(), ":2: this row has no header"),
        ("log\n" + HEADER, ":2: no measurement"),
        (jsonl(*TWO)[:-40], ":2: broken JSON"),
        (jsonl(TWO[0])[:-2] + "\n" + jsonl(TWO[1]), ":1: broken JSON"),
        (jsonl(TWO[0]) + '{"build_co', ":2: broken JSON"),
        (jsonl(TWO[0]) + jsonl(TWO[1])[60:], ":2: avg_ts lies outside"),
        ("[\n" + jsonl(TWO[0]), ":2: the JSON array is never closed"),
        (jsonl(TWO[0], record(avg_ts=None)), ":2: avg_ts is missing"),
        (jsonl(record(avg_ts=50_000_000)), ":1: .*near the 50.00 that avg_ns gives"),
        (jsonl(record(samples_ts=[50, "x"])), ':1: samples_ts is "x"'),
        (as_csv(*TWO)[:-3], ":3: broken CSV"),
        (as_csv(*TWO) + '"abc1234","5000"', ":4: this row has 2 fields"),
        (as_csv(TWO[0], record(test_time="", build_commit="Total")), ":3: .*If it is a total"),
        (benchy().replace('"mean": 81.0', '"mean": null'), ":9: tg_throughput.mean is missing"),
        ("", "no measurement"),
        ('{"benchmarks": []}', "no measurement"),
    ],
)
def test_a_bad_file_names_its_line(text, message):
    with pytest.raises(InputError, match=f"^results.*{message}"):
        read(text)


@pytest.mark.parametrize("start", [b"\0" * 64, b"a\0log\n", b"half a token: \xe2\x96\n"])
def test_stray_bytes_in_a_log_change_nothing_that_follows(tmp_path, start):
    text = "\n" + table(row()).replace("llama 7B", "llamá 7B")
    (tmp_path / "log").write_bytes(start + text.encode())
    [measurement] = read_file(tmp_path / "log").measurements
    assert "llamá" in measurement.model


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "cp437"])
def test_a_table_is_read_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "table").write_bytes(table(row()).replace("\n", "\r\n").encode(encoding))
    assert read_file(tmp_path / "table").measurements == read(table(row()))


@pytest.mark.parametrize(
    ("samples", "dips"),
    [
        ((66.3, 66.7, 66.7, 66.7, 41.5), True),
        ((66.3, 66.7, 40.0, 66.7, 41.5), True),
        ((66.3, 66.7, 66.7, 66.7, 63.0), False),
        ((57.0, 65.0, 73.0, 81.0, 86.0), False),
        ((90.0, 66.7, 66.7, 66.7, 66.3), False),
    ],
)
def test_only_an_isolated_fall_is_a_dip(samples, dips):
    assert has_dip(read(jsonl(record(samples)))[0]) == dips


def test_a_dip_lies_under_both_neighbours_in_depth_and_a_cliff_does_not():
    rates = ["76.00", "75.80", "46.90", "75.40", "40.00", "39.00"]
    rows = [row(f"tg128 @ d{1024 * at}", rate) for at, rate in enumerate(rates)]
    other_settings = row("tg128 @ d1536", "10.00", fa=0)
    marks = [each.dip_between for each in read(table(*rows, other_settings))]
    assert marks == [None, None, (75.8, 75.4), None, None, None, None]


@given(st.sampled_from(FILES), st.data())
def test_a_file_cut_anywhere_never_gives_another_figure(text, data):
    whole = figures(text)
    try:
        part = figures(text[: data.draw(st.integers(0, len(text)))])
    except InputError:
        return
    assert part == whole[: len(part)]


@settings(max_examples=300)
@given(st.sampled_from(FILES), st.data())
def test_damage_gives_sound_figures_or_a_message(text, data):
    junk = st.text(max_size=4) | st.sampled_from([*'|{}[]",±\n-', "1e999", "null", "\\ud800"])
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(text)))
        text = text[:at] + data.draw(junk) + text[at + data.draw(st.integers(0, 8)) :]
    assert_sound(text)


@given(
    st.sampled_from([record(), json.loads(benchy()), LAB_SUMMARY, LAB_REQUESTS]),
    st.recursive(st.none() | st.booleans() | st.floats() | st.integers() | st.text(), st.lists),
    st.data(),
)
def test_any_value_in_any_field_gives_sound_figures_or_a_message(document, value, data):
    inner = document = json.loads(json.dumps(document))
    while True:
        key = data.draw(st.sampled_from(list(inner if isinstance(inner, dict) else [0])))
        if not isinstance(inner[key], dict | list) or data.draw(st.booleans()):
            break
        inner = inner[key]
    inner[key] = value
    assert_sound(json.dumps(document))


def assert_sound(text):
    try:
        measurements = read(text)
    except InputError as error:
        assert str(error).startswith("results:")
        return
    for measurement in measurements:
        assert 0 < measurement.figures[0].value < float("inf")
        assert type(measurement).model_validate_json(measurement.model_dump_json()) == measurement


def test_what_is_past_a_limit_or_made_to_be_slow_is_refused_under_a_cap(tmp_path):
    cases = {
        "lines": ("\n" * 1_000_001, "limit of 1,000,000 lines"),
        "rows": (table(*[row()] * 30_001), "limit of 30,000 measurements"),
        "deep": ('{"a":' * 200_000, "nests too deeply"),
        "openings": ('{"a" ' * 1_000_000, "broken JSON"),
        "blanks": (" " * 4_000_000, "no measurement"),
        "pipes": (HEADER + "| pp1 " * 500_000, "does not fill"),
        "digits": (table(row(figure="1" * 2_000_000)), "not a number"),
    }
    for name, (text, _) in cases.items():
        (tmp_path / name).write_text(text)
    code = """if True:
        import sys, pathlib
        from agents.system.errors import InputError
        from orchestrator.exchange.readers.files import read_file
        for name in sys.argv[1:]:
            try:
                read_file(pathlib.Path(name))
            except InputError as error:
                print(error)
    """
    done = capped_python(code, "/dev/zero", *(tmp_path / name for name in cases))
    expected = ["limit of 32 MiB", *(message for _, message in cases.values())]
    for message, line in zip(expected, done.stdout.splitlines(), strict=True):
        assert message in line
