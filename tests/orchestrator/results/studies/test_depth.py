"""The third lab report's figures go in, as synthetic replies."""

import pytest

from tests.orchestrator.results.studies.replay import Replay, Reply, charts, said, tables, titles
from tests.support.tiny_models import write_tiny_model

DEPTHS = [0, 4096, 8192, 16384, 24576, 32768, 49152, 65536]
DECODE = {
    "trimmed": [78.1, 77.2, 75.8, 75.4, 73.1, 67.2, 71.3, 63.2],
    "ornith": [78.3, 75.4, 74.2, 74.2, 72.7, 67.4, 64.1, 59.6],
}
TWO_MODELS = f"""
models:
  trimmed: {{path: trimmed-Q4_K_S.gguf}}
  ornith: {{path: ornith-Q4_K_M.gguf}}
base: {{}}
matrix: [{{model: ornith}}, {{model: trimmed}}]
configs:
  plain: {{}}
  mtp: {{flags: {{spec-type: draft-mtp, spec-draft-n-max: 2}}}}
workloads:
  bench: {{llama_bench: [pp512, tg128], configs: plain}}
  deep: {{depths: {DEPTHS}, tokens: 128, per_round: 1, configs: mtp}}
rounds: 3
"""


def test_two_models_decay_as_their_report_has_it(lab, on_terminal):
    for name in ("trimmed-Q4_K_S", "ornith-Q4_K_M"):
        write_tiny_model(lab.folder / f"{name}.gguf")

    def reply(asked):
        if asked.point.llama_bench:
            return Reply(71.1, prefill_tps=1087)
        model = "trimmed" if "trimmed" in asked.config else "ornith"
        speed = DECODE[model][DEPTHS.index(asked.point.depth)]
        return Reply(speed, prefill_tps=1100 - asked.point.depth / 145)

    report = Replay(lab, reply, noise=0.004).run(TWO_MODELS)
    on_terminal(report)

    decays = {
        "trimmed" in curve.config: curve.decay.value
        for curve in report.studies.curves
        if curve.metric == "decode_tps" and not curve.llama_bench
    }
    assert decays == {True: pytest.approx(-0.19, abs=0.005), False: pytest.approx(-0.24, abs=0.005)}
    assert "From depth 0 to 65536 with mtp, decode changes by −23.9%" in report.conclusion
    [bench] = tables(report, "llama-bench")
    assert float(bench["pp512"][0].split()[0]) == pytest.approx(1087, rel=0.01)
    assert float(bench["tg128"][0].split()[0]) == pytest.approx(71.1, rel=0.01)
    prefill, decode = [s for s in said(report, "Depth").split(". ") if s.startswith("In ")]
    assert "within noise at every depth" in prefill
    assert "49152 and 65536" in decode and "32768" not in decode
    [differences] = tables(report, "What differs")
    assert differences["quantisation"] == ["Q4_K_M", "Q4_K_S"] and "weights" in differences
    assert any("several ways" in caveat for caveat in report.caveats)
    assert len(charts(report, "Depth")["decode t/s against depth"].series) == 2
    assert not any(title.startswith("deep/") for title in titles(report))


@pytest.mark.parametrize(("rerun_tps", "counted"), [(78.1, 78.1), (47.0, 46.9)])
def test_a_dip_on_a_curve_is_rerun_and_counts_only_if_it_comes_back(lab, rerun_tps, counted):
    def reply(asked):
        dip = rerun_tps if asked.is_rerun else 46.9
        return {0: 78.1, 8192: 75.8, 12288: dip, 16384: 75.4}[asked.point.depth]

    spec = "workloads: {deep: {depths: [0, 8192, 12288, 16384]}}\nrounds: 1\npromotion: off"
    report = Replay(lab, reply, noise=0).run(spec)

    [curve] = [curve for curve in report.studies.curves if curve.metric == "decode_tps"]
    assert [p.figure.value for p in curve.points] == pytest.approx([78.1, 75.8, counted, 75.4])
    assert "at depth 12288" in said(report, "Reruns")
    assert "46.9 t/s against 75.8 and 75.4 beside it" in said(report, "Reruns")


def test_the_shallowest_point_is_a_neighbour_although_it_has_no_filler(lab):
    def reply(asked):
        return 40.0 if asked.point.depth == 64 and not asked.is_rerun else 75.0

    spec = "workloads: {deep: {depths: [0, 64, 128]}}\nrounds: 1\npromotion: off"
    assert "The rerun gave 75.0" in said(Replay(lab, reply, noise=0).run(spec), "Reruns")


def test_configs_that_do_not_fit_side_by_side_go_on_below(lab, on_terminal):
    report = Replay(lab, lambda asked: 100.0 * int(asked.config[-1]), noise=0).run("""
        configs: {batch: {sweep: {threads-batch: [1, 2, 3, 4, 5, 6]}}}
        workloads: {deep: {depths: [0, 64], per_round: 1}}
        rounds: 2
        promotion: off
    """)
    text = on_terminal(report)
    assert all(f"{n}00.0 ({n}00.0–{n}00.0)" in text for n in range(1, 7))


def test_an_interval_too_wide_to_read_is_called_so(lab):
    spec = "workloads: {deep: {depths: [0, 64]}}\nrounds: 2\npromotion: off"
    replay = Replay(lab, lambda asked: 30.0 if asked.round and asked.point.depth else 120.0)
    report = replay.run(spec)
    assert tables(report, "Depth")[1]["64"][0].endswith("(very wide)")
    assert "% (very wide) for base" in report.conclusion


def test_a_loss_at_depth_is_told_with_the_drafters_part_and_its_one_round(lab):
    def reply(asked):
        return Reply(11.0, acceptance=0.25) if asked.point.depth else Reply(20.0, acceptance=1)

    report = Replay(lab, reply, noise=0).run("""
        configs: {mtp: {flags: {spec-type: draft-mtp, spec-draft-n-max: 2}}}
        workloads: {deep: {depths: [0, 192], tokens: 301, per_round: 1}}
        rounds: 1
        promotion: off
    """)
    assert report.conclusion.startswith(
        "From depth 0 to 192, decode changes by −45.0% for mtp, unproven in one round. That "
        "includes the drafter's acceptance, which goes from 100% to 25% for mtp."
    )


@pytest.mark.parametrize(
    ("other", "shape", "flags", "causes"),
    [
        ("a-Q4_K_M", "one", "{}", 1),
        ("b-Q8_0", None, "{}", 1),
        ("b-Q4_K_M", None, "{}", 2),
        ("a-Q4_K_M", "one", "{threads: 2}", 2),
    ],
)
def test_only_what_can_be_changed_apart_is_several_causes(lab, other, shape, flags, causes):
    for name in ("a-Q8_0", other):
        write_tiny_model(lab.folder / f"{name}.gguf")
    report = Replay(lab, lambda asked: 50.0, shape=shape).run(f"""
        models: {{a: {{path: a-Q8_0.gguf}}, b: {{path: {other}.gguf}}}}
        base: {{}}
        configs: {{a: {{model: a}}, b: {{model: b, flags: {flags}}}}}
        rounds: 1
    """)
    assert [pair.causes for pair in report.studies.models] == [causes]
    assert any("several ways" in caveat for caveat in report.caveats) == (causes > 1)
