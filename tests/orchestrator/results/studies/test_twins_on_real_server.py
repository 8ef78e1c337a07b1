"""The shipped twins on real llama-server, with the tiny models and as few rounds as will do."""

import pytest
from ruamel.yaml import YAML

from agents.system.folders import shipped_folder
from agents.system.progress import Progress
from orchestrator.api.submission import read_spec
from orchestrator.spec.pin import pin_builds
from orchestrator.store import experiments
from orchestrator.store.database import Store
from tests.orchestrator.results.studies.replay import said, tables, titles
from tests.support.tiny_models import write_tiny_model

CLASSES = {"chat", "code", "creative", "factual", "math", "reasoning"}


@pytest.fixture
def run_twin(real_lab, on_terminal):
    def run(name, **changes):
        yaml = YAML(typ="safe")
        spec = yaml.load(shipped_folder("experiments") / f"{name}-small.yaml") | changes
        for build in spec.get("builds", ()):
            spec["builds"][build] = {"bin": str(real_lab.bin)}
        for model in spec.get("models", ()):
            # Named as the real ones are, since a follow-up finds its record by that.
            path = real_lab.folder / f"SmolLM2-synthetic-{model}.gguf"
            if not path.exists():
                write_tiny_model(path, noise=0.1 * (model == "drafter"))
            spec["models"][model] = {"path": str(path)}
        yaml.sort_base_mapping_type_on_output = False
        path = real_lab.folder / f"{name}.yaml"
        yaml.dump(spec, path)
        loaded = read_spec(path)
        plan = pin_builds(loaded, (), Progress())
        with Store.open().write() as tx:
            experiment_id = experiments.add(tx, plan, str(path), loaded.document.text).id
        report = real_lab.drive(experiment_id)
        assert report.state == "done" and report.conclusion
        assert [result.reason for result in report.results if result.verdict == "invalid"] == []
        # A command stays on one line, to be copied.
        commands = {advice.command for advice in report.advice}
        lines = [line for line in on_terminal(report).splitlines() if line.strip() not in commands]
        assert max(map(len, lines)) <= 80
        return report

    return run


def kinds(report):
    return {title.partition(" · ")[0] for title in titles(report)}


def test_the_draft_length_twin_gives_each_class_and_the_greedy_check(run_twin):
    report = run_twin("1-draft-length", rounds=1)
    assert kinds(report) >= {"mixed", "Best draft length", "Greedy output against plain decoding"}
    speculation = tables(report, "Speculation")
    assert len(speculation) == 1 + len(CLASSES) and {len(table) for table in speculation} == {4}
    for row in (row for row in report.studies.speculation if row.speculates):
        n_max = int(row.config.rpartition("=")[2])
        assert 0 <= row.accepted_per_step <= row.drafted_per_step <= n_max
        assert row.over_plain and row.memory_bytes
    assert len(report.studies.determinism) == 3
    for check in report.studies.determinism:
        assert {prompt.prompt for prompt in check.prompts} == CLASSES
        assert {prompt.finding for prompt in check.prompts} <= {"identical", "near-tie"}


def test_the_datasets_twin_gives_accuracy_beside_speed(run_twin):
    report = run_twin("2-datasets", rounds=1)
    assert kinds(report) >= {"Datasets", "Best draft length", "Speculation"}
    [sets] = tables(report, "Datasets · draft/spec-draft-n-max=2")
    # Random weights solve nothing, with a drafter or without.
    assert {name: row[4] for name, row in sets.items()} == {
        "math": "0.00 → 0.00",
        "functions": "0.00 → 0.00",
        "chat": "–",
    }
    drafting = [row for row in report.studies.datasets if row.config.startswith("draft")]
    assert all(row.speedup and row.baseline.startswith("plain") for row in drafting)
    assert {control.control for row in drafting for control in row.controls} == {"plain"}
    # Not the slower plain config, though it may well beat the drafter here.
    assert "draft/spec-draft-n-max=2 runs at" in report.conclusion
    assert not any(row.unscored for row in report.studies.datasets)


def test_the_depth_twin_gives_llama_bench_both_curves_and_the_models(run_twin, on_terminal):
    report = run_twin("3-depth")
    # A long name is broken between its parts.
    assert "\n/model=drafter\n" in on_terminal(report)
    [bench] = tables(report, "llama-bench")
    assert len(bench) == 2 and all(len(row) == 2 and "–" not in row for row in bench.values())
    curves = [curve for curve in report.studies.curves if not curve.llama_bench]
    assert {curve.metric for curve in curves} == {"decode_tps", "prefill_tps"}
    assert len(curves) == 2 * 2 and all(len(c.points) == 3 and c.decay for c in curves)
    assert "decay" in tables(report, "Depth")[0] and "decode changes by" in report.conclusion
    assert "unproven in one round" in said(report, "llama-bench")
    assert kinds(report) >= {"Speculation", "Best draft length"}
    assert "weights" in tables(report, "What differs between the models")[0]


def test_the_pull_request_twin_finds_that_equal_builds_accept_the_same(run_twin):
    report = run_twin("4-pull-request")
    [cells] = tables(report, "after against before")
    assert list(cells) == ["temperature 0", "temperature 1", "pooled"]
    for cell in report.studies.comparison.cells:
        assert cell.accepted_length.gain.value == 0 and not cell.accepted_length.beyond_noise
        assert cell.speed.gain.low < cell.speed.gain.high
    assert "all cases" in tables(report, "Pooled")[0]


def test_the_ladder_twins_set_a_record_and_start_from_it(run_twin, real_lab):
    # On so small a model, a confirmation would be dozens of rounds of noise. One config needs none.
    first = run_twin("5-record-ladder", configs={"first": {}})
    assert {(r.prompt_tokens, r.output_tokens) for r in first.studies.ladder} == {(64, 16)}
    assert all(
        r.first_request_tps and r.after_ttft_tps and r.wall_tps for r in first.studies.ladder
    )
    [record] = real_lab.records()

    report = run_twin("5-record-ladder-next", promotion="off", rounds=1)
    assert [row[0].partition("/")[2] for row in tables(report, "Ladder")[0].values()] == ["8", "8"]
    follow_up = said(report, "Ladder")
    assert f"unchanged is the record {record.record_id}, unchanged." in follow_up
    assert f"no-drafter is the record {record.record_id} with" in follow_up
