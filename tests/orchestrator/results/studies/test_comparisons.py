"""Studies in the shape of the fourth and fifth lab reports, on synthetic replies."""

import pytest

from tests.orchestrator.results.studies.replay import Replay, Reply, charts, said, tables
from tests.support.lab import verdicts


def test_a_gain_that_grows_with_temperature_is_found_by_cell_and_pooled(lab, on_terminal):
    def reply(asked):
        lift = 0.12 * asked.point.temperature if "head" in asked.config else 0
        return Reply(80 * (1 + lift), acceptance=(2.8 * (1 + lift) - 1) / 3)

    report = Replay(lab, reply, cards=(("sm_89", 1), ("gfx906", 1)), noise=0.004).run(f"""
        builds: {{old: {{bin: {lab.bin}}}, new: {{bin: {lab.bin}}}}}
        compare: {{base: old, head: new}}
        configs: {{dflash: {{draft: drafter, flags: {{spec-type: draft-simple}}}}}}
        workloads:
          mixed: {{suite: mixed, limit: 1, tokens: 2000, sweep: {{temperature: [0, 0.5, 1]}}}}
        rounds: 4
        promotion: off
    """)
    on_terminal(report)

    comparison = report.studies.comparison
    assert len(comparison.cells) == 6
    for cell in comparison.cells:
        assert cell.speed.gain.value == pytest.approx(0.12 * cell.temperature, abs=0.01)
        assert cell.accepted_length.gain.value == pytest.approx(0.12 * cell.temperature, abs=0.003)
        assert (
            cell.speed.beyond_noise == cell.accepted_length.beyond_noise == bool(cell.temperature)
        )
    assert comparison.overall.speed.gain.value == pytest.approx(0.059, abs=0.005)
    assert comparison.overall.speed.rounds == 4
    [l4] = tables(report, "new against old · Synthetic L4")
    assert l4["temperature 0"][2] == "~ +0.0% (+0.0 to +0.0)" and "~" not in l4["pooled"][3]
    assert "faster in 4, slower in 0 and inside the noise in 2" in report.conclusion
    [line] = charts(report, "new against old · Synthetic L4")["Δ t/s against temperature"].series
    assert [mark.x for mark in line.marks] == [0, 0.5, 1]


def test_a_follow_up_shows_each_config_as_its_difference_from_the_record(lab, on_terminal):
    replay = Replay(lab, lambda asked: 61.5 if asked.config == "n8" else 92.4)
    shape = """
        workloads: {long: {prompt_tokens: 588, tokens: 512, metric: first_request_tps}}
        canary: on
    """
    replay.run(shape + "    configs: {best: {flags: {spec-type: draft-mtp, spec-draft-n-max: 7}}}")
    [record] = lab.records()
    report = replay.run(f"""{shape}
        base: {{from: {{record: {record.lane}}}}}
        configs:
          n8: {{flags: {{spec-draft-n-max: 8}}}}
          vmm: {{env: {{GGML_SYCL_ENABLE_VMM: 0}}}}
    """)
    on_terminal(report)

    assert verdicts(report)["n8"] == "slower"
    gains = {config: row[-2] for config, row in tables(report, "long")[0].items()}
    assert gains["n8"].startswith("−33.") and gains["record:best"] == "–"
    sentences = said(report, "Ladder")
    assert f"n8 is the record {record.record_id} with --spec-draft-n-max: 7 → 8." in sentences
    assert "with env GGML_SYCL_ENABLE_VMM: unset → 0." in sentences
    canary, first, mean, wall, _ = tables(report, "Ladder")[0]["record:best"]
    assert canary == "8/8"
    # 512 tokens in 588 ms of prefill and 511 / 92.4 s of decoding.
    assert [float(first), float(mean), float(wall)] == pytest.approx([92.4, 92.4, 83.7], abs=0.4)
    assert report.conclusion.startswith("No change: record:best stays.")


def test_concurrency_gives_total_and_per_request_rates(lab, on_terminal):
    spec = "workloads: {load: {prompt_tokens: 100, tokens: 101, sweep: {concurrency: [1, 4]}}}"
    replay = Replay(lab, lambda asked: 50.0 if asked.point.concurrency == 1 else 25.0, noise=0)
    report = replay.run(spec)
    on_terminal(report)

    one, four = report.studies.concurrency
    assert (one.total_tps.value, one.per_request_tps) == pytest.approx((50, 50))
    assert (four.total_tps.value, four.per_request_tps) == pytest.approx((100, 25))
    assert (four.ttft_ms.p50, four.latency_ms.p99) == pytest.approx((100, 4100))
