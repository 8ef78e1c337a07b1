"""Parses the header of one GGUF file.

`gguf.GGUFReader` takes seconds over a large vocabulary and gives up on a fork's tensor types.
"""

import math
import mmap
import os
import struct
from array import array
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeAlias

from agents.system.errors import InputError

# Each is ten times or more what real models need, and keeps a damaged file from costing minutes.
MAX_KEYS = 65_536
MAX_TENSORS = 262_144
MAX_STRINGS = 16_000_000
MAX_HEADER_BYTES = 512 << 20
# Outside arrays. Decoded, it takes up to four times this.
MAX_TEXT_BYTES = 128 << 20
_MAX_DIMENSIONS = 4
_DEFAULT_ALIGNMENT = 32
_STRING, _ARRAY = 8, 9
_SCALARS = {
    0: "B", 1: "b", 2: "H", 3: "h", 4: "I", 5: "i", 6: "f", 7: "?", 10: "Q", 11: "q", 12: "d",
}  # fmt: skip
_LENGTH = struct.Struct("<Q")


class TensorType(NamedTuple):
    name: str
    block_values: int
    block_bytes: int


TENSOR_TYPES = {
    0: TensorType("F32", 1, 4),
    1: TensorType("F16", 1, 2),
    2: TensorType("Q4_0", 32, 18),
    3: TensorType("Q4_1", 32, 20),
    6: TensorType("Q5_0", 32, 22),
    7: TensorType("Q5_1", 32, 24),
    8: TensorType("Q8_0", 32, 34),
    10: TensorType("Q2_K", 256, 84),
    11: TensorType("Q3_K", 256, 110),
    12: TensorType("Q4_K", 256, 144),
    13: TensorType("Q5_K", 256, 176),
    14: TensorType("Q6_K", 256, 210),
    15: TensorType("Q8_K", 256, 292),
    16: TensorType("IQ2_XXS", 256, 66),
    17: TensorType("IQ2_XS", 256, 74),
    18: TensorType("IQ3_XXS", 256, 98),
    19: TensorType("IQ1_S", 256, 50),
    20: TensorType("IQ4_NL", 32, 18),
    21: TensorType("IQ3_S", 256, 110),
    22: TensorType("IQ2_S", 256, 82),
    23: TensorType("IQ4_XS", 256, 136),
    24: TensorType("I8", 1, 1),
    25: TensorType("I16", 1, 2),
    26: TensorType("I32", 1, 4),
    27: TensorType("I64", 1, 8),
    28: TensorType("F64", 1, 8),
    29: TensorType("IQ1_M", 256, 56),
    30: TensorType("BF16", 1, 2),
    34: TensorType("TQ1_0", 256, 54),
    35: TensorType("TQ2_0", 256, 66),
    39: TensorType("MXFP4", 32, 17),
    40: TensorType("NVFP4", 64, 36),
    41: TensorType("Q1_0", 128, 18),
}

FILE_TYPES = {
    0: "F32", 1: "F16", 2: "Q4_0", 3: "Q4_1", 7: "Q8_0", 8: "Q5_0", 9: "Q5_1", 10: "Q2_K",
    11: "Q3_K_S", 12: "Q3_K_M", 13: "Q3_K_L", 14: "Q4_K_S", 15: "Q4_K_M", 16: "Q5_K_S",
    17: "Q5_K_M", 18: "Q6_K", 19: "IQ2_XXS", 20: "IQ2_XS", 21: "Q2_K_S", 22: "IQ3_XS",
    23: "IQ3_XXS", 24: "IQ1_S", 25: "IQ4_NL", 26: "IQ3_S", 27: "IQ3_M", 28: "IQ2_S", 29: "IQ2_M",
    30: "IQ4_XS", 31: "IQ1_M", 32: "BF16", 36: "TQ1_0", 37: "TQ2_0", 38: "MXFP4_MOE",
    39: "NVFP4", 40: "Q1_0",
}  # fmt: skip


def tensor_type_name(type_id: int) -> str:
    return TENSOR_TYPES[type_id].name if type_id in TENSOR_TYPES else f"type {type_id}"


@dataclass(frozen=True)
class Strings:
    """An array of strings, left packed: a vocabulary is counted far more often than read."""

    count: int
    packed: bytes = field(repr=False)

    def __iter__(self) -> Iterator[bytes]:
        end = 0
        for _ in range(self.count):
            start = end + _LENGTH.size
            end = start + _LENGTH.unpack_from(self.packed, end)[0]
            yield self.packed[start:end]


Value: TypeAlias = "int | float | bool | str | Strings | array[int] | array[float]"


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple[int, ...]
    """In ggml's order: the length of a row comes first."""
    type_id: int
    size_bytes: int
    """For an unknown type, the distance to the next tensor."""


@dataclass(frozen=True)
class GgufFile:
    metadata: Mapping[str, Value]
    tensors: tuple[Tensor, ...]


def parse_gguf(path: Path) -> GgufFile:
    """Raises InputError unless the header is whole and all the data it lists is there."""
    try:
        with path.open("rb") as file:
            if (magic := file.read(4)) != b"GGUF":
                raise InputError(_not_gguf(path, magic))
            size_bytes = os.fstat(file.fileno()).st_size
            window = min(size_bytes, MAX_HEADER_BYTES)
            with mmap.mmap(file.fileno(), window, access=mmap.ACCESS_READ) as data:
                return _Parser(path, data, size_bytes).parse()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _not_gguf(path: Path, magic: bytes) -> str:
    if not magic:
        return f"{path} is empty, not a GGUF file. Download or copy it again."
    if magic == b"vers":
        return f"{path} is not a GGUF file; it looks like a Git LFS pointer. Run `git lfs pull`."
    return (
        f"{path} is not a GGUF file: it starts with {magic!r}. Name a .gguf file, or make one "
        "with llama.cpp's convert_hf_to_gguf.py."
    )


class _Parser:
    def __init__(self, path: Path, data: mmap.mmap, size_bytes: int) -> None:
        self._path = path
        self._data = data
        self._size_bytes = size_bytes
        self._position = len(b"GGUF")
        self._strings = 0
        self._text_bytes = 0

    def parse(self) -> GgufFile:
        if (version := self._integer("I")) not in (2, 3):
            raise InputError(
                f"{self._path} has GGUF version {version}; only little-endian versions 2 and 3 "
                "can be read. Convert the model again."
            )
        tensor_count = self._at_most(self._integer("Q"), MAX_TENSORS, "tensors")
        key_count = self._at_most(self._integer("Q"), MAX_KEYS, "keys")
        metadata = {self._string(): self._value() for _ in range(key_count)}
        entries = [self._tensor_entry() for _ in range(tensor_count)]
        alignment = metadata.get("general.alignment", _DEFAULT_ALIGNMENT)
        if not isinstance(alignment, int) or alignment < 1 or alignment.bit_count() != 1:
            raise self._damaged("its alignment is not a power of two")
        data_start = self._position + -self._position % alignment
        return GgufFile(metadata, self._sized(entries, data_start))

    def _sized(
        self, entries: list[tuple[str, tuple[int, ...], int, int]], data_start: int
    ) -> tuple[Tensor, ...]:
        tensors = []
        next_start = self._size_bytes
        for name, shape, type_id, offset in sorted(entries, key=lambda entry: -entry[3]):
            start = data_start + offset
            if kind := TENSOR_TYPES.get(type_id):
                size_bytes = math.prod(shape) // kind.block_values * kind.block_bytes
            else:
                size_bytes = max(next_start - start, 1)
            if start + size_bytes > self._size_bytes:
                raise self._cut_off(f"its tensors need at least {start + size_bytes:,}")
            tensors.append(Tensor(name, shape, type_id, size_bytes))
            next_start = start
        return tuple(reversed(tensors))

    def _tensor_entry(self) -> tuple[str, tuple[int, ...], int, int]:
        name = self._string()
        dimensions = self._at_most(self._integer("I"), _MAX_DIMENSIONS, "dimensions in a tensor")
        shape = tuple(self._integer("Q") for _ in range(dimensions))
        return name, shape, self._integer("I"), self._integer("Q")

    def _value(self) -> Value:
        kind = self._integer("I")
        if kind == _STRING:
            return self._string()
        if kind != _ARRAY:
            code = self._code(kind)
            scalar: int | float = struct.unpack(f"<{code}", self._take(struct.calcsize(code)))[0]
            return scalar
        kind, count = self._integer("I"), self._integer("Q")
        if kind == _STRING:
            return self._string_array(count)
        code = self._code(kind).replace("?", "B")
        return array(code, self._take(count * struct.calcsize(code)))

    def _string_array(self, count: int) -> Strings:
        self._strings = self._at_most(self._strings + count, MAX_STRINGS, "strings")
        # Nearly all of a header's time is spent in this loop.
        data, end, length_at = self._data, self._position, _LENGTH.unpack_from
        try:
            for _ in range(count):
                end += 8 + length_at(data, end)[0]
        except (struct.error, OverflowError):
            raise self._past_the_end() from None
        return Strings(count, self._take(end - self._position))

    def _code(self, kind: int) -> str:
        if kind not in _SCALARS:
            raise self._damaged(f"it has a value of type {kind}, which llama.cpp does not read")
        return _SCALARS[kind]

    def _string(self) -> str:
        size_bytes = self._integer("Q")
        if self._position + size_bytes <= len(self._data):
            total = self._text_bytes + size_bytes
            self._text_bytes = self._at_most(total, MAX_TEXT_BYTES, "bytes of text")
        return self._take(size_bytes).decode(errors="replace")

    def _integer(self, code: str) -> int:
        return int.from_bytes(self._take(struct.calcsize(code)), "little")

    def _take(self, size_bytes: int) -> bytes:
        start = self._position
        self._position += size_bytes
        if self._position > len(self._data):
            raise self._past_the_end()
        return self._data[start : self._position]

    def _at_most(self, count: int, limit: int, what: str) -> int:
        if count > limit:
            raise self._damaged(f"it claims {count:,} {what}, and the limit is {limit:,}")
        return count

    def _past_the_end(self) -> InputError:
        if len(self._data) < self._size_bytes:
            return self._damaged(f"it runs past the limit of {MAX_HEADER_BYTES >> 20} MiB")
        return self._cut_off("its header goes on past that")

    def _cut_off(self, need: str) -> InputError:
        return InputError(
            f"{self._path} is cut off: it has {self._size_bytes:,} bytes, and {need}. "
            "Download or copy it again."
        )

    def _damaged(self, cause: str) -> InputError:
        return InputError(
            f"{self._path} has a damaged GGUF header: {cause}. Download or copy it again."
        )
