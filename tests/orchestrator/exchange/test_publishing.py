"""What is exported for others: LocalMaxxing payloads and raw samples. Speeds are synthetic."""

import csv
import io
import json

import pytest

from agents.protocol.attempt import Sample
from agents.system.errors import InputError
from tests.orchestrator.exchange.result_files import jsonl, paddock
from tests.support.synthetic_cards import SyntheticCard

SECRET = "s3cret-of-the-lab"


def test_a_payload_holds_what_was_measured_and_nothing_private(lab, monkeypatch):
    monkeypatch.setenv("HOME", str(lab.folder))
    lab.readers = [SyntheticCard("gfx906")]
    lab.run(f"""
        configs:
          drafted: {{draft: drafter, env: {{HUB_TOKEN: {SECRET}, STAND_IN_TPS: 500}}}}
        rounds: 2
    """)
    [record] = lab.records()
    with pytest.raises(InputError, match="--hf-id"):
        paddock("export", "localmaxxing", "mixed")
    text = paddock("export", "localmaxxing", "mixed", "--hf-id", "made/up").stdout
    payload = json.loads(text)
    assert payload["hardware"] == {
        "hwClass": "DISCRETE_GPU",
        "gpuName": "Synthetic MI50",
        "gpuCount": 1,
        "vramGb": 32,
    }
    assert (payload["engineName"], payload["backend"]) == ("llama.cpp", "rocm")
    assert (payload["tokSOut"], payload["outputTokens"]) == (pytest.approx(500, rel=0.01), 8)
    assert 0 < payload["engineFlags"]["specAcceptanceRate"] <= 1
    assert "null" not in text and not payload.keys() & {"promptSha256", "modelRevision"}
    public = [paddock("export", kind, "mixed", "--public").stdout for kind in ("command", "spec")]
    for each in (text, *public):
        assert "HUB_TOKEN" in each and SECRET not in each and str(lab.folder) not in each
    own = paddock("export", "command", "mixed")
    assert "HUB_TOKEN=REDACTED " in own.stdout and "Put your own in" in own.stderr

    paddock("retract", record.record_id, "--reason", "a test")
    assert "is retracted" in paddock("export", "command", record.record_id).stderr
    with pytest.raises(InputError, match="retracted"):
        paddock("export", "localmaxxing", record.record_id, "--hf-id", "made/up")


def test_samples_say_which_count_and_keep_formulas_as_text(lab):
    (lab.folder / "dips").write_text("1\n1\n0.5\n")
    (lab.folder / "own.jsonl").write_text(jsonl({"prompt": "hello", "class": "@sum(a1)"}))
    report = lab.run(f"""
        configs: {{'=1+1': {{env: {{STAND_IN_DIPS: {lab.folder / "dips"}}}}}}}
        workloads: {{own: {{prompts: own.jsonl, tokens: 8}}}}
        rounds: 4
    """)
    printed = paddock("export", "samples", report.id, "-o", "-")
    assert printed.stdout.startswith("experiment,") and "Wrote" not in printed.stderr
    paddock("export", "samples", report.id, "-o", lab.folder / "samples.jsonl")
    lines = [json.loads(line) for line in (lab.folder / "samples.jsonl").read_text().splitlines()]
    [dropped] = [line for line in lines if not line["counts"]]
    assert len(lines) == 5 and dropped["why_not"].startswith("superseded")
    assert dropped["decode_ms"] == pytest.approx(2 * lines[0]["decode_ms"], rel=0.05)
    assert lines[0]["config"] == "=1+1" and lines[0].keys() >= Sample.model_fields.keys()

    rows = list(csv.DictReader(io.StringIO(paddock("export", "samples").stdout)))
    assert (rows[0]["config"], rows[0]["prompt_class"]) == ("'=1+1", "'@sum(a1)")
    assert [list(row) for row in rows] == [list(line) for line in lines]
    assert [float(row["decode_ms"]) for row in rows] == [line["decode_ms"] for line in lines]

    with pytest.raises(InputError, match="--force"):
        paddock("export", "samples", "--format", "csv", "-o", lab.folder / "samples.jsonl")
