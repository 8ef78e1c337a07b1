"""Which file llama.cpp takes for `-hf OWNER/REPO:QUANT`, as in its download.cpp."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from agents.protocol.models import DEFAULT_QUANT, shard_names, without_suffix

DRAFTER_KINDS = ("mtp", "dspark", "dflash", "eagle3")
"""Files named such as `mtp-….gguf`, in the order that llama.cpp prefers them."""
_NO_MODELS = ("imatrix", "mmproj", *(f"{kind}-" for kind in DRAFTER_KINDS))


def model_among(files: Iterable[str], quant: str) -> str | None:
    models = [
        file
        for file in _first_shards(files)
        if not any(word in PurePosixPath(file).name for word in _NO_MODELS)
    ]
    is_default = quant == DEFAULT_QUANT
    for wanted in ("Q4_K_M", "Q8_0") if is_default else (quant,):
        # A whole word, so that F16 is not BF16.
        word = re.compile(rf"(^|[-./]){re.escape(wanted)}[.-]", re.I)
        if found := next(filter(word.search, models), None):
            return found
    return models[0] if is_default and models else None


def companion_among(files: Iterable[str], model: str, keyword: str, quant: str) -> str | None:
    """A projector or a drafter: the nearest to the model by folder, and then by quantisation."""
    tag = "" if quant == DEFAULT_QUANT else quant.upper()
    bits = _bits(tag or _tag_of(model))

    def distance(file: str) -> tuple[int, bool, int]:
        is_exact = bool(tag) and f"-{tag}." in file.upper()
        return -file.count("/"), not is_exact, abs(_bits(_tag_of(file)) - bits)

    above = [
        file
        for file in _first_shards(files)
        if keyword in file and PurePosixPath(model).is_relative_to(PurePosixPath(file).parent)
    ]
    return min(above, key=distance, default=None)


def _first_shards(files: Iterable[str]) -> list[str]:
    return sorted(f for f in files if f.endswith(".gguf") and shard_names(f)[0] == f)


def _tag_of(file: str) -> str:
    found = re.search(r"[-.](\w+)$", without_suffix(file))
    return found[1] if found else ""


def _bits(tag: str) -> int:
    found = re.search(r"\d{1,9}", tag)
    return int(found[0]) if found else 0
