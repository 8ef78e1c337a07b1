"""The names and layouts of tensor types. Forks give one number to different types."""

import math
from collections.abc import Sequence
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

# Up to these, every llama.cpp means the same by a number. Forks parted from upstream after them.
LAST_AGREED_TYPE = 30
LAST_AGREED_FILE_TYPE = 32


class TensorType(NamedTuple):
    name: str
    block_values: int
    block_bytes: int
    row_bytes: int = 0
    """What each row holds beside its blocks, such as a scale."""
    fork: str | None = None

    def size_bytes(self, shape: Sequence[int]) -> int:
        blocks = math.prod(shape) // self.block_values
        return blocks * self.block_bytes + math.prod(shape[1:]) * self.row_bytes


_PRISM = "PrismML's llama.cpp"
_NOT_IN_THE_PACKAGE = (
    (42, TensorType("Q2_0", 64, 18)),
    (43, TensorType("F8_E4M3", 1, 1)),
    # PQ2_0's layout, under the number that it had before upstream took that for its own.
    (42, TensorType("Q2_0_G128", 128, 34, fork=f"an older release of {_PRISM}")),
    (142, TensorType("PQ2_0", 128, 34, fork=_PRISM)),
    (143, TensorType("PTQ1_0", 128, 28, fork=_PRISM)),
)
# As in ik_llama.cpp's ggml.c, without those that only activations have.
_IK: dict[int, tuple[str, int, int] | tuple[str, int, int, int]] = {
    133: ("Q6_0", 32, 26), 134: ("IQ1_BN", 64, 13, 2), 135: ("IQ2_BN", 64, 16, 4),
    137: ("IQ2_K", 256, 76), 138: ("IQ3_K", 256, 110), 139: ("IQ4_K", 256, 144),
    140: ("IQ5_K", 256, 176), 141: ("IQ6_K", 256, 212), 144: ("IQ4_KS", 256, 136, 4),
    145: ("IQ2_KS", 256, 70, 2), 146: ("IQ4_KSS", 256, 128, 4), 151: ("Q8_KV", 32, 32, 8),
    152: ("IQ5_KS", 256, 168, 4), 153: ("IQ2_KT", 256, 68, 4), 154: ("IQ3_KT", 256, 100, 4),
    155: ("IQ4_KT", 256, 128, 4), 156: ("IQ3_KS", 256, 102, 2), 157: ("IQ2_KL", 256, 86, 2),
    158: ("IQ1_KT", 256, 56, 4), 202: ("Q4_0_R8", 32, 18), 206: ("Q5_0_R4", 32, 22),
    208: ("Q8_0_R8", 32, 34), 210: ("Q2_K_R4", 256, 84), 211: ("Q3_K_R4", 256, 110),
    212: ("Q4_K_R4", 256, 144), 213: ("Q5_K_R4", 256, 176), 214: ("Q6_K_R4", 256, 210),
    216: ("IQ2_XXS_R4", 256, 66), 217: ("IQ2_XS_R4", 256, 74), 218: ("IQ3_XXS_R4", 256, 98),
    219: ("IQ1_S_R4", 32, 6, 2), 220: ("IQ4_NL_R4", 32, 18), 221: ("IQ3_S_R4", 256, 110),
    222: ("IQ2_S_R4", 256, 82), 223: ("IQ4_XS_R8", 256, 136), 229: ("IQ1_M_R4", 32, 7, 2),
    230: ("BF16_R16", 1, 2), 233: ("Q6_0_R4", 32, 26), 335: ("IQ2_BN_R4", 64, 16, 4),
    337: ("IQ2_K_R4", 256, 76), 338: ("IQ3_K_R4", 256, 110), 339: ("IQ4_K_R4", 256, 144),
    340: ("IQ5_K_R4", 256, 176), 344: ("IQ4_KS_R4", 256, 136, 4), 352: ("IQ5_KS_R4", 256, 168, 4),
    353: ("MXFP4_R8", 32, 17), 397: ("Q8_K_R16", 256, 258), 398: ("Q8_KV_R8", 32, 32, 4),
    399: ("Q8_K_R8", 256, 258),
}  # fmt: skip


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
    """Upstream's, as far as the `gguf` package knows them."""
    sizes = _constants()["GGML_QUANT_SIZES"]
    return {int(kind): TensorType(kind.name, *block) for kind, block in sizes.items()}


def meanings_of(type_id: int) -> set[TensorType]:
    known = {kind for number, kind in _NOT_IN_THE_PACKAGE if number == type_id}
    if type_id in tensor_types():
        known.add(tensor_types()[type_id])
    if type_id in _IK:
        known.add(TensorType(*_IK[type_id])._replace(fork="ik_llama.cpp"))
    return known


def file_type_name(type_id: int | None) -> str | None:
    """Such as Q4_K_M. None unless the number names one of upstream's quantisations."""
    kinds = _constants()["LlamaFileType"]
    return next((kind.name.partition("_")[2] for kind in kinds if kind == type_id), None) or None
