import struct
from contextlib import suppress

import gguf
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agents.models.compatibility import drafter_problems
from agents.models.gguf_file import parse_gguf
from agents.models.header import read_header
from agents.models.memory import ServingShape, estimate_memory
from agents.models.summary import summarise
from agents.models.tensor_types import file_type_name
from agents.system.errors import InputError
from tests.agents.models.synthetic_headers import write_sparse
from tests.support.tiny_models import write_tiny_model

fuzz = settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])


def test_a_header_reads_as_the_gguf_package_reads_it(tmp_path):
    path = write_tiny_model(tmp_path / "a.gguf", metadata={"a.flag": True, "a.list": [3, -1]})
    header, reference = read_header(path), gguf.GGUFReader(path)
    assert [(t.name, list(t.shape), t.type_id, t.size_bytes) for t in header.tensors] == [
        (t.name, t.shape.tolist(), t.tensor_type, t.n_bytes) for t in reference.tensors
    ]
    expected = {k: f.contents() for k, f in reference.fields.items() if not k.startswith("GGUF.")}
    found = {
        key: list(value) if isinstance(expected[key], list) else value
        for key, value in header.metadata.items()
    }
    found["tokenizer.ggml.tokens"] = [token.decode() for token in header.tokens]
    assert found == expected


@pytest.mark.parametrize(
    ("number", "name"), [(0, "F32"), (15, "Q4_K_M"), (38, "MXFP4_MOE"), (1024, None), (999, None)]
)
def test_a_file_type_is_named_as_llama_quantize_names_it(number, name):
    assert file_type_name(number) == name


def test_a_summary_covers_every_shard(shards):
    summary = summarise(shards[1])
    vocabulary = 3 + 256 + 1 + 94 + 26
    per_block = 2 * 64 + 4 * 64 * 64 + 3 * 128 * 64
    assert summary.parameters == 2 * vocabulary * 64 + 64 + 2 * per_block
    assert (summary.path, summary.shards) == (str(shards[0]), 3)
    assert (summary.architecture, summary.context_length) == ("llama", 8192)
    assert (summary.vocabulary_size, summary.tokenizer) == (vocabulary, "llama")
    assert (summary.bos_token_id, summary.eos_token_id) == (1, 2)
    assert (summary.tensor_types, summary.has_mtp_head) == ({"F32": 21}, False)


def test_a_forks_tensor_type_is_kept_and_sized(tiny):
    content = bytearray(tiny.read_bytes())
    type_at = content.index(b"token_embd.weight") + len("token_embd.weight") + 4 + 2 * 8
    struct.pack_into("<I", content, type_at, 142)
    tiny.write_bytes(content)
    summary = summarise(tiny)
    assert summary.unknown_tensor_types == (142,)
    assert summary.tensor_types == {"F32": 20, "type 142": 1}
    assert read_header(tiny).tensors[0].size_bytes == 380 * 64 * 4


def test_with_no_file_type_the_largest_share_of_bytes_names_the_quantisation(tmp_path):
    assert write_sparse(tmp_path / "a.gguf", "llama", tensors={"a": (32,)}).quantisation == "F16"


def test_a_replaced_file_is_read_again(tiny):
    assert read_header(tiny).vocabulary_size == 380
    assert read_header(write_tiny_model(tiny, extra_tokens=1)).vocabulary_size == 381


def test_a_renamed_shard_is_refused(shards):
    with pytest.raises(InputError, match=r"one of 3 shards.*00001-of-00003"):
        read_header(shards[0].rename(shards[0].with_name("model.gguf")))


def test_a_shard_in_anothers_place_is_refused(shards):
    shards[2].write_bytes(shards[1].read_bytes())
    with pytest.raises(InputError, match="is not shard 3 of 3"):
        read_header(shards[0])


def one_key(value):
    return b"GGUF" + struct.pack("<IQQQ", 3, 0, 1, 1) + b"k" + value


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"<!DOCTYPE html>", "not a GGUF file"),
        (b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        (b"GGUF" + struct.pack(">IQQ", 3, 0, 0), "little-endian"),
        (b"GGUF" + struct.pack("<IQQ", 3, 2**60, 0), "tensors, and the limit"),
        (b"GGUF" + struct.pack("<IQQ", 3, 0, 2**60), "keys, and the limit"),
        (one_key(struct.pack("<IIQ", 9, 8, 2**60)), "strings, and the limit"),
        (one_key(struct.pack("<IIQQ", 9, 8, 2, 2**64 - 1)), "cut off"),
        (one_key(struct.pack("<IIQ", 9, 4, 2**60)), "cut off"),
        (one_key(struct.pack("<IIQ", 9, 9, 1)), "type 9"),
    ],
)
def test_a_file_that_is_no_model_is_refused_with_the_cause(tmp_path, content, message):
    (tmp_path / "a.gguf").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_header(tmp_path / "a.gguf")


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_header(tmp_path / "absent.gguf")
    with pytest.raises(InputError, match="not a file"):
        read_header(tmp_path)


@fuzz
@given(st.integers(4, 10_000) | st.integers(-100_000, -1))
def test_a_file_cut_anywhere_is_reported_as_cut_off(tiny, length):
    cut = tiny.with_name("cut.gguf")
    cut.write_bytes(tiny.read_bytes()[:length])
    with pytest.raises(InputError, match="is cut off"):
        parse_gguf(cut)


@fuzz
@given(st.data())
def test_a_damaged_header_is_read_or_refused_and_never_crashes(tmp_path, data):
    sound = tmp_path / "sound.gguf"
    if not sound.exists():
        keys = {"block_count": 1, "embedding_length": 32, "attention.head_count": [1]}
        keys |= {"attention.sliding_window": 8, "target_layers": [1], "general.alignment": 32}
        tensors = {"blk.0.attn_output.weight": (32, 32), "fc.weight": (32,)}
        write_sparse(sound, "gemma3", keys, tensors, list("abcdefg"))
    content = bytearray(sound.read_bytes())
    for _ in range(data.draw(st.integers(1, 3))):
        content[data.draw(st.integers(4, 520))] = data.draw(st.integers(0, 255))
    damaged = tmp_path / f"{hash(bytes(content))}.gguf"
    damaged.write_bytes(content)
    with suppress(InputError):
        summarise(damaged).model_dump_json()
        header = read_header(damaged)
        drafter_problems(read_header(sound), header)
        estimate = estimate_memory(header, header, ServingShape(0))
        assert 0 <= estimate.floor.total_bytes <= estimate.total_bytes
