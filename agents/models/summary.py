"""A model and its drafter: the JSON of `paddock inspect`."""

import math
from collections import Counter
from pathlib import Path

from agents.models.compatibility import drafter_problems
from agents.models.header import read_header
from agents.system.frozen import Frozen


class ModelSummary(Frozen):
    path: str
    """The first shard, if the model is split."""
    shards: int
    size_bytes: int
    architecture: str | None
    name: str | None
    parameters: int
    blocks: int | None
    context_length: int | None
    vocabulary_size: int | None
    tokenizer: str | None
    pre_tokenizer: str | None
    bos_token_id: int | None
    eos_token_id: int | None
    has_chat_template: bool
    quantisation: str | None
    tensor_types: dict[str, int]
    """How many tensors there are of each type, the commonest first."""
    unknown_tensor_types: tuple[int, ...]
    """Type ids from a fork, or from a llama.cpp newer than this release."""
    has_mtp_head: bool
    forks: tuple[str, ...] = ()
    """Whose those types are, where that is known."""


def summarise(path: Path) -> ModelSummary:
    header = read_header(path)
    types = Counter(tensor.type_name for tensor in header.tensors)
    foreign = [tensor for tensor in header.tensors if not tensor.type or tensor.type.fork]
    return ModelSummary(
        path=str(header.path),
        shards=len(header.shards),
        size_bytes=sum(shard.stat().st_size for shard in header.shards),
        architecture=header.architecture,
        name=header.text("general.name"),
        parameters=sum(math.prod(tensor.shape) for tensor in header.tensors),
        blocks=header.integer("{arch}.block_count"),
        context_length=header.context_length,
        vocabulary_size=header.vocabulary_size,
        tokenizer=header.text("tokenizer.ggml.model"),
        pre_tokenizer=header.text("tokenizer.ggml.pre"),
        bos_token_id=header.integer("tokenizer.ggml.bos_token_id"),
        eos_token_id=header.integer("tokenizer.ggml.eos_token_id"),
        has_chat_template=bool(header.text("tokenizer.chat_template")),
        quantisation=header.quantisation,
        tensor_types=dict(types.most_common()),
        unknown_tensor_types=tuple(sorted({tensor.type_id for tensor in foreign})),
        forks=tuple(sorted({t.type.fork for t in foreign if t.type and t.type.fork})),
        has_mtp_head=header.has_mtp_head,
    )


class Inspection(ModelSummary):
    draft: ModelSummary | None = None
    problems: tuple[str, ...] = ()
    """Every reason why the drafter can't serve the model."""


def inspect_models(model: Path, draft: Path | None) -> Inspection:
    summary = dict(summarise(model))
    if draft is None:
        return Inspection(**summary)
    problems = drafter_problems(read_header(model), read_header(draft))
    return Inspection(**summary, draft=summarise(draft), problems=tuple(problems))
