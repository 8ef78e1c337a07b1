import pytest

from agents.protocol.config import LlamaBench, Point
from agents.protocol.models import ModelRequest
from orchestrator.decide.validity import why_invalid
from tests.support.samples import config, sample

POINT = Point(name="p", suite="mixed", tokens=64)
DRAFTER = ModelRequest(path="/d.gguf")


def judge(samples, point=POINT, **changes):
    found = why_invalid(point, config(**changes), {"p": samples})
    return found and str(found)


def test_a_sound_sample_counts():
    assert judge([sample()]) is None


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"cached_tokens": 3}, "3 prompt tokens came from a cache, not 0"),
        ({"output_tokens": 63}, "stopped after 63 of 64"),
        ({"truncated": True}, "truncated"),
        ({"decode_ms": 1200}, "timed 1200 ms for tokens that took 2001"),
        ({"decode_ms": 3000}, "timed 3100 ms for a request that took 2107"),
        ({"drafted_tokens": 5, "accepted_tokens": 2}, "no speculation was asked for"),
    ],
)
def test_one_bad_sample_spoils_the_measurement(changes, words):
    assert words in judge([sample(), sample(prompt_sha256="q", **changes)])


def test_a_natural_stop_is_fine_without_ignore_eos():
    natural = POINT.model_copy(update={"ignore_eos": False})
    assert judge([sample(output_tokens=9)], natural) is None


def test_at_depth_exactly_the_declared_prefix_must_be_cached():
    deep = POINT.model_copy(update={"depth": 4096})
    assert judge([sample(cached_tokens=4096)], deep) is None
    assert "not 4096" in judge([sample(cached_tokens=4000)], deep)


def test_only_a_prompts_first_showing_to_a_server_is_fresh():
    """One prompt at 50, then 500 t/s, with no cached tokens."""
    first = sample(output_tokens=101, decode_ms=2000)
    again = sample(output_tokens=101, decode_ms=200, last_token_ms=306, started_s=5)
    showings = {"p": [first], "later": [again]}
    assert why_invalid(POINT, config(), showings) is None
    later = POINT.model_copy(update={"name": "later"})
    assert "seen a prompt before" in str(why_invalid(later, config(), showings))
    assert judge([first, again.model_copy(update={"server_start": 1})]) is None


def test_a_model_drafter_must_draft_but_an_ngram_one_may_find_nothing():
    assert "never drafted" in judge([sample()], draft=DRAFTER)
    assert "never drafted" in judge([sample()], flags={"spec-type": "draft-mtp"})
    assert judge([sample()], flags={"spec-type": "ngram-simple"}) is None


def test_synthetic_acceptance_never_counts():
    drafting = [sample(drafted_tokens=60, accepted_tokens=40)]
    assert judge(drafting, draft=DRAFTER) is None
    assert "synthetic" in judge(drafting, draft=DRAFTER, flags={"spec-synth-len": "3"})


def test_a_wave_counts_only_if_it_was_whole_and_set_out_together():
    pair = POINT.model_copy(update={"concurrency": 2})
    first, second = sample(wave=0), sample(wave=0, prompt_sha256="q")
    assert judge([first, second], pair) is None
    assert "1 requests ran together, not 2" in judge([first], pair)
    late = second.model_copy(update={"started_s": 2.0})
    assert "sent over 1000 ms" in judge([first, late], pair)


def test_a_test_of_llama_bench_counts_only_if_it_is_the_one_asked_for():
    point = Point(name="p", llama_bench=LlamaBench(), tokens=64, depth=512)
    ran = {"tool": "llama-bench", "prompt_tokens": 0}
    assert judge([sample(cached_tokens=512, **ran)] * 2, point) is None
    assert "ran pp0 tg64 at depth 0, not pp0 tg64 at depth 512" in judge([sample(**ran)], point)
