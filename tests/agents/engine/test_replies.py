import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.engine.failures import ServerFailure, explain_exit, explain_no_speculation
from agents.engine.replies import Chunk, read_completion, verify_steps_logged, verify_steps_total

TIMINGS = {"prompt_n": 4, "prompt_ms": 2.0, "predicted_n": 3, "predicted_ms": 20.0}


def stream(*events):
    return [Chunk(at_ms, b"data: " + json.dumps(e).encode() + b"\n\n") for at_ms, e in events]


@pytest.mark.parametrize(
    ("build", "counts"), [("1.0.0-dev", (11, 64, 65, 40)), ("b9222", (36, 40, 39, 26))]
)
def test_real_replies_read_to_their_raw_counts(shared_data, build, counts):
    capture = (shared_data / f"llama-cpp/{build}-completion-speculative.json").read_text()
    reply = read_completion(stream((5, json.loads(capture))))
    timings = reply.timings
    assert (
        timings.prompt_n,
        timings.predicted_n,
        timings.draft_n,
        timings.draft_n_accepted,
    ) == counts
    # `tokens_cached` in the same reply is the slot's size, and is not 0.
    assert reply.cached_tokens == 0


def test_verification_steps_come_from_the_metrics_or_else_the_log(shared_data):
    captures = shared_data / "llama-cpp"
    assert verify_steps_total((captures / "1.0.0-dev-metrics.txt").read_text()) == 22
    assert verify_steps_total((captures / "b9222-metrics.txt").read_text()) is None
    log = (captures / "b9222-server-lv4-excerpt.log").read_text()
    assert verify_steps_logged(log) == [14, 13, 4, 0]


def test_a_real_vocabulary_mismatch_is_quoted(shared_data):
    log = (shared_data / "llama-cpp/1.0.0-dev-vocab-mismatch.log").read_text()
    assert "vocabs are not compatible" in str(explain_no_speculation(log))


def test_times_are_those_of_the_first_and_last_token_however_the_bytes_were_cut():
    first, second, last = stream(
        (0, {"content": "é", "tokens": [1]}),
        (0, {"content": "b", "tokens": [2]}),
        (0, {"stop": True, "timings": TIMINGS, "tokens_evaluated": 10}),
    )
    pieces = [b":\n\n", first.data[:9], first.data[9:], second.data, last.data]
    reply = read_completion([Chunk(10 * at, data) for at, data in enumerate(pieces)])
    assert (reply.ttft_ms, reply.last_token_ms, reply.wall_ms) == (20, 30, 40)
    assert (reply.text, reply.token_ids) == ("éb", (1, 2))
    # An older build has no cache_n: what it evaluated and did not compute came from its cache.
    assert reply.cached_tokens == 6


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["stop", "timings", "error", "tokens", *TIMINGS]), inner)
    ),
    max_leaves=8,
)


@given(st.lists(st.binary(max_size=20) | json_values.map(lambda v: stream((0, v))[0].data)))
def test_nonsense_from_a_server_is_a_failure_with_a_cause(pieces):
    with pytest.raises(ServerFailure) as failure:
        read_completion([Chunk(1, data) for data in pieces])
    assert failure.value.cause == "bad_reply"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("error: invalid argument: --x", "bad_flag"),
        ("llama_model_load: error loading model: unknown model architecture: 'x'", "load_failed"),
        ("tensor 'a' has invalid ggml type 142", "load_failed"),
        ("allocating 9000 MiB on device 0: cudaMalloc failed: out of memory", "out_of_memory"),
        ("can't allocate 123 Bytes of memory on device", "out_of_memory"),
        ("ggml_vulkan: Device memory allocation of size 5 failed.", "out_of_memory"),
        ("failed to allocate CPU buffer of size 9", "out_of_memory"),
    ],
)
def test_the_first_specific_line_names_the_cause(line, cause):
    log = (
        f"failed to allocate 5 MiB of pinned memory: out of memory\n{line}\nfailed to load model\n"
    )
    failure = explain_exit(log, 1)
    assert failure.cause == cause
    assert line in str(failure)


ABORT = "/src/ggml/src/ggml-cuda/ggml-cuda.cu:119: CUDA error"
CAUGHT = "Exception caught at file:ggml-sycl.cpp, line:400, func:operator()"
SYCL = "SYCL error: CHECK_TRY_ERROR(stream->wait()): Meet error in this line code!"
LOST = "level_zero backend failed with error: 20 (UR_RESULT_ERROR_DEVICE_LOST)"
NO_DEVICE = 'error while handling argument "--device": invalid device: CUDA0'


@pytest.mark.parametrize(
    ("lines", "cause", "quoted"),
    [
        ([ABORT, "CUDA error: out of memory"], "out_of_memory", "CUDA error: out of memory"),
        (
            [ABORT, "CUDA error: the resource allocation failed"],
            "out_of_memory",
            "allocation failed",
        ),
        (
            [ABORT, "CUDA error: an illegal memory access was encountered"],
            "crash",
            "illegal memory",
        ),
        ([ABORT], "crash", "ggml-cuda.cu:119"),
        (["terminate called after throwing", "  what():  vector::at"], "crash", "vector::at"),
        (["terminate called after throwing", "  what():  std::bad_alloc"], "out_of_memory", "bad_"),
        ([LOST, CAUGHT, SYCL, "common.hpp:217: SYCL error"], "crash", "DEVICE_LOST"),
        (["No kernel named mul_mat was found", CAUGHT, SYCL], "crash", "No kernel named"),
        (
            ["/src/ggml/src/ggml-cuda/fattn.cu:44: fatal error", "#0 main ()"],
            "crash",
            "fattn.cu:44",
        ),
        (
            ["failed to initialize ROCm: no ROCm-capable device is detected", NO_DEVICE],
            "load_failed",
            "no ROCm-capable device",
        ),
        (
            ["failed to initialize CUDA: CUDA driver version is insufficient", NO_DEVICE],
            "load_failed",
            "driver version is insufficient",
        ),
        (
            ["failed to initialize CUDA: no CUDA-capable device", "a.c:1: GGML_ASSERT(n) failed"],
            "crash",
            "GGML_ASSERT(n)",
        ),
        (
            ["quantized V cache requires flash_attn to be enabled", "failed to load model"],
            "bad_flag",
            "quantized V cache",
        ),
    ],
)
def test_the_line_that_says_why_is_quoted_wherever_it_stands(lines, cause, quoted):
    """The logs are synthetic, in the words of llama.cpp's source."""
    failure = explain_exit("\n".join(["loading model", *lines, "cleaning up"]), -6)
    assert failure.cause == cause and quoted in str(failure)
