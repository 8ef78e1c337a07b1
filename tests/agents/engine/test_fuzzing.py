"""Whatever a server sends or logs, the answer is a value that can be stored, or a ServerFailure."""

import json
from contextlib import nullcontext, suppress

from hypothesis import example, given
from hypothesis import strategies as st

from agents.engine.bench import follow, read_row
from agents.engine.dialect import Dialect
from agents.engine.failures import (
    ServerFailure,
    check_no_config_file,
    explain_exit,
    explain_no_speculation,
)
from agents.engine.replies import (
    Chunk,
    error_message,
    read_completion,
    read_transcription,
    verify_steps_logged,
    verify_steps_total,
)
from orchestrator.model.metrics import figure

ODD = st.sampled_from([-1, 0, 2**31, 10**400, 1e308, float("nan"), float("inf"), "\0", "\ud800"])
JSON = st.recursive(
    ODD | st.none() | st.booleans() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=5,
)
TIMINGS = {"prompt_n": 4, "prompt_ms": 2.0, "predicted_n": 3, "predicted_ms": 20.0, "other": 1}
LAST = {"stop": True, "stop_type": "limit", "tokens_evaluated": 4, "tokens": [], "error": None}
ROW = {"build_commit": "x", "n_prompt": 8, "n_gen": 0, "n_depth": 0, "samples_ns": [5], "avg_ts": 1}
LOG_PIECES = st.sampled_from(
    [
        *("\n", " ", "9" * 5000, "1.2.3", "1e999", "7", "total time =", "bytes left out]"),
        *("statistics x: #gen drafts = ", "llamacpp:spec_decode_num_drafts_total "),
        *("using config file: ", "out of memory", "vocabs are not compatible", "-x, --y N  z"),
        *("llama-bench: benchmark 1/1: prompt run", json.dumps(ROW), '{"build_commit"'),
    ]
)


def damaged(sound):
    changes = st.dictionaries(st.sampled_from(sorted(sound)), JSON, max_size=2)
    return changes.map(lambda changed: sound | changed)


@given(damaged(LAST), damaged(TIMINGS))
@example(LAST, TIMINGS | {"other": float("nan")})
@example(LAST | {"stop_type": "\0"}, TIMINGS)
@example(LAST | {"tokens_evaluated": 2**40}, TIMINGS)
def test_a_damaged_reply_is_refused_or_fit_to_store(last, timings):
    data = b"data: " + json.dumps(last | {"timings": timings}).encode() + b"\n"
    with suppress(ServerFailure):
        reply = read_completion([Chunk(1, data)])
        json.dumps([reply.raw_timings, reply.timings.model_dump()], allow_nan=False)
        assert 0 <= reply.cached_tokens < 2**31 and "\0" not in (reply.stop_type or "")


@given(st.lists(st.binary(max_size=8) | st.sampled_from([b"data:", b"error:", b"\n", b"{}"])))
@example([b"error:" + b"[" * 100_000 + b"\n"])
def test_noise_is_never_taken_for_a_reply(pieces):
    for read in (
        lambda: read_completion([Chunk(at, piece) for at, piece in enumerate(pieces)]),
        lambda: read_transcription(b"".join(pieces)),
    ):
        with suppress(ServerFailure):
            raise AssertionError(read())


@given(damaged({"id": 1, "logprob": -1.0}), st.lists(damaged({"id": 2, "logprob": -2.0})))
def test_damaged_probabilities_never_give_a_gap_that_is_no_number(chosen, others):
    choices = [chosen | {"top_logprobs": others}]
    body = {"content": "a", "tokens": [1], "completion_probabilities": choices}
    with suppress(ServerFailure):
        [rivals] = read_transcription(json.dumps(body).encode()).rivals
        assert all(0 <= gap < float("inf") for _, gap in rivals)


def test_a_token_inside_a_character_and_a_banned_end_do_not_shift_the_gaps():
    def choice(chosen, *candidates):
        listed = [{"id": token, "logprob": logprob} for token, logprob in candidates]
        return {"id": chosen, "logprob": dict(candidates)[chosen], "top_logprobs": listed}

    choices = [choice(5, (2, -0.5), (5, -1.0), (6, -1.25)), choice(7, (8, -1.0), (7, -1.0))]
    body = {"content": "", "tokens": [5, 200, 7], "completion_probabilities": choices}
    assert read_transcription(json.dumps(body).encode()).rivals == (((6, 0.25),), (), ((8, 0.0),))


@given(damaged(ROW))
def test_a_damaged_row_of_llama_bench_is_refused_or_fit_to_store(row):
    with suppress(ServerFailure):
        samples = read_row(json.dumps(row), 0, 0.0)
        rates = [figure(metric, samples) for metric in ("prefill_tps", "decode_tps")]
        json.dumps([rates, *(sample.timings for sample in samples)], allow_nan=False)


@given(st.lists(LOG_PIECES | st.text(max_size=5)).map("".join), st.integers(-64, 255), JSON)
@example("llamacpp:spec_decode_num_drafts_total 1.2.3", 0, None)
@example("total time = statistics x: #gen drafts = " + "9" * 5000, 0, None)
def test_any_log_gives_a_short_reason_and_plain_counts(log, exit_code, error):
    reasons = [explain_exit(log, exit_code), explain_no_speculation(log), error_message(error)]
    try:
        check_no_config_file(log)
        follow(iter(log.splitlines()), nullcontext)
    except ServerFailure as failure:
        reasons.append(failure)
    assert all(len(str(reason)) < 600 for reason in reasons)
    counts = [verify_steps_total(log), *verify_steps_logged(log)]
    assert all(count is None or abs(count) < 2**63 for count in counts)
    Dialect.from_help(log)
