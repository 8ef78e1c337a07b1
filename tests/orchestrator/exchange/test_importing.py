"""`paddock import` and `paddock imports`."""

import json
import subprocess

import pytest

from agents.system.errors import InputError
from orchestrator.api.calls import make_store
from tests.orchestrator.exchange.result_files import (
    LAB_REQUESTS,
    LAB_SUMMARY,
    as_csv,
    import_text,
    jsonl,
    listed,
    paddock,
    record,
    row,
    table,
)
from tests.support.tiny_models import write_tiny_model

PREFILL = row("pp512", "1093.93 ± 4.84")


def test_the_same_results_in_another_form_add_nothing(tmp_path, any_database):
    records = record(), record(n_batch=512)
    assert import_text(tmp_path, as_csv(*records), "a.csv") == (2, 0)
    assert import_text(tmp_path, json.dumps(records, indent=2), "b.json", "utf-16") == (0, 2)
    assert import_text(tmp_path, jsonl(*records, *records, record((9.0,)))) == (1, 4)
    assert import_text(tmp_path, table(PREFILL, row())) == (2, 0)
    assert import_text(tmp_path, "log\n" + table(row(), PREFILL), "c.md", "cp1252") == (0, 2)
    assert len(listed()) == 5
    # The CSV had no samples, and the JSON of the same run brought them.
    assert listed("a.csv")[0]["samples"] == [50.0, 50.5, 49.5]


def test_equal_rows_of_separate_runs_are_all_kept(tmp_path):
    monday, tuesday = table(PREFILL, row()), table(row("pp512", "1090.00 ± 2.00"), row())
    assert import_text(tmp_path, monday) == (2, 0)
    assert import_text(tmp_path, tuesday) == (2, 0)
    assert import_text(tmp_path, monday + tuesday) == (0, 4)
    assert import_text(tmp_path, table(row("tg32"), row("tg32"))) == (2, 0)
    assert import_text(tmp_path, table(row("tg32"), row("tg32"))) == (0, 2)
    assert import_text(tmp_path, jsonl(record(), record(test_time="2026-02-01T00:00:00Z"))) == (
        2,
        0,
    )


def test_a_log_that_grew_adds_only_its_new_rows(tmp_path):
    assert import_text(tmp_path, table(PREFILL)) == (1, 0)
    assert import_text(tmp_path, table(PREFILL, row())) == (1, 1)
    assert import_text(tmp_path, table(PREFILL, row())) == (0, 2)
    assert import_text(tmp_path, table(row())) == (0, 1)


@pytest.mark.parametrize("order", [1, -1])
def test_a_labs_summary_and_its_requests_are_one_run(tmp_path, order):
    for counts in ((1, 0), (0, 1)):
        for document in (LAB_SUMMARY, LAB_REQUESTS)[::order]:
            assert import_text(tmp_path, json.dumps(document)) == counts
    mean, first = listed()
    assert mean["id"] == first["id"] and mean["label"] == "made-up-run"
    assert (mean["samples"], first["metric"], first["value"]) == (
        [90, 91, 92],
        "first_request_tps",
        90,
    )


def test_one_bad_file_stops_all_unless_asked(tmp_path):
    make_store()
    good, bad = tmp_path / "good.md", tmp_path / "bad.jsonl"
    good.write_text(table(row()))
    bad.write_text(jsonl(record(), record(avg_ts="fast")))
    with pytest.raises(InputError, match=r"(?s)bad.jsonl:2: .*Nothing was imported"):
        paddock("import", good, bad)
    assert listed() == []
    assert "bad.jsonl:2" in paddock("import", good, bad, "--skip-bad").stderr
    assert [figure["file"] for figure in listed()] == ["good.md"]


def test_imported_figures_are_marked_flagged_and_hold_no_record(tmp_path):
    import_text(tmp_path, jsonl(record((66.3, 66.7, 66.7, 41.5)), record(n_batch=512)))
    [dip] = listed("--dips")
    assert dip["imported"] is True and dip["dip_samples"] == [41.5]
    text = paddock("imports", "card b").stdout
    assert "hold no record" in text and "n_batch=2048 DIP" in text and "fell to 41.50" in text
    assert json.loads(paddock("leaderboard", "--json").stdout) == []


def test_real_llama_bench_output_in_each_format(tmp_path, llama_bin):
    write_tiny_model(tmp_path / "tiny.gguf")

    def bench(*formats, **streams):
        command = [llama_bin / "llama-bench", "-m", tmp_path / "tiny.gguf", *formats]
        options = ["-p", "8", "-n", "4", "-d", "0,16", "-r", "3", "-t", "1", "--progress"]
        return subprocess.run([*command, *options], check=True, text=True, **streams)

    done = bench("-o", "json", "-oe", "csv", capture_output=True)
    assert import_text(tmp_path, done.stderr) == (4, 0)
    assert import_text(tmp_path, done.stdout) == (0, 4)
    assert [(f["value"], f["depth"], f["samples"]) for f in listed()] == [
        (r["avg_ts"], r["n_depth"], r["samples_ts"]) for r in json.loads(done.stdout)
    ]
    mixed = bench("-oe", "jsonl", stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout
    assert import_text(tmp_path, mixed) == (4, 0)
    pasted = bench("-v", stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace").stdout
    assert import_text(tmp_path, pasted, "pasted.md") == (4, 0)
    for figure in listed("pasted.md"):
        assert f"{figure['value']:.2f} ± {figure['deviation']:.2f} |" in pasted
