from dataclasses import replace

import gguf
import numpy as np
import pytest

from agents.models.header import read_header
from agents.models.libllama import build_rolls_states_back
from agents.models.memory import ServingShape, estimate_memory
from agents.protocol.tensor_placement import overrides_of, spelled_out
from tests.agents.models.bare_server import bare_server, buffer_mib
from tests.agents.models.synthetic_headers import write_sparse
from tests.support.tiny_drafters import write_tiny_mtp_model
from tests.support.tiny_models import write_tiny_model

MIB = 1 << 20
SHAPE = ServingShape(context_tokens=8192)
# Four blocks of 2 MiB and 32 MiB of experts each; each table is 8 MiB. 4 KiB a token and block.
KEYS = {
    "block_count": 4,
    "context_length": 8192,
    "embedding_length": 1024,
    "attention.head_count": 8,
    "attention.head_count_kv": 8,
}
TENSORS = {"token_embd.weight": (4096, 1024), "output.weight": (4096, 1024)}
TENSORS |= {f"blk.{n}.attn_output.weight": (1024, 1024) for n in range(4)}
TENSORS |= {f"blk.{n}.ffn_up_exps.weight": (16, 1024, 1024) for n in range(4)}


@pytest.fixture
def header(tmp_path):
    def write(architecture="llama", keys=None, tensors=None):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.gguf"
        kept = {name: shape for name, shape in (TENSORS | (tensors or {})).items() if shape}
        return write_sparse(path, architecture, KEYS | (keys or {}), kept)

    return write


def mib(header, drafter=None, **changes):
    estimate = estimate_memory(header, drafter, replace(SHAPE, **changes))
    return estimate.weights_bytes / MIB, estimate.kv_bytes / MIB, estimate.floor.total_bytes / MIB


def with_tensors(source, path, extra):
    """A copy of a tiny model with further tensors of ones."""
    reader, header = gguf.GGUFReader(source), read_header(source)
    writer = gguf.GGUFWriter(path, header.architecture)
    for key, field in reader.fields.items():
        if not key.startswith(("GGUF.", "general.")):
            writer.add_key_value(key, field.contents(), *field.types)
    for tensor in reader.tensors:
        writer.add_tensor(tensor.name, tensor.data)
    for name, size in extra.items():
        writer.add_tensor(name, np.ones(size, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def assert_matches_llama_server(llama_bin, model, shape):
    flags = ["-m", model, "-c", shape.context_tokens, "-np", shape.slots, "-ub", shape.ubatch]
    flags += ["-ctk", shape.cache_type_k, "-ctv", shape.cache_type_v, "-fa", "on"]
    flags += ["--swa-full"] if shape.swa_full else []
    with bare_server(llama_bin, model.parent, *flags) as (_, log):
        weights, cache = sum(buffer_mib(log, "model")), sum(buffer_mib(log, "KV"))
    estimate = estimate_memory(read_header(model), None, replace(shape, on_gpu=False))
    # The log has two decimals.
    assert estimate.weights_bytes / MIB == pytest.approx(weights, abs=0.011)
    assert estimate.kv_bytes / MIB == pytest.approx(cache, abs=0.011)
    assert estimate.floor.total_bytes / MIB <= weights + cache


@pytest.mark.provided
@pytest.mark.parametrize(
    "shape",
    [SHAPE, ServingShape(3100, slots=3), ServingShape(32768, 1, None, None, "q8_0", "q4_0")],
)
def test_weights_and_cache_are_what_llama_server_allocates(llama_bin, tmp_path, shape):
    model = write_tiny_model(tmp_path / "a.gguf", embedding=128, kv_heads=2, blocks=3)
    assert_matches_llama_server(llama_bin, model, shape)


@pytest.mark.provided
@pytest.mark.parametrize("shape", [replace(SHAPE, slots=2), replace(SHAPE, swa_full=True)])
def test_a_sliding_window_is_what_llama_server_allocates(llama_bin, tmp_path, shape):
    window = {"gemma3.attention.sliding_window": 300}
    base = write_tiny_model(tmp_path / "a.gguf", architecture="gemma3", blocks=7, metadata=window)
    norms = {"attn_q_norm": 32, "attn_k_norm": 32, "post_attention_norm": 64, "post_ffw_norm": 64}
    extra = {f"blk.{n}.{name}.weight": size for n in range(7) for name, size in norms.items()}
    assert_matches_llama_server(llama_bin, with_tensors(base, tmp_path / "b.gguf", extra), shape)


@pytest.mark.provided
@pytest.mark.parametrize("drafted", [0, 7])
def test_recurrent_states_under_speculation_are_what_llama_server_allocates(
    llama_bin, tmp_path, drafted
):
    model = write_tiny_mtp_model(tmp_path / "a.gguf")
    flags = ["--spec-type", "draft-mtp", "--spec-draft-n-max", drafted] if drafted else []
    with bare_server(llama_bin, tmp_path, "-m", model, "-c", 4096, "-np", 4, *flags) as (_, log):
        allocated = buffer_mib(log, "KV")[0] + buffer_mib(log, "RS")[0]

    shape = ServingShape(4096, slots=4, on_gpu=False, rollback_tokens=drafted)
    floor = estimate_memory(read_header(model), None, shape).floor
    assert (floor.cache + floor.speculation) / MIB == pytest.approx(allocated, abs=0.011)
    assert bool(floor.speculation) == bool(drafted)


@pytest.mark.provided
def test_only_newer_builds_keep_a_state_for_each_drafted_token(llama_bin, older_bin):
    assert build_rolls_states_back(llama_bin)
    assert not build_rolls_states_back(older_bin("b6191"))


def test_token_embeddings_stay_on_the_host(header):
    assert mib(header()) == (4 * 34 + 8, 4 * 32, 4 * 34 + 8 + 4 * 32)


def test_tied_embeddings_are_copied_to_the_card_but_held_once_on_the_host(header):
    tied = header(tensors={"output.weight": None})
    assert mib(tied)[0] == mib(tied, on_gpu=False)[0] == 4 * 34 + 8


def test_only_offloaded_layers_count(header):
    assert mib(header(), gpu_layers=3) == (2 * 34 + 8, 2 * 32, 2 * 34 + 2 * 32)
    assert mib(header(), gpu_layers=0) == (0, 0, 0)
    assert mib(header(), gpu_layers=999) == mib(header(), gpu_layers=-1) == mib(header())


def floors_mib(header, drafter=None, **changes):
    estimate = estimate_memory(header, drafter, replace(SHAPE, **changes))
    return estimate.floor.total_bytes / MIB, estimate.host_floor_bytes / MIB


@pytest.mark.parametrize(
    ("flags", "moved_mib"),
    [
        ({}, 0),
        ({"cpu-moe": True}, 4 * 32),
        ({"n-cpu-moe": "3"}, 3 * 32),
        ({"n-cpu-moe": "0"}, 0),
        ({"override-tensor": (r"blk\.[01]\.ffn_.*=CPU", "^output=CPU")}, 2 * 32 + 8),
        ({"override-tensor": r"blk\.0\.=CUDA0", "cpu-moe": True}, 3 * 32),
        ({"override-tensor": ("cpu-moe", r"blk\.0\.=CUDA0"), "cpu-moe": True}, 4 * 32),
        ({"spec-draft-cpu-moe": True}, 0),
    ],
)
def test_weights_that_a_flag_moves_count_for_the_host_and_not_the_card(header, flags, moved_mib):
    floors = floors_mib(header(), overrides=overrides_of(spelled_out(flags)))
    assert floors == (144 + 128 - moved_mib, moved_mib)


@pytest.mark.parametrize("pattern", ["(.*)*x", "(unclosed", "blk.[[:digit:]]"])
def test_weights_that_may_be_anywhere_are_in_neither_floor(header, pattern):
    overrides = overrides_of([("override-tensor", f"{pattern}=CPU")])
    assert floors_mib(header(), overrides=overrides) == (128, 0)


def test_layers_a_cache_or_a_drafter_that_stay_behind_need_the_hosts_ram(header):
    assert floors_mib(header(), gpu_layers=3)[1] == 34 + 32
    assert floors_mib(header(), gpu_layers=0)[1] == 144 + 128
    assert floors_mib(header(), kv_on_device=False)[1] == 128
    assert floors_mib(header(), header(), draft_gpu_layers=0)[1] == 144
    moved = overrides_of([("spec-draft-cpu-moe", True)], "spec-draft-")
    assert floors_mib(header(), header(), draft_overrides=moved)[1] == 128


def test_a_cache_on_the_host_takes_nothing_of_the_card(header):
    assert mib(header(), kv_on_device=False) == (144, 0, 144)


def test_on_the_cpu_experts_must_fit_in_ram(header):
    assert mib(header(), on_gpu=False)[2] == 4 * 34 + 8 + 4 * 32


def test_no_context_means_the_models_own(header):
    assert mib(header(), context_tokens=0) == mib(header())


def test_each_block_has_its_own_kv_heads(header):
    assert mib(header(keys={"attention.head_count_kv": [8, 0, 2, 0]}))[1] == 32 + 8


def test_latent_attention_keeps_no_values(header):
    latent = {"head_count_kv": 1, "key_length": 576, "value_length": 512, "key_length_mla": 192}
    keys = {f"attention.{key}": value for key, value in latent.items()}
    assert mib(header("deepseek2", keys))[1] == 4 * 8192 * 576 * 2 / MIB


def test_recurrent_blocks_keep_a_state_that_does_not_grow(header):
    tensors = {f"blk.{n}.attn_output.weight": None for n in range(3)}
    tensors |= {f"blk.{n}.ssm_out.weight": (1024, 1024) for n in range(3)}
    hybrid = header("qwen35", {"ssm.inner_size": 4096, "ssm.state_size": 128}, tensors)
    assert mib(hybrid)[1] == 32 + 3 * 2
    assert mib(hybrid, context_tokens=4096)[1] == 16 + 3 * 2


def test_blocks_that_borrow_a_cache_or_slide_keep_less(header):
    keys = {
        "attention.shared_kv_layers": 2,
        "attention.sliding_window": 512,
        "attention.sliding_window_pattern": [True, False, True, False],
        "attention.key_length_swa": 64,
        "attention.value_length_swa": 64,
    }
    assert mib(header("gemma4", keys))[1:] == (2 + 32, 144 + 1 + 32)


def test_an_unfamiliar_architectures_cache_is_guessed_but_never_refused_on(header):
    assert mib(header("next-year")) == (144, 128, 144)


def test_an_mtp_head_counts_only_when_it_is_used(header):
    model = header(keys={"nextn_predict_layers": 1})
    assert mib(model)[:2] == (3 * 34 + 8, 3 * 32)
    assert mib(model, embedded_mtp=True)[:2] == (4 * 34 + 8, 4 * 32)


def test_a_drafter_adds_its_weights_and_its_cache(header):
    alone, both = (estimate_memory(header(), each, SHAPE) for each in (None, header()))
    assert both.floor.total_bytes - alone.floor.total_bytes == 144 * MIB
    assert both.total_bytes - alone.total_bytes == both.drafter_bytes >= (144 + 128) * MIB
    behind = estimate_memory(header(), header(), replace(SHAPE, draft_gpu_layers=0))
    assert replace(behind, host_floor_bytes=0) == alone
