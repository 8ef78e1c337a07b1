import pytest

from orchestrator.model.metrics import Percentiles, figure, load, speculation, step_rate
from tests.support.samples import sample


def timed(prompt_ms, decode_ms, ttft_ms, wall_ms, **more):
    seen = {"ttft_ms": ttft_ms, "last_token_ms": wall_ms, "wall_ms": wall_ms}
    return sample(output_tokens=101, prompt_ms=prompt_ms, decode_ms=decode_ms, **seen, **more)


FAST, SLOW = timed(100, 1000, 150, 1200), timed(300, 4000, 350, 4400)


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        # Not 62.5, the mean of the two rates.
        ("decode_tps", 200 / 5),
        ("prefill_tps", 40 / 0.4),
        ("after_ttft_tps", 200 / 5.1),
        ("first_request_tps", 100 / 1.05),
        ("wall_tps", 202 / 5.6),
        ("ttft_ms", 250),
    ],
)
def test_a_figure_is_summed_tokens_over_summed_time(metric, expected):
    assert figure(metric, [FAST, SLOW]) == pytest.approx(expected)


def test_one_token_has_no_decode_rate():
    assert figure("decode_tps", [sample(output_tokens=1, decode_ms=0.001)]) is None


def test_the_step_rate_leaves_out_what_the_drafter_supplied():
    lucky = sample(output_tokens=64, decode_ms=1000, drafted_tokens=65, accepted_tokens=40)
    assert step_rate("decode_tps", [lucky]) == 23


@pytest.mark.parametrize(("verify_steps", "per_step"), [(22, 40 / 22), (None, 40 / 23)])
def test_acceptance_is_accepted_over_drafted(verify_steps, per_step):
    counts = {"drafted_tokens": 65, "accepted_tokens": 40, "verify_steps": verify_steps}
    drafting = speculation([sample(output_tokens=64, **counts)])
    assert (drafting.acceptance, drafting.accepted_per_step) == (40 / 65, per_step)


def test_plain_decoding_has_no_acceptance_rather_than_zero():
    assert speculation([FAST]) is None


def in_a_wave(wave, started_s, ttft_ms, last_token_ms):
    return timed(100, 1000, ttft_ms, last_token_ms, wave=wave, started_s=started_s)


def test_under_concurrency_the_total_decides_and_time_between_waves_is_not_counted():
    side_by_side = [in_a_wave(0, 1, 100, 1100), in_a_wave(0, 1, 100, 1100)]
    queued = [in_a_wave(1, 60, 100, 1100), in_a_wave(1, 60, 1100, 2100)]
    assert figure("decode_tps", side_by_side) == pytest.approx(200)
    assert figure("decode_tps", queued) == pytest.approx(100)
    assert figure("wall_tps", side_by_side + queued) == pytest.approx(404 / 3.2)
    assert figure("prefill_tps", side_by_side) == pytest.approx(40 / 0.1)

    pooled = load([side_by_side, queued, side_by_side])
    assert (pooled.total_tps, pooled.per_request_tps) == pytest.approx((600 / 4, 100))
    assert pooled.latency_ms == Percentiles(p50=1100, p90=2100, p99=2100)
    assert load([[FAST]]) is None


@pytest.mark.parametrize("wave", [None, 0])
@pytest.mark.parametrize("metric", ["first_request_tps", "after_ttft_tps", "decode_tps"])
def test_a_first_token_that_is_seen_late_raises_no_rate(metric, wave):
    # The server took 25 ms over 100 tokens; the client woke up 5 ms before their end.
    late = timed(1, 25, ttft_ms=22, wall_ms=27, wave=wave)
    assert figure(metric, [late]) == pytest.approx(4000)


def test_a_first_token_that_is_seen_late_raises_no_rate_per_request():
    late = timed(1, 25, ttft_ms=22, wall_ms=27, wave=0)
    assert load([[late]]).per_request_tps == pytest.approx(4000)
