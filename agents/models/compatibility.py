"""Whether a drafter can serve a target, judged before any load.

The rules are llama.cpp's. Where the header leaves doubt, nothing is refused: the load decides.
"""

from collections.abc import Collection, Iterator
from typing import Literal

from agents.models.header import Header

_Kind = Literal["simple", "mtp", "dflash", "eagle3"]
_KIND_OF_SPEC_TYPE: dict[str, _Kind] = {
    "draft-simple": "simple",
    "draft-mtp": "mtp",
    "draft-eagle3": "eagle3",
    "draft-dflash": "dflash",
    "draft-dflash2": "dflash",
    "draft-dspark": "dflash",
    "draft-lilicorr": "dflash",
}
_DESCRIPTIONS: dict[_Kind, str] = {
    "simple": "an ordinary model",
    "mtp": "a model with an MTP head",
    "dflash": "a DFlash drafter",
    "eagle3": "an EAGLE-3 drafter",
}

# llama.cpp's own limits for an ordinary drafter.
_MAX_SIZE_DIFFERENCE = 128
_FIRST_COMPARED_TOKEN = 5
# Relatives rename a few hundred reserved tokens; another vocabulary differs nearly everywhere.
_MAX_RENAMED_SHARE = 0.05
_DEFAULT_BLOCK = 16
_BPE_TOKENIZERS = {"gpt2", "gemma4", "hybriddna", "whitespace"}


def needs_a_drafter(spec_type: str) -> bool:
    """An MTP head can be in the model itself."""
    return _KIND_OF_SPEC_TYPE.get(spec_type) not in (None, "mtp")


def drafter_problems(
    target: Header, drafter: Header, spec_types: Collection[str] = ()
) -> list[str]:
    """Every reason why `drafter` can't serve `target`, each a sentence with its remedy.

    With no `draft-*` among `spec_types`, the drafter is judged as the kind that its header shows.
    """
    kind = drafter_kind(drafter)
    drafting = sorted(name for name in spec_types if name.startswith("draft-"))
    asked = {name: _KIND_OF_SPEC_TYPE[name] for name in drafting if name in _KIND_OF_SPEC_TYPE}
    if kind == "mtp" and "draft-simple" in asked and not can_only_draft(drafter):
        kind = "simple"
    problems = []
    # A type that is not known here is a fork's, with rules of its own.
    known = len(asked) == len(drafting)
    if asked and known and kind not in asked.values():
        problems += [
            f"spec-type {name} needs {_DESCRIPTIONS[needed]}, but the drafter is "
            f"{_DESCRIPTIONS[kind]}. Use spec-type draft-{kind}, or another drafter."
            for name, needed in asked.items()
        ]
    if kind == "simple" and (known or "draft-simple" in asked):
        mismatches = [*_strict_mismatches(target, drafter)]
    else:
        mismatches = [*_renamed_tokens(target, drafter, _MAX_RENAMED_SHARE)]
        mismatches += _hidden_state_mismatches(target, drafter, kind)
    mismatches += _special_tokens_out_of_reach(target, drafter)
    return problems + [f"{each}. Use a drafter made for this model." for each in mismatches]


def mtp_problem(target: Header) -> str | None:
    """Why `draft-mtp` can't run on `target` alone, with no drafter file."""
    if target.has_mtp_head:
        return None
    return (
        f"spec-type draft-mtp needs an MTP head, and {target.path.name} has none. Use a GGUF that "
        "keeps its nextn tensors, or name a separate MTP file as `draft`."
    )


def longest_draft(drafter: Header) -> int | None:
    """DFlash drafts one block, which begins with the last token. None: no limit is known."""
    if drafter.architecture != "dflash":
        return None
    block = drafter.integer("dflash.block_size") or _DEFAULT_BLOCK
    is_dspark = any(tensor.name.startswith("markov_w1") for tensor in drafter.tensors)
    uses_whole_block = is_dspark and drafter.flag("dflash.sample_from_anchor") is not False
    return block if uses_whole_block else block - 1


def drafter_kind(drafter: Header) -> _Kind:
    architecture = drafter.architecture or ""
    if "dflash" in architecture or "dspark" in architecture:
        return "dflash"
    if "eagle" in architecture:
        return "eagle3"
    if drafter.has_mtp_head or "mtp" in architecture or "assistant" in architecture:
        return "mtp"
    return "simple"


def can_only_draft(file: Header) -> bool:
    """It reads another model's states, so it is no model by itself."""
    kind = drafter_kind(file)
    if kind != "mtp":
        return kind != "simple"
    first_block = any(tensor.name.startswith("blk.0.") for tensor in file.tensors)
    all_heads = file.declared_mtp_layers == file.integer("{arch}.block_count")
    return "assistant" in (file.architecture or "") or all_heads or not first_block


def spec_type_to_pin(drafter: Header) -> str | None:
    """What a build must be told of this drafter. None: the choice is the build's.

    Builds differ in how they run a whole model that has an MTP head, and in which of DFlash's
    types they choose. They tell those from a file's first shard alone.
    """
    kind = drafter_kind(drafter)
    if kind == "mtp" and not can_only_draft(drafter):
        return None
    return None if kind == "dflash" and len(drafter.shards) == 1 else f"draft-{kind}"


def _strict_mismatches(target: Header, drafter: Header) -> Iterator[str]:
    wanted, found = (each.text("tokenizer.ggml.model") for each in (target, drafter))
    if wanted != found and not {wanted, found} <= _BPE_TOKENIZERS:
        yield f"The drafter's tokenizer is {found}, and the target's is {wanted}"
    for role in ("bos", "eos"):
        adds = (_adds(target, role), _adds(drafter, role))
        ids = tuple(_special_id(each, role) for each in (target, drafter))
        if None not in adds and adds[0] != adds[1]:
            one, other = ("target", "drafter") if adds[0] else ("drafter", "target")
            yield f"The {one} adds its {role} token to each prompt, and the {other} does not"
        elif all(adds) and None not in ids and ids[0] != ids[1]:
            yield f"The drafter's {role} id is {ids[1]:,}, and the target's is {ids[0]:,}"
    size, own_size = target.vocabulary_size, drafter.vocabulary_size
    if size and own_size and abs(size - own_size) > _MAX_SIZE_DIFFERENCE:
        yield (
            f"The drafter's vocabulary has {own_size:,} tokens and the target's {size:,}; "
            f"llama.cpp allows a difference of {_MAX_SIZE_DIFFERENCE}"
        )
    yield from _renamed_tokens(target, drafter, allowed_share=0)


def _renamed_tokens(target: Header, drafter: Header, allowed_share: float) -> Iterator[str]:
    if not target.tokens or not drafter.tokens or target.tokens == drafter.tokens:
        return
    pairs = enumerate(zip(target.tokens, drafter.tokens, strict=False))
    differing = [
        (id_, texts) for id_, texts in pairs if id_ >= _FIRST_COMPARED_TOKEN and len(set(texts)) > 1
    ]
    shared = min(target.tokens.count, drafter.tokens.count)
    if len(differing) > allowed_share * shared:
        first, texts = differing[0]
        wanted, found = (text.decode(errors="replace") for text in texts)
        yield (
            f"The vocabularies differ at {len(differing):,} of {shared:,} ids: token {first:,} "
            f"is {found!r} for the drafter and {wanted!r} for the target"
        )


def _special_tokens_out_of_reach(target: Header, drafter: Header) -> Iterator[str]:
    size = target.vocabulary_size
    for role in ("bos", "eos"):
        id_ = _special_id(drafter, role)
        if size and id_ and id_ >= size + _MAX_SIZE_DIFFERENCE:
            yield f"The drafter's {role} id {id_:,} is outside the target's vocabulary of {size:,}"


def _hidden_state_mismatches(target: Header, drafter: Header, kind: _Kind) -> Iterator[str]:
    width = target.integer("{arch}.embedding_length")
    layers = drafter.integers("{arch}.target_layers")
    blocks = target.integer("{arch}.block_count")
    if layers and blocks and max(layers) > blocks:
        yield f"The drafter reads the target's layer {max(layers)}, and the target has {blocks}"

    expected = None
    fusion = next((each for each in drafter.tensors if each.name == "fc.weight"), None)
    if kind == "mtp":
        expected = drafter.integer("{arch}.embedding_length_out")
        expected = expected or drafter.integer("{arch}.embedding_length")
        if expected == target.integer("{arch}.embedding_length_out"):
            return
        if drafter.integer("{arch}.embedding_length") == width:
            return
    elif layers and fusion and fusion.shape:
        expected = fusion.shape[0] // len(layers)
    if width and expected and width != expected:
        yield f"The drafter reads hidden states {expected:,} wide, and the target's are {width:,}"


def _special_id(header: Header, role: str) -> int | None:
    return header.integer(f"tokenizer.ggml.{role}_token_id")


def _adds(header: Header, role: str) -> bool | None:
    """None where llama.cpp decides by a table of pre-tokenizers, which changes between builds."""
    tokenizer = header.text("tokenizer.ggml.model")
    if role == "bos" and "gemma4" in (tokenizer, header.text("tokenizer.ggml.pre")):
        return None
    declared = header.flag(f"tokenizer.ggml.add_{role}_token")
    if declared is None and tokenizer == "llama":
        return role == "bos"
    if declared is None and tokenizer == "gpt2" and role == "eos":
        return False
    return declared
