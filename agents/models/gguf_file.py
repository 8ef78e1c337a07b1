"""Parses the header of one GGUF file.

`gguf.GGUFReader` takes seconds over a large vocabulary and gives up on a fork's tensor types.
"""

import mmap
import os
import struct
from array import array
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeAlias

from agents.models.tensor_types import LAST_AGREED_TYPE, TensorType, meanings_of, tensor_types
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
    type: TensorType | None = None
    """None unless the number, and the room that the file gives to such tensors, tell it."""

    @property
    def type_name(self) -> str:
        return self.type.name if self.type else f"type {self.type_id}"


class _Entry(NamedTuple):
    name: str
    shape: tuple[int, ...]
    type_id: int
    offset: int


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


def _type_of(
    type_id: int, rooms: list[tuple[_Entry, int]], last: _Entry, alignment: int
) -> TensorType | None:
    """The one meaning of the number under which each such tensor just fills its room."""
    upstreams = tensor_types().get(type_id)
    # The last tensor's room says little, since the file may be cut off.
    telling = [(entry, room_bytes) for entry, room_bytes in rooms if entry is not last]
    if type_id <= LAST_AGREED_TYPE or (not telling and meanings_of(type_id) == {upstreams}):
        return upstreams
    fitting = [
        kind
        for kind in meanings_of(type_id)
        if all(0 <= room - kind.size_bytes(e.shape) < alignment for e, room in telling or rooms)
    ]
    return fitting[0] if len(fitting) == 1 else None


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
        return GgufFile(metadata, self._sized(entries, data_start, alignment))

    def _sized(self, entries: list[_Entry], data_start: int, alignment: int) -> tuple[Tensor, ...]:
        entries = sorted(entries, key=lambda entry: entry.offset)
        data_bytes = self._size_bytes - data_start
        edges = [*(entry.offset for entry in entries), data_bytes]
        rooms = [(e, end - e.offset) for e, end in zip(entries, edges[1:], strict=True)]
        by_id: dict[int, list[tuple[_Entry, int]]] = {}
        for entry, room_bytes in rooms:
            by_id.setdefault(entry.type_id, []).append((entry, room_bytes))
        types = {id_: _type_of(id_, own, entries[-1], alignment) for id_, own in by_id.items()}
        tensors = []
        for entry, room_bytes in reversed(rooms):
            kind = types[entry.type_id]
            size_bytes = kind.size_bytes(entry.shape) if kind else max(room_bytes, 1)
            if (end := data_start + entry.offset + size_bytes) > self._size_bytes:
                raise self._cut_off(f"its tensors need at least {end:,}")
            tensors.append(Tensor(entry.name, entry.shape, entry.type_id, size_bytes, kind))
        return tuple(reversed(tensors))

    def _tensor_entry(self) -> _Entry:
        name = self._string()
        dimensions = self._at_most(self._integer("I"), _MAX_DIMENSIONS, "dimensions in a tensor")
        shape = tuple(self._integer("Q") for _ in range(dimensions))
        return _Entry(name, shape, self._integer("I"), self._integer("Q"))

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
