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
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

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


@cache
def _constants() -> dict[str, Any]:
    """Those of the `gguf` package, whose own import loads numpy and takes twice a header's time."""
    package = find_spec("gguf")
    assert package and package.origin
    file = str(Path(package.origin).with_name("constants.py"))
    module = ModuleType("gguf_constants")
    SourceFileLoader(module.__name__, file).exec_module(module)
    return vars(module)


@cache
def tensor_types() -> dict[int, TensorType]:
    sizes = _constants()["GGML_QUANT_SIZES"]
    return {int(kind): TensorType(kind.name, *block) for kind, block in sizes.items()}


def tensor_type_name(type_id: int) -> str:
    return tensor_types()[type_id].name if type_id in tensor_types() else f"type {type_id}"


def file_type_name(type_id: int | None) -> str | None:
    """Such as Q4_K_M. None unless the number names a quantisation."""
    kinds = _constants()["LlamaFileType"]
    return next((kind.name.partition("_")[2] for kind in kinds if kind == type_id), None) or None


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
            if kind := tensor_types().get(type_id):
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
