"""Synthetic headers at and past each limit. Zeros are valid entries, so the files are holes."""

import struct

from agents.models import gguf_file
from tests.agents.models.synthetic_headers import write_sparse
from tests.support.capped import capped_python

READ_EACH = """
    import sys
    from pathlib import Path
    from agents.system.errors import InputError
    from agents.models import header
    from agents.models.memory import ServingShape, estimate_memory
    from agents.models.summary import summarise

    for path in map(Path, sys.argv[1:]):
        try:
            summarise(path)
            estimate_memory(header.read_header(path), None, ServingShape(0))
            print("read")
        except InputError as error:
            print(error)
        header._parsed_once.cache_clear()
"""


def one_key(value):
    return struct.pack("<QQQ", 0, 1, 1) + b"k" + value


def test_headers_are_read_up_to_each_limit_and_refused_past_it_under_a_cap(tmp_path):
    kinds = {
        "tensors": lambda more: struct.pack("<QQ", gguf_file.MAX_TENSORS + more, 0),
        "keys": lambda more: struct.pack("<QQ", 0, gguf_file.MAX_KEYS + more),
        "strings": lambda more: one_key(struct.pack("<IIQ", 9, 8, gguf_file.MAX_STRINGS + more)),
        # The key is a byte of text too, and 49 bytes come before the array's content.
        "text": lambda more: one_key(struct.pack("<IQ", 8, gguf_file.MAX_TEXT_BYTES - 1 + more)),
        "MiB": lambda more: one_key(
            struct.pack("<IIQ", 9, 0, gguf_file.MAX_HEADER_BYTES - 49 + more)
        ),
    }
    paths = []
    for kind, counts in kinds.items():
        for more in (0, 1):
            paths.append(tmp_path / f"{len(paths)}.gguf")
            with paths[-1].open("wb") as file:
                file.write(b"GGUF" + struct.pack("<I", 3) + counts(more))
                file.truncate(2 * gguf_file.MAX_HEADER_BYTES if kind == "MiB" else 200 << 20)

    said = capped_python(READ_EACH, *paths, memory_mib=1400, cpu_s=30).stdout.splitlines()

    assert said[::2] == ["read"] * len(kinds)
    for kind, refusal in zip(kinds, said[1::2], strict=True):
        assert kind in refusal and "limit" in refusal


def test_counts_that_a_header_only_claims_cost_nothing(tmp_path):
    huge = ("block_count", "context_length", "embedding_length", "attention.head_count")
    write_sparse(tmp_path / "a.gguf", "llama", dict.fromkeys(huge, 2**31 - 1), {"a": (32,)})
    assert capped_python(READ_EACH, tmp_path / "a.gguf", memory_mib=256, cpu_s=5).stdout == "read\n"
