import json
import re
from types import SimpleNamespace

import pytest

from agents.engine.bench_flags import bench_arguments, bench_refusal
from agents.protocol.config import LlamaBench, Point
from agents.system.errors import PaddockError
from agents.system.progress import Progress
from orchestrator.decide.validity import why_invalid
from orchestrator.model.metrics import figure
from tests.support.one_trial import SHORT, attempt, config_of
from tests.support.shaped_models import Shape, write_shaped_model
from tests.support.synthetic_cards import INTRUDER, SyntheticCard

THRICE = LlamaBench(repetitions=3)
PP = Point(name="pp", llama_bench=THRICE, prompt_tokens=64, tokens=0, metric="prefill_tps")
TG = Point(name="tg", llama_bench=THRICE, tokens=16, depth=128)
OLDER = [pytest.param(release, marks=pytest.mark.provided) for release in ("b9222", "b6191")]


def rows_in(log):
    return [json.loads(line) for line in log.splitlines() if line.startswith('{"build_commit"')]


@pytest.mark.parametrize("release", [None, *OLDER])
def test_figures_equal_its_own_json_and_every_flag_arrives(real_lab, older_bin, release):
    if release:
        real_lab.bin = older_bin(release)
    flags = {"t": "1", "fa": "on", "ub": "32", "ctk": "q8_0", "no-kv-offload": True}

    result = attempt(real_lab, points=[PP, TG], flags=flags)

    assert result.outcome == "ok", result.reason
    samples = {each.point: each.samples for each in result.measurements}
    for point, row in zip((PP, TG), rows_in(result.log), strict=True):
        assert why_invalid(point, config_of(real_lab, flags=flags), samples) is None
        assert figure(point.metric, samples[point.name]) == pytest.approx(row["avg_ts"], rel=1e-7)
        first, second, third = samples[point.name]
        assert 0 < first.started_s < second.started_s < third.started_s
        settings = ("n_threads", "flash_attn", "n_ubatch", "type_k", "no_kv_offload", "n_depth")
        assert [row[name] for name in settings] == [1, 1, 32, "q8_0", 1, point.depth]
    assert result.setting.command[0] == str(real_lab.bin / "llama-bench")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"flags": {"c": "4096", "jinja": True}}, 'can\'t take "ctx-size", "jinja". Give the'),
        ({"draft": "drafter.gguf"}, "can't speculate"),
        ({"flags": {"spec-type": "ngram-mod"}}, "can't speculate"),
        ({"flags": {"threads": "-1"}}, 'can\'t take "threads: -1"'),
        ({"flags": {"cache-type-k": "f16,q8_0"}}, "It takes one value"),
        ({"flags": {"defrag-thold": "0.1"}}, 'llama-bench has no "defrag-thold"'),
    ],
)
def test_a_flag_that_it_can_not_take_is_refused_before_anything_runs(real_lab, fields, words):
    with pytest.raises(PaddockError, match=re.escape(words)):
        attempt(real_lab, points=[PP], **fields)


def test_cpu_moe_moves_the_tensors_that_it_moves_in_the_server(real_lab):
    shape = Shape("qwen3moe", "F16", 2, 64, 64, 2, 2, 32, 512, experts=8)
    write_shaped_model(real_lab.folder / "target.gguf", shape)

    def moved(point, **more):
        result = attempt(real_lab, points=[point], flags={"t": "1", "cpu-moe": True, **more})
        assert result.outcome == "ok", result.reason
        return set(re.findall(r"tensor (\S+) \(.*\) buffer type overridden", result.log))

    by_bench = moved(PP)
    assert len(by_bench) == 2 * 3
    assert by_bench == moved(Point(name="few", prompts=("a",), tokens=2), verbosity="5")


EXPERTS = r"\.ffn_(up|down|gate|gate_up)_(ch|)exps=CPU"


@pytest.mark.parametrize(
    ("flags", "has_it", "words"),
    [
        ({"ot": "a=CUDA0", "ncmoe": "2"}, True, "--override-tensor a=CUDA0 --n-cpu-moe 2"),
        ({"ot": "a=CUDA0", "cmoe": True}, True, f"--override-tensor a=CUDA0;{EXPERTS}"),
        (
            {"ot": ("n-cpu-moe", "a=CUDA0"), "ncmoe": "2"},
            True,
            rf"--override-tensor blk\.(0|1){EXPERTS};a=CUDA0",
        ),
        ({"ncmoe": "1"}, False, rf"--override-tensor blk\.(0){EXPERTS}"),
        ({"n-cpu-ffn": "1"}, True, r"--override-tensor blk\.(0)\.ffn_(up|down|gate)\.=CPU"),
        ({"cpu-moe": False, "t": "1"}, True, "--threads 1"),
    ],
)
def test_shorthands_that_it_lacks_become_rules_in_their_place(lab, flags, has_it, words):
    offered = ["n-gpu-layers", "threads", "override-tensor", *["n-cpu-moe"] * has_it]
    help_text = "".join(f"  --{name} <n>\n" for name in offered)
    parts = SimpleNamespace(model=SimpleNamespace(path="m"), build=SimpleNamespace(bin_folder="b"))
    argv = bench_arguments(config_of(lab, flags=flags), parts, help_text, (), PP)
    assert f"--n-gpu-layers 0 {words} --n-prompt" in " ".join(argv)


def test_what_it_always_does_is_no_reason_to_refuse(lab):
    assert bench_refusal(config_of(lab, flags={"spec-type": "none", "ngl": "99"})) is None


def test_a_build_without_it_says_so(lab):
    (lab.bin / "llama-bench").unlink()
    with pytest.raises(PaddockError, match="holds no llama-bench"):
        attempt(lab, points=[PP])


def test_a_value_that_it_rejects_fails_with_its_words(real_lab):
    result = attempt(real_lab, points=[PP], flags={"split-mode": "often"})
    assert (result.cause, "--split-mode" in result.reason) == ("bad_flag", True)


def test_it_is_pinned_to_its_card_and_the_server_keeps_the_recorded_command(lab):
    card = SyntheticCard("gfx906")
    lab.readers = [card]
    result = attempt(lab, points=[SHORT, TG], asked={"canary_repeats": 1})
    assert result.outcome == "ok", result.reason
    assert re.search(r"\$ \S+llama-bench .* --n-gpu-layers 999 --device ROCm0 ", result.log)
    assert result.setting.command[0].endswith("llama-server")
    assert result.log.count("listening on") == 1


def test_the_guards_judge_it_as_they_judge_a_server(lab):
    card = SyntheticCard("gfx906")
    lab.readers = [card]
    assert attempt(lab, points=[TG], env={"STAND_IN_FAULT": "runs_on_cpu"}).cause == "misplaced"
    intrusion = Progress(lambda _: setattr(card, "others", (INTRUDER,)))
    assert attempt(lab, points=[TG], progress=intrusion).cause == "shared"


@pytest.mark.parametrize(("fault", "cause"), [("segfault", "crash"), ("hang", "hang")])
def test_a_fault_fails_the_attempt_and_leaves_no_process(lab, fault, cause):
    if fault == "hang":
        lab.host("timeouts: {silence_s: 0.5}")
    result = attempt(lab, points=[TG], env={"STAND_IN_FAULT": fault})
    assert (result.cause, result.measurements) == (cause, ())
    assert not lab.servers()
