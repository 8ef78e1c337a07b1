"""Synthetic GGUF files of any architecture and size: a header, then a hole where weights go."""

import math

import gguf
import numpy as np

from agents.models.header import read_header


def write_sparse(path, architecture, keys=None, tensors=None, tokens=None):
    """`keys` lack the architecture's prefix. `tensors` maps names to F16 shapes, as in numpy."""
    writer = gguf.GGUFWriter(path, architecture)
    for key, value in (keys or {}).items():
        name = key if key.startswith(("tokenizer.", "general.")) else f"{architecture}.{key}"
        writer.add_key_value(name, value, gguf.GGUFValueType.get_type(value))
    if tokens:
        writer.add_token_list(tokens)
    data_bytes = 0
    for name, shape in (tensors or {}).items():
        writer.add_tensor_info(name, shape, np.dtype(np.float16), 2 * math.prod(shape))
        data_bytes += 2 * math.prod(shape) + 32
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    writer.close()
    with path.open("r+b") as file:
        file.truncate(path.stat().st_size + 32 + data_bytes)
    return read_header(path)
