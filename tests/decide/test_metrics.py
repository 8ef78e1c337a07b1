import pytest

from orchestrator.decide.metrics import figure, speculation, step_rate
from tests.support.samples import sample

FAST = sample(output_tokens=101, decode_ms=1000, prompt_ms=100, ttft_ms=150, wall_ms=1200)
SLOW = sample(output_tokens=101, decode_ms=4000, prompt_ms=300, ttft_ms=350, wall_ms=4400)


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
