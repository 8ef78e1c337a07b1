"""Synthetic files. Each row's bytes are worked out by hand from the maker's block layout."""

import struct

import pytest

from agents.models.header import read_header
from agents.models.summary import summarise
from agents.system.errors import InputError

ROW, ROWS = 1024, 16


def write(path, type_id, row_bytes, file_type):
    def text(words):
        return struct.pack("<Q", len(words)) + words.encode()

    head = b"GGUF" + struct.pack("<IQQ", 3, 2, 1)
    head += text("general.file_type") + struct.pack("<II", 4, file_type)
    room = -(-row_bytes * ROWS // 32) * 32
    for block in range(2):
        head += text(f"blk.{block}.ffn_up.weight")
        head += struct.pack("<IQQIQ", 2, ROW, ROWS, type_id, block * room)
    path.write_bytes(head + bytes(-len(head) % 32 + 2 * room))
    return path


@pytest.mark.parametrize(
    ("type_id", "row_bytes", "file_type", "name", "fork"),
    [
        (42, 288, 41, "Q2_0", None),
        (43, 1024, 42, "F8_E4M3", None),
        (42, 272, 41, "Q2_0_G128", "an older release of PrismML's llama.cpp"),
        (142, 272, 141, "PQ2_0", "PrismML's llama.cpp"),
        (143, 224, 143, "PTQ1_0", "PrismML's llama.cpp"),
        # The file types of these two mean PQ2_0 and Q2_0 to others.
        (140, 704, 141, "IQ5_K", "ik_llama.cpp"),
        (41, 144, 41, "Q1_0", None),
        # A scale for each row.
        (144, 548, 145, "IQ4_KS", "ik_llama.cpp"),
    ],
)
def test_a_type_is_named_and_sized(tmp_path, type_id, row_bytes, file_type, name, fork):
    path = write(tmp_path / "a.gguf", type_id, row_bytes, file_type)
    summary = summarise(path)
    assert (summary.quantisation, summary.tensor_types) == (name, {name: 2})
    assert (summary.forks, summary.unknown_tensor_types) == (
        ((fork,), (type_id,)) if fork else ((), ())
    )
    assert [tensor.size_bytes for tensor in read_header(path).tensors] == [row_bytes * ROWS] * 2

    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="is cut off"):
        read_header(path)


@pytest.mark.parametrize(
    ("type_id", "row_bytes", "file_type"), [(142, 260, 143), (43, 320, 42), (40, 192, 39)]
)
def test_a_number_that_a_file_uses_for_another_layout_gets_no_name(
    tmp_path, type_id, row_bytes, file_type
):
    path = write(tmp_path / "a.gguf", type_id, row_bytes, file_type)
    summary = summarise(path)
    assert (summary.quantisation, summary.forks) == (f"type {type_id}", ())
    assert summary.unknown_tensor_types == (type_id,)
    assert [tensor.size_bytes for tensor in read_header(path).tensors] == [row_bytes * ROWS] * 2
