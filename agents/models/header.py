"""What a model's GGUF header says, over all of its shards. No weights are read."""

from array import array
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from agents.models.gguf_file import GgufFile, Strings, Tensor, Value, parse_gguf
from agents.models.tensor_types import LAST_AGREED_FILE_TYPE, file_type_name
from agents.protocol.models import ModelFile, shard_names
from agents.system.errors import InputError
from agents.system.hashing import FileStamp, stamp_of


@dataclass(frozen=True)
class Header:
    """In a key, `{arch}` stands for the architecture. A value of the wrong type reads as absent."""

    shards: tuple[Path, ...]
    metadata: Mapping[str, Value] = field(repr=False)
    tensors: tuple[Tensor, ...] = field(repr=False)

    @property
    def path(self) -> Path:
        """The file to give to llama.cpp."""
        return self.shards[0]

    @property
    def architecture(self) -> str | None:
        value = self.metadata.get("general.architecture")
        return value if isinstance(value, str) else None

    @property
    def context_length(self) -> int | None:
        return self.integer("{arch}.context_length")

    @property
    def tokens(self) -> Strings | None:
        value = self.metadata.get("tokenizer.ggml.tokens")
        return value if isinstance(value, Strings) else None

    @property
    def vocabulary_size(self) -> int | None:
        return self.tokens.count if self.tokens else self.integer("{arch}.vocab_size")

    @property
    def quantisation(self) -> str | None:
        """The declared file type; failing that, the type that holds most of the blocks' bytes."""
        number = self.integer("general.file_type")
        declared = file_type_name(number)
        if declared and (
            (number or 0) <= LAST_AGREED_FILE_TYPE
            or any(declared.startswith(tensor.type_name) for tensor in self.tensors)
        ):
            return declared
        bytes_by_type = Counter[str]()
        for tensor in [t for t in self.tensors if t.name.startswith("blk.")] or self.tensors:
            bytes_by_type[tensor.type_name] += tensor.size_bytes
        return bytes_by_type.most_common(1)[0][0] if self.tensors else None

    @property
    def declared_mtp_layers(self) -> int:
        """How many of the last blocks are set aside for multi-token prediction."""
        return self.integer("{arch}.nextn_predict_layers") or 0

    @property
    def has_mtp_head(self) -> bool:
        """Some files declare the layers and leave out their weights."""
        return self.declared_mtp_layers > 0 and any(
            "nextn" in tensor.name or "mtp" in tensor.name for tensor in self.tensors
        )

    def text(self, key: str) -> str | None:
        value = self._value(key)
        return value if isinstance(value, str) else None

    def flag(self, key: str) -> bool | None:
        value = self._value(key)
        return value if isinstance(value, bool) else None

    def integer(self, key: str) -> int | None:
        """A count, size or id, so never negative."""
        value = self._value(key)
        return value if type(value) is int and value >= 0 else None

    def integers(self, key: str) -> tuple[int, ...] | None:
        value = self._value(key)
        if not isinstance(value, array) or value.typecode in "fd":
            return None
        return tuple(map(int, value))

    def _value(self, key: str) -> "Value | None":
        return self.metadata.get(key.replace("{arch}", self.architecture or ""))


def read_header(path: Path) -> Header:
    """Any shard of a split model stands for the whole. Unchanged files are not read again."""
    given = _parsed(path)
    count = given.metadata.get("split.count")
    if not isinstance(count, int) or count <= 1:
        return Header((path,), given.metadata, given.tensors)

    shards = tuple(path.with_name(name) for name in shard_names(path.name))
    if len(shards) != count:
        raise InputError(
            f"{path} is one of {count} shards, and llama.cpp finds the others by name. "
            f"Name them like model-00001-of-{count:05}.gguf."
        )
    if missing := [shard.name for shard in shards if not shard.exists()]:
        raise InputError(
            f"The split model in {path.parent} lacks {', '.join(missing)}. "
            f"Put all {count} shards in that folder."
        )
    files = [_parsed(shard) for shard in shards]
    for number, (shard, file) in enumerate(zip(shards, files, strict=True)):
        if (file.metadata.get("split.no"), file.metadata.get("split.count")) != (number, count):
            raise InputError(
                f"{shard} is not shard {number + 1} of {count}, whatever its name says. "
                "Download or copy it again."
            )
    tensors = tuple(tensor for file in files for tensor in file.tensors)
    return Header(shards, files[0].metadata, tensors)


def _parsed(path: Path) -> GgufFile:
    try:
        stamp = stamp_of(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if not path.is_file():
        raise InputError(f"{path} is not a file. Name the model's .gguf file.")
    return _parsed_once(path, stamp)


# Room for a few models and their shards; a large vocabulary holds about 10 MB.
@lru_cache(maxsize=32)
def _parsed_once(path: Path, stamp: FileStamp) -> GgufFile:
    return parse_gguf(path)


@lru_cache(maxsize=8)
def header_of(file: ModelFile) -> Header:
    """Remembered, since every trial asks. The file's hash is in the key, so it is never stale."""
    return read_header(Path(file.path))
