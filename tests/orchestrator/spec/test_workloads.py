import json

import pytest

from agents.system.errors import InputError
from agents.system.progress import Progress
from orchestrator.model.plan import Plan
from orchestrator.results.past_runs import PastRuns
from orchestrator.results.preview import preview
from orchestrator.spec.load import load_spec
from orchestrator.spec.pin import pin_builds
from tests.agents.models.conftest import hub  # noqa: F401
from tests.agents.workloads.datasets.test_files import parquet

HEAD = "builds: {main: {bin: bin}}\nmodels: {target: {path: t.gguf}}\n"


@pytest.fixture
def load(tmp_path):
    (tmp_path / "own.csv").write_text("prompt,class,answer\nOne?,a,1\nTwo?,b,2\nThree?,a,3\n")

    def loaded(workload, more=""):
        lines = "".join(f"    {line}\n" for line in workload.split("; "))
        (tmp_path / "s.yaml").write_text(f"{HEAD}workloads:\n  w:\n{lines}{more}")
        return load_spec(tmp_path / "s.yaml")

    return loaded


def test_llama_bench_gives_a_point_for_each_test_and_depth(load):
    plan = load("llama_bench: on; depths: [4096, 0]").plan
    assert [(p.name, p.prompt_tokens, p.tokens, p.depth, p.metric) for p in plan.points] == [
        ("w/test=pp512/depth=0", 512, 0, 0, "prefill_tps"),
        ("w/test=pp512/depth=4096", 512, 0, 4096, "prefill_tps"),
        ("w/test=tg128/depth=0", None, 128, 0, "decode_tps"),
        ("w/test=tg128/depth=4096", None, 128, 4096, "decode_tps"),
    ]
    assert plan.origins["w/test=tg128/depth=0"].swept == {"test": "tg128", "depth": "0"}
    by_name, by_mapping = load("llama_bench: [tg32, tg64]"), load("llama_bench: {tg: [32, 64]}")
    assert [point.tokens for point in by_name.plan.points] == [32, 64]
    assert by_name.plan.points == by_mapping.plan.points


def test_depths_alone_mean_seeded_text(load):
    points = load("depths: [0, 1024]; tokens: 128").plan.points
    assert [(p.depth, p.prompt_tokens, p.tokens) for p in points] == [
        (0, 512, 128),
        (1024, 512, 128),
    ]


def test_sources_and_concurrency_can_be_swept(load):
    points = load("sweep: {prompt_tokens: [128, 588], concurrency: [1, 4]}").plan.points
    assert [(p.prompt_tokens, p.concurrency) for p in points] == [
        (128, 1),
        (128, 4),
        (588, 1),
        (588, 4),
    ]
    points = load("limit: 2; sweep: {dataset: [sample-math, own.csv], thinking: [on]}").plan.points
    assert [(p.name, len(p.problems), p.thinking) for p in points] == [
        ("w/dataset=sample-math/thinking=on", 2, True),
        ("w/dataset=own.csv/thinking=on", 2, True),
    ]


def test_a_dataset_is_scored_and_stops_naturally_and_a_prompt_file_neither(load):
    [dataset], [prompts] = (
        load("dataset: own.csv").plan.points,
        load("prompts: own.csv").plan.points,
    )
    assert [(p.prompt, p.prompt_class, p.answer) for p in dataset.problems][1] == ("Two?", "b", "2")
    assert (dataset.ignore_eos, dataset.score_tokens) == (False, 2048)
    assert prompts.ignore_eos and not any(problem.scorer for problem in prompts.problems)
    assert load("prompts: own.csv; score: on").plan.points[0].problems == dataset.problems


def test_code_gets_a_scorer_only_on_opt_in(load):
    loaded = load("dataset: sample-code")
    assert not any(p.scorer or p.tests for p in loaded.plan.points[0].problems)
    assert "run_code: on" in loaded.notes[0]
    allowed = load("dataset: sample-code; run_code: on").plan.points[0]
    assert {problem.scorer for problem in allowed.problems} == {"code"}


@pytest.mark.parametrize(
    ("workload", "message"),
    [
        ("suite: mixed; dataset: gsm8k", ":4: workloads.w: has suite and dataset"),
        ("prompts: [a]; sweep: {prompt_tokens: [9]}", "has prompts and prompt_tokens"),
        ("tokens: 9", ":4: workloads.w: needs exactly one of"),
        ("llama_bench: on; temperature: 1", ":6: workloads.w.temperature: does not apply"),
        ("llama_bench: on; sweep: {tokens: [8]}", ":6: workloads.w.sweep.tokens: does not apply"),
        ("llama_bench: off", ":5: workloads.w.llama_bench: must be on"),
        ("llama_bench: {pp: [0]}", "workloads.w.llama_bench.pp[0]: must be greater"),
        ("depths: [0, 4k]", ":5: workloads.w.depths[1]: must be a whole number"),
        ("depths: [8, 8]", "holds a depth twice"),
        ("depths: [8]; concurrency: 2", ":6: workloads.w.concurrency: can't be combined"),
        ("prompts: own.csv; concurrency: 4", "need as many distinct prompts, not 3"),
        ("suite: mixed; score: on", ":6: workloads.w.score: needs problems with answers"),
        ("suite: mixed; per_round: 2", "Use limit"),
        ("dataset: sample-chat; score: on", ":6: workloads.w.score: these prompts have no answers"),
        ("dataset: sample-code; score: on", "Allow that with `run_code: on`"),
        ("dataset: sample-math; run_code: on", "no tests to run"),
        (
            "dataset: sample-code; run_code: on; score: off",
            ":6: workloads.w.run_code: has no effect",
        ),
        ("dataset: gms8k", 'Did you mean "gsm8k"?'),
        ("dataset: lost.jsonl", ":5: workloads.w.dataset: there is no file"),
        ("dataset: {hf: a/b}", "hf and file"),
        ("dataset: {hf: a/b, file: ../../x}", "as the hub lists them"),
        ("dataset: {path: own.csv, revision: main}", "is for the hub"),
        ("dataset: {path: own.csv, colum: x}", 'Did you mean "column"?'),
        ("dataset: {name: gsm8k, path: own.csv}", 'own.csv:2: has no "question"'),
        ("prompts: Tell me a story " + "and more " * 60, "Prompts themselves go in a list"),
        ("prompts: []", "must be a list of texts"),
        ("dataset: own.csv; sweep: {limit: [3, 4]}", "they would share a lane"),
    ],
)
def test_a_contradiction_is_refused_at_its_line(load, workload, message):
    with pytest.raises(InputError) as error:
        load(workload)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("{draft: target}", "fast: llama-bench can't speculate"),
        ("{for: {cuda: {flags: --spec-type ngram-mod}}}", "fast on cuda: llama-bench can't spec"),
        ("{flags: {spec-draft-n-max: 2}}", 'can\'t take "spec-draft-n-max"'),
    ],
)
def test_a_config_that_llama_bench_cannot_run_is_caught_in_the_plan(load, config, message):
    configs = f"configs: {{plain: {{flags: -t 2}}, fast: {config}}}\n"
    with pytest.raises(InputError, match=message):
        load("llama_bench: on", configs)
    plan = load("llama_bench: [tg8]; configs: plain", f"  m: {{suite: mixed}}\n{configs}").plan
    assert [config.points for config in plan.configs] == [("w/test=tg8", "m"), ("m",)]


def test_tests_that_are_not_python_are_refused_and_not_counted_as_wrong_answers(load, tmp_path):
    (tmp_path / "c.jsonl").write_text(json.dumps({"text": "?", "test_list": ["assert\xa0f()"]}))
    with pytest.raises(InputError, match="problem 1: its own code is not valid Python"):
        load("dataset: c.jsonl; run_code: on")


def test_a_hub_dataset_is_unresolved_until_it_is_submitted(load, hub, monkeypatch):  # noqa: F811
    """On a stand-in hub, with synthetic rows: no dataset has been fetched from a real one."""
    for method in ("do_GET", "do_HEAD"):
        monkeypatch.setattr(f"tests.agents.models.stand_in_hub._Handler.{method}", _serve_gsm8k)
    rows = [{"question": f"{n} + 1?", "answer": f"#### {n + 1}"} for n in range(5)]
    hub.files["main/test-00000-of-00001.parquet"] = parquet(rows)
    loaded = load("dataset: GSM8K; limit: 3; sweep: {thinking: [on, off]}")
    [part] = preview(loaded, [], PastRuns(None)).datasets
    assert (part.name, part.download, bool(part.unresolved)) == ("gsm8k", True, True)
    assert not hub.requests

    stored = pin_builds(loaded, (), Progress()).model_dump_json()
    for point in Plan.model_validate(json.loads(stored)).points:
        assert [problem.answer for problem in point.problems] == ["1", "2", "3"]
    hub.requests.clear()
    assert len(load("dataset: openai/gsm8k").plan.points[0].problems) == 5
    assert not hub.requests
    with pytest.raises(InputError, match=r"s.yaml:5: workloads.w.dataset: .* has no file"):
        pin_builds(load("dataset: {name: gsm8k, file: lost.jsonl}"), (), Progress())


def _serve_gsm8k(handler):
    handler.server.hub.requests.append(handler.path)
    assert handler.path.startswith("/datasets/openai/gsm8k/resolve/")
    handler._resolve(handler.server.hub, *handler.path.split("/", 6)[5:])


def test_the_estimate_grows_with_scoring_and_with_depth(load):
    def seconds(workload):
        return preview(load(workload), [], PastRuns(None)).estimated_s

    assert seconds("dataset: sample-math") > seconds("dataset: sample-math; score: off")
    assert seconds("depths: [65536]") > seconds("depths: [0]")
    assert seconds("llama_bench: {tg: 128, repetitions: 9}") > seconds("llama_bench: [tg128]")


def test_top_level_keys_reach_the_plan(load):
    usual = load("suite: mixed").plan
    assert (usual.priority, usual.wide_gap_nats, usual.fastest_plain) == (0, 0.5, False)
    assert load("suite: mixed", "determinism: off").plan.wide_gap_nats is None
    more = "priority: -2\ndeterminism: {wide_gap: 0.1}\nbaseline: fastest-plain\n"
    plan = load("suite: mixed", more + "configs: {a: {draft: target}, b: {sweep: {t: [1]}}}").plan
    assert (plan.priority, plan.wide_gap_nats, plan.fastest_plain) == (-2, 0.1, True)
    assert [(c.baseline, c.family, c.swept) for c in plan.configs] == [
        ("b/t=1", "a", {}),
        ("b/t=1", "b", {"t": "1"}),
    ]
    with pytest.raises(InputError, match="every config speculates"):
        load("suite: mixed", more + "base: {flags: --spec-type ngram-mod}")


@pytest.mark.parametrize(
    ("written", "metrics"),
    [
        ("concurrency: 1", ["decode_tps"]),
        ("concurrency: 4", ["wall_tps"]),
        ("sweep: {concurrency: [1, 4]}", ["wall_tps", "wall_tps"]),
        ("metric: decode_tps; sweep: {concurrency: [1, 4]}", ["decode_tps", "decode_tps"]),
    ],
)
def test_requests_at_once_are_judged_over_the_whole_time(load, written, metrics):
    assert [p.metric for p in load(f"prompt_tokens: 64; {written}").plan.points] == metrics
