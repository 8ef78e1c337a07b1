"""Specs that reproduce a record, and specs that prove an imported figure."""

import json

import pytest

from agents.protocol.builds import (
    ArchiveSource,
    BuildRequest,
    CherryPick,
    GitSource,
    Patch,
    PypiSource,
)
from agents.system.errors import InputError
from orchestrator import api
from orchestrator.api.submission import read_spec
from orchestrator.exchange.readers.files import read_file
from orchestrator.exchange.writers.proof_spec import proof_spec
from orchestrator.exchange.writers.record_spec import record_spec
from orchestrator.spec.document import Document
from orchestrator.spec.load import expand
from tests.orchestrator.exchange.result_files import (
    LAB_SUMMARY,
    benchy,
    import_text,
    jsonl,
    listed,
    paddock,
    record,
    row,
    table,
)

WORKLOADS = {
    "suite": "suite: mixed, tokens: 8, limit: 2, temperature: 0.7, request: {stop: ['on', '5']}",
    "prompts": 'prompts: ["a: b\\n # c ", "null", "é\\u2028"], tokens: 8, metric: ttft_ms',
    "depth": "prompt_tokens: 200, depths: [256], tokens: 8, per_round: 1",
    "file": "prompts: own.jsonl, tokens: 8, per_round: 2, concurrency: 2",
    "bench": "llama_bench: {pp: 16, repetitions: 2}, depths: [32]",
}


def test_an_exported_spec_gives_the_same_fingerprint_and_lane(lab):
    (lab.folder / "own.jsonl").write_text(jsonl(*({"prompt": f" say {n}\n"} for n in range(4))))
    workloads = ", ".join(
        f"{name}: {{{keys}, configs: ['{'drafted: #1' if name == 'suite' else 'plain'}']}}"
        for name, keys in WORKLOADS.items()
    )
    lab.run(f"""
        configs:
          plain: {{flags: -t 2 -ctk q8_0, env: {{ODD: '0.10', EMPTY: ''}}}}
          'drafted: #1':
            draft: drafter
            flags: {{spec-type: [draft-simple]}}
            sweep: {{spec-draft-n-max: [3]}}
        workloads: {{{workloads}}}
        rounds: 2
    """)
    records = lab.records()
    assert len(records) == len(WORKLOADS)
    for each in records:
        paddock("export", "spec", each.record_id, "-o", lab.folder / "out" / f"{each.lane}.yaml")
    with pytest.raises(InputError, match="needs files beside it"):
        paddock("export", "spec", *(r.record_id for r in records if r.workload == "file"))
    for each in records:
        text = (lab.folder / "out" / f"{each.lane}.yaml").read_text()
        again = lab.drive(lab.submit(text + "rounds: 1", name="out/again"))
        [measured] = api.raw_samples(again.id)
        assert (measured.place.fingerprint, measured.place.lane) == (each.fingerprint, each.lane)


def test_every_kind_of_source_is_pinned_and_patches_lie_beside_the_spec(lab):
    lab.run("rounds: 2")
    facts = api.record_facts("mixed")
    pick = CherryPick(url="https://example.org/fork", commit="2" * 40)
    sources = {
        "git": GitSource(url="https://example.org/x", commit="1e" * 20, cherry_picks=(pick,)),
        "archive": ArchiveSource(location="/src/x.tar", sha256="3" * 64),
        "pypi": PypiSource(project="llama-cpp-python", version="0.3.38", sha256="4" * 64),
    }
    patches = (Patch(name="../fix.diff", text="diff --git a b\r\n"),)
    builds = {}
    for kind, source in sources.items():
        build = BuildRequest(source=source, patches=patches, cmake={"GGML_X": "OFF"}, backend="hip")
        recipe = facts.record.recipe.model_copy(update={"build": build})
        changed = facts.record.model_copy(update={"recipe": recipe})
        output = record_spec(facts.model_copy(update={"record": changed}))
        builds[kind] = read = expand(Document.parse(lab.folder, output.text)).spec.builds["main"]
        assert (read.cmake, read.backend) == ({"GGML_X": "OFF"}, "hip")
        assert output.beside == {read.patches[0]: patches[0].text} and "../" not in read.patches[0]
    assert (builds["git"].ref, builds["git"].cherry_pick[0].ref) == ("1e" * 20, "2" * 40)
    assert (builds["archive"].archive, builds["archive"].sha256) == ("/src/x.tar", "3" * 64)
    assert builds["pypi"].pypi_release() == ("llama-cpp-python", "0.3.38")


def planned_proof(folder, text, *options):
    import_text(folder, text)
    paddock("export", "spec", listed()[0]["id"][:6], "-o", folder / "proof.yaml", *options)
    paddock("plan", folder / "proof.yaml")
    plan = read_spec(folder / "proof.yaml").plan
    return plan, plan.configs[0].settle(None)


def test_a_llama_bench_figure_is_proved_with_its_settings(tmp_path):
    text = jsonl(record(n_depth=4096, devices="auto", tensor_split="3.00/1.00", fork_level=2))
    plan, config = planned_proof(tmp_path, text)
    [point] = plan.points
    assert point.llama_bench and (point.tokens, point.depth, config.cards) == (128, 4096, 2)
    assert config.flags == {
        "batch-size": "2048",
        "cache-type-k": "q8_0",
        "n-gpu-layers": "99",
        "flash-attn": True,
        "tensor-split": "3,1",
    }
    written = (tmp_path / "proof.yaml").read_text()
    assert "ref: abc1234" in written and "for want of a flag: fork_level=2" in written


def test_a_benchy_figure_is_proved_at_its_concurrency(tmp_path):
    [point] = planned_proof(tmp_path, benchy(depth=0))[0].points
    assert (point.prompt_tokens, point.tokens, point.concurrency) == (256, 32, 2)
    assert point.metric == "decode_tps"


def test_a_labs_figure_is_proved_with_its_drafter_and_variables(tmp_path):
    plan, config = planned_proof(tmp_path, json.dumps(LAB_SUMMARY))
    assert plan.models[config.draft].path == "/models/mtp.gguf"
    assert config.env == {"GGML_SYCL_ENABLE_VMM": "0"}
    assert config.flags == {
        "ubatch-size": "512",
        "flash-attn": "off",
        "spec-type": "draft-mtp",
        "spec-draft-n-max": "7",
    }


def test_a_proof_that_is_run_sets_a_record_of_its_own(real_lab):
    pasted = table(row("tg4", "99999.00 ± 1.00")).replace("CUDA", "CPU").replace("ngl", "threads")
    options = ("--model", real_lab.folder / "target.gguf", "--bin", real_lab.bin)
    planned_proof(real_lab.folder, pasted.replace("| 99 |", "| 1 |"), *options)
    real_lab.run((real_lab.folder / "proof.yaml").read_text() + "rounds: 2")
    [proved] = real_lab.records()
    assert proved.lane_fields.prompts == "llama-bench" and proved.value != 99999


def test_every_real_file_gives_a_spec_that_plans(shared_data, tmp_path):
    files = [
        path for path in (shared_data / "results").glob("*/**/*.*") if "failed" not in path.name
    ]
    assert len(files) == 30
    for path in files:
        measurement = read_file(path).measurements[-1]
        (tmp_path / "proof.yaml").write_text(proof_spec("i0", measurement, None, None).text)
        paddock("plan", tmp_path / "proof.yaml")
