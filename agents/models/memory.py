"""The memory that a config's weights and cache take, from the headers alone."""

import re
from collections import defaultdict
from dataclasses import astuple, dataclass, replace

from agents.models.gguf_file import Tensor
from agents.models.header import Header
from agents.models.kv_cache import BlockCache, block_cache, cache_is_understood, rolls_back
from agents.models.tensor_types import tensor_types
from agents.protocol.tensor_placement import Override

# llama.cpp rounds each slot's cache up to this.
_CELL_PADDING = 256
_BLOCK_TENSOR = re.compile(r"blk\.(\d{1,9})\.(.+)", re.ASCII)
# Tables that are looked up rather than multiplied. llama.cpp keeps them on the host.
_LOOKUP_TABLE = re.compile(r"(token_embd|position_embd|token_types|value_embd)\.")


@dataclass(frozen=True)
class ServingShape:
    context_tokens: int
    """Over all slots, as `--ctx-size` gives it; 0 for the model's own length."""
    slots: int = 1
    gpu_layers: int | None = None
    """None for all."""
    draft_gpu_layers: int | None = None
    cache_type_k: str = "f16"
    cache_type_v: str = "f16"
    ubatch: int = 512
    kv_on_device: bool = True
    overrides: tuple[Override, ...] | None = ()
    """None: there are some, and it is not known what they move."""
    draft_overrides: tuple[Override, ...] | None = ()
    on_gpu: bool = True
    """If not, the figures are the host's RAM."""
    embedded_mtp: bool = False
    """Whether `draft-mtp` runs the target's own head."""
    swa_full: bool = False
    rollback_tokens: int = 0
    """For how many drafted tokens a recurrent block keeps a copy of its state."""


@dataclass(frozen=True)
class Floor:
    """With less free than their sum, a config can't fit."""

    weights: int
    cache: int
    speculation: int = 0
    """A drafter's weights, and the recurrent states that a rejected draft is rolled back to."""
    buffers: int = 0

    @property
    def total_bytes(self) -> int:
        return sum(astuple(self))


@dataclass(frozen=True)
class MemoryEstimate:
    weights_bytes: int
    kv_bytes: int
    drafter_bytes: int
    """Its weights and cache."""
    floor: Floor
    host_floor_bytes: int
    """The floor of the RAM of a card's host: the weights and cache that its CPU works on."""

    @property
    def total_bytes(self) -> int:
        """Without compute buffers and the driver's own, which no header shows."""
        return self.weights_bytes + self.kv_bytes + self.drafter_bytes


@dataclass(frozen=True)
class _Block:
    number: int
    tensors: list[Tensor]
    cache: BlockCache
    is_mtp: bool


def estimate_memory(target: Header, drafter: Header | None, shape: ServingShape) -> MemoryEstimate:
    """For a config on several cards, the sum over them."""
    context_tokens = shape.context_tokens or target.context_length or 0
    shape = replace(shape, context_tokens=context_tokens, slots=max(shape.slots, 1))
    if not shape.on_gpu:
        shape = replace(shape, gpu_layers=None, draft_gpu_layers=None, kv_on_device=True)
        shape = replace(shape, overrides=(), draft_overrides=())
    model = _Placed(target, shape)
    floor, host_floor_bytes = model.floor(), model.host_floor_bytes()
    drafter_bytes = 0
    if drafter:
        # The drafter's cache types have flags of their own, so its cache is not in the floor.
        own = replace(shape, gpu_layers=shape.draft_gpu_layers, embedded_mtp=True)
        own = replace(own, overrides=shape.draft_overrides, rollback_tokens=0)
        draft = _Placed(drafter, replace(own, cache_type_k="f16", cache_type_v="f16"))
        drafter_bytes = draft.weights_bytes() + draft.kv_bytes()
        # On the host, two mappings of one file share their pages.
        if shape.on_gpu or drafter.path != target.path:
            floor = replace(floor, speculation=floor.speculation + draft.floor().weights)
        if drafter.path != target.path:
            host_floor_bytes += draft.host_floor_bytes(with_cache=False)
    return MemoryEstimate(
        weights_bytes=model.weights_bytes(),
        kv_bytes=model.kv_bytes(),
        drafter_bytes=drafter_bytes,
        floor=floor,
        host_floor_bytes=host_floor_bytes,
    )


class _Placed:
    """The part of one model that lands on the device."""

    def __init__(self, header: Header, shape: ServingShape) -> None:
        self._header = header
        self._shape = shape
        self._outside_blocks: list[Tensor] = []
        by_block = defaultdict[int, dict[str, Tensor]](dict)
        for tensor in header.tensors:
            if match := _BLOCK_TENSOR.fullmatch(tensor.name):
                by_block[int(match[1])][match[2]] = tensor
            else:
                self._outside_blocks.append(tensor)
        self._count = header.integer("{arch}.block_count") or len(by_block)
        first_mtp = self._count - header.declared_mtp_layers
        self._blocks = [
            _Block(n, [*tensors.values()], block_cache(header, n, tensors), n >= first_mtp)
            for n, tensors in by_block.items()
            if n < self._count and (n < first_mtp or shape.embedded_mtp)
        ]
        # The output counts as a layer, and is the first to be offloaded.
        everything = shape.gpu_layers is None or shape.gpu_layers < 0
        self._layers = self._count + 1 if everything else shape.gpu_layers or 0
        self._offloaded = [b for b in self._blocks if b.number > self._count - self._layers]

    def weights_bytes(self) -> int:
        tensors = [tensor for block in self._offloaded for tensor in block.tensors]
        if not self._shape.on_gpu:
            return _size(tensors + self._outside_blocks)
        if self._layers:
            tensors += {*_without_tables(self._outside_blocks), *self._output()}
        return _size([tensor for tensor in tensors if not self._sent_to_host(tensor)])

    def kv_bytes(self) -> int:
        shape = self._shape
        per_slot = _padded(shape.context_tokens // shape.slots)
        total = 0.0
        for block in self._offloaded if shape.kv_on_device else ():
            cells, window = per_slot, block.cache.window_tokens
            if window and not shape.swa_full:
                cells = min(cells, _padded(window + shape.ubatch))
            total += cells * self._bytes_per_token(block, unknown_type=2) + block.cache.state_bytes
        return int(total * shape.slots) + self._rollback_bytes()

    def _rollback_bytes(self) -> int:
        shape = self._shape
        blocks = self._offloaded if shape.kv_on_device and rolls_back(self._header) else ()
        return shape.rollback_tokens * shape.slots * sum(b.cache.state_bytes for b in blocks)

    def floor(self) -> Floor:
        """Only what every build puts on the device, whatever the flags that are not known here."""
        shape = self._shape
        blocks = [block for block in self._offloaded if not block.is_mtp]
        tensors = _without_tables([tensor for block in blocks for tensor in block.tensors])
        # Older builds offload the output last.
        if self._layers > self._count:
            tensors += self._output()
        stay = [tensor for tensor in tensors if not self._sent_to_host(tensor)]
        weights_bytes = 0 if shape.overrides is None else _size(stay)
        cache_bytes = self._least_cache_bytes(blocks if shape.kv_on_device else [])
        return Floor(weights_bytes, cache_bytes, self._rollback_bytes())

    def host_floor_bytes(self, *, with_cache: bool = True) -> int:
        """Experts count in full: those that don't fit would be read from disk while it is timed."""
        shape = self._shape
        if not shape.on_gpu:
            return 0
        blocks = [block for block in self._blocks if not block.is_mtp]
        # Older builds offload one block more, in place of the output.
        left = [block for block in blocks if block.number < self._count - self._layers]
        behind = {tensor for block in left for tensor in block.tensors}
        behind.update(() if self._layers else self._output())
        tensors = _without_tables([t for block in blocks for t in block.tensors]) + self._output()
        stay = [tensor for tensor in tensors if self._sent_to_host(tensor, tensor in behind)]
        weights_bytes = 0 if shape.overrides is None else _size(stay)
        cached = left if shape.kv_on_device else blocks
        return weights_bytes + self._least_cache_bytes(cached if with_cache else [])

    def _sent_to_host(self, tensor: Tensor, otherwise: bool = False) -> bool:
        overrides = self._shape.overrides or ()
        return next((o.to_host for o in overrides if o.pattern.search(tensor.name)), otherwise)

    def _least_cache_bytes(self, blocks: list[_Block]) -> int:
        if not cache_is_understood(self._header):
            return 0
        cells = self._shape.context_tokens // self._shape.slots * self._shape.slots
        return int(
            sum(
                min(cells, block.cache.window_tokens or cells)
                * self._bytes_per_token(block, unknown_type=0)
                + block.cache.state_bytes * self._shape.slots
                for block in blocks
            )
        )

    def _output(self) -> list[Tensor]:
        """A model with tied embeddings gets a copy of them as its output."""
        named = {tensor.name: tensor for tensor in self._outside_blocks}
        output = named.get("output.weight") or named.get("token_embd.weight")
        return [output] if output else []

    def _bytes_per_token(self, block: _Block, unknown_type: float) -> float:
        sizes = {t.name.lower(): t.block_bytes / t.block_values for t in tensor_types().values()}
        key = sizes.get(self._shape.cache_type_k.lower(), unknown_type)
        value = sizes.get(self._shape.cache_type_v.lower(), unknown_type)
        return block.cache.key_values * key + block.cache.value_values * value


def _without_tables(tensors: list[Tensor]) -> list[Tensor]:
    return [tensor for tensor in tensors if not _LOOKUP_TABLE.search(tensor.name)]


def _size(tensors: list[Tensor]) -> int:
    return sum(tensor.size_bytes for tensor in tensors)


def _padded(cells: int) -> int:
    return cells + -cells % _CELL_PADDING
