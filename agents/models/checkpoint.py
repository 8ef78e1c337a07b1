"""The one kind of Hugging Face checkpoint that Paddock converts: a plain Llama, as SmolLM is.

The models below accept only what the converter reproduces exactly. A near miss would load and
run, and give subtly wrong text.
"""

from pathlib import Path
from typing import Literal, Self, TypeVar

from pydantic import BaseModel, PositiveInt, ValidationError, model_validator

_Model = TypeVar("_Model", bound=BaseModel)
_Q8_0_BLOCK = 32


class NotConvertible(Exception):
    """Its text is the reason, as a clause."""


class _Rope(BaseModel):
    rope_type: Literal["default"] = "default"
    type: Literal["default"] = "default"
    partial_rotary_factor: Literal[1] = 1
    rope_theta: float | None = None


class LlamaConfig(BaseModel):
    """config.json, with the defaults of transformers."""

    architectures: tuple[Literal["LlamaForCausalLM"]]
    vocab_size: PositiveInt
    hidden_size: PositiveInt
    intermediate_size: PositiveInt
    num_hidden_layers: PositiveInt
    num_attention_heads: PositiveInt
    num_key_value_heads: PositiveInt | None = None
    head_dim: PositiveInt | None = None
    max_position_embeddings: PositiveInt = 2048
    rms_norm_eps: float = 1e-6
    rope_theta: float = 10_000
    rope_parameters: _Rope = _Rope()
    tie_word_embeddings: bool = False
    bos_token_id: int | None = None
    eos_token_id: int | None = None

    hidden_act: Literal["silu"] = "silu"
    attention_bias: Literal[False] = False
    mlp_bias: Literal[False] = False
    rope_interleaved: Literal[False] = False
    partial_rotary_factor: Literal[1] = 1
    rope_scaling: None = None
    sliding_window: None = None
    quantization_config: None = None
    auto_map: None = None

    @property
    def kv_heads(self) -> int:
        return self.num_key_value_heads or self.num_attention_heads

    @property
    def head_size(self) -> int:
        return self.hidden_size // self.num_attention_heads

    @property
    def rope_base(self) -> float:
        return self.rope_parameters.rope_theta or self.rope_theta

    @model_validator(mode="after")
    def _has_plain_sizes(self) -> Self:
        if self.hidden_size % _Q8_0_BLOCK or self.intermediate_size % _Q8_0_BLOCK:
            raise ValueError("rows that are no multiple of Q8_0's 32 values")
        uneven = self.hidden_size % (2 * self.num_attention_heads)
        if uneven or self.head_dim not in (None, self.head_size):
            raise ValueError("a head_dim that is odd, or not hidden_size over the heads")
        return self


class _Digits(BaseModel):
    type: Literal["Digits"]
    individual_digits: Literal[True]


class _ByteLevel(BaseModel):
    type: Literal["ByteLevel"]
    add_prefix_space: Literal[False]
    use_regex: Literal[True] = True


class _SmolLmSplitting(BaseModel):
    type: Literal["Sequence"]
    pretokenizers: tuple[_Digits, _ByteLevel]


class _AddsNoTokens(BaseModel):
    type: Literal["ByteLevel"]


class _Bpe(BaseModel):
    type: Literal["BPE"]
    byte_fallback: Literal[False] = False
    ignore_merges: Literal[False] = False
    vocab: dict[str, int]
    merges: list[str] | list[tuple[str, str]]


class _AddedToken(BaseModel):
    id: int
    content: str
    special: bool


class Tokenizer(BaseModel):
    """tokenizer.json, for the pre-tokenizer that llama.cpp calls `smollm`."""

    normalizer: None = None
    pre_tokenizer: _SmolLmSplitting
    post_processor: _AddsNoTokens | None = None
    model: _Bpe
    added_tokens: list[_AddedToken] = []


class _NamedToken(BaseModel):
    content: str


class TokenizerConfig(BaseModel):
    """tokenizer_config.json."""

    add_bos_token: Literal[False] | None = None
    add_eos_token: Literal[False] | None = None
    add_prefix_space: Literal[False] | None = None
    bos_token: str | _NamedToken | None = None
    eos_token: str | _NamedToken | None = None
    unk_token: str | _NamedToken | None = None
    pad_token: str | _NamedToken | None = None
    chat_template: str | None = None

    def text_of(self, role: str) -> str | None:
        token: str | _NamedToken | None = getattr(self, f"{role}_token")
        return token.content if isinstance(token, _NamedToken) else token


def read_as(kind: type[_Model], path: Path) -> _Model:
    try:
        return kind.model_validate_json(path.read_bytes())
    except ValidationError as error:
        fault = error.errors()[0]
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "value_error":
        found = f"has {fault['ctx']['error']}"
    elif not key:
        found = "is not a JSON object"
    elif fault["type"] == "missing":
        found = f"lacks {key}"
    else:
        found = f"has {key} = {fault['input']!r:.80}"
    raise NotConvertible(f"its {path.name} {found}")
