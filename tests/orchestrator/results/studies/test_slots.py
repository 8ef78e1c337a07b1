"""Slots against requests at once, on a synthetic server whose true throughput is known."""

from dataclasses import dataclass

import pytest
import yaml

from orchestrator.exchange.writers.record_spec import workload_section
from orchestrator.spec.load import load_spec
from tests.orchestrator.results.studies.replay import Replay, Reply, tables

SPEC = """
configs: {slots: {sweep: {parallel: [1, 4]}}}
workloads: {load: {prompt_tokens: 100, tokens: 101, per_round: 4, sweep: {concurrency: [1, 4]}%s}}
"""
ONE, FOUR = "slots/parallel=1", "slots/parallel=4"


@dataclass
class Queueing(Replay):
    """One slot answers a wave's requests in turn."""

    def attempt(self, run, trial, card):
        def in_turn(sample, at):
            wait_ms = at % 4 * sample.wall_ms
            times = ("ttft_ms", "last_token_ms", "wall_ms")
            return sample.model_copy(update={t: getattr(sample, t) + wait_ms for t in times})

        attempt = super().attempt(run, trial, card)
        if run.config.name != ONE:
            return attempt
        measurements = tuple(
            own.model_copy(update={"samples": tuple(map(in_turn, own.samples, range(4)))})
            if own.samples[0].wave is not None
            else own
            for own in attempt.measurements
        )
        return attempt.model_copy(update={"measurements": measurements})


def server(lab, batching, noise=0.001):
    """Alone, a request takes 2 s to read and 2 s to write. Four slots share `batching` of that."""

    def reply(asked):
        is_shared = asked.config == FOUR and asked.point.concurrency == 4
        speed = 50 * batching / 4 if is_shared else 50.0
        return Reply(speed, prefill_tps=speed)

    return Queueing(lab, reply, noise=noise)


def test_the_highest_total_is_tokens_over_the_whole_time(lab, on_terminal):
    report = server(lab, batching=1.2, noise=0).run(SPEC % "")
    on_terminal(report)

    totals = {(r.config, r.concurrency): r.wall_tps.value for r in report.studies.concurrency}
    alone = 101 / 4
    assert totals == pytest.approx(
        {(ONE, 1): alone, (ONE, 4): alone, (FOUR, 1): alone, (FOUR, 4): 1.2 * alone}
    )
    assert f"is {FOUR}'s 30.3 wall t/s with 4 at once, each decoding at 15.0 t/s." in (
        report.conclusion
    )
    assert "takes the record in 1 (+20.0%" in report.conclusion
    assert tables(report, "Concurrency")[0][ONE][1] in ("25.2", "25.3")


def test_slots_that_serve_no_more_win_nothing(lab):
    report = server(lab, batching=1).run(SPEC % "")
    assert {r.config for r in report.results if r.verdict in ("record", "faster")} == {ONE}
    assert "is unproven" in report.conclusion


def test_a_gain_in_total_decode_is_told_with_the_one_over_the_whole_time(lab):
    report = server(lab, batching=0.9, noise=0).run(SPEC % ", metric: decode_tps")
    # 400 tokens in 8 s / 0.9 against 14 s, although the wave takes 16 s / 0.9 against 16 s.
    assert "+57.5%" in report.conclusion
    assert f"over the whole time, {FOUR} is −10.0%" in report.conclusion


def test_a_config_with_an_alarm_is_not_named_highest(lab):
    replay = server(lab, batching=1.2)
    replay.offset = lambda config: 1.0 * (config.flags["parallel"] == "4")
    conclusion = replay.run(SPEC % "").conclusion
    assert f"highest total is {ONE}'s" in conclusion and "Correctness alarm" in conclusion


def test_a_stored_decode_lane_is_written_back_as_one(lab):
    asked = "workloads: {w: {prompt_tokens: 64, concurrency: 4, metric: decode_tps}}"
    [point] = load_spec(lab.spec(asked)).plan.points
    again = yaml.safe_dump({"workloads": {"w": workload_section(point, None)}})
    assert load_spec(lab.spec(again)).plan.points == (point,)
