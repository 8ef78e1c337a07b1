"""/completion as llama.cpp had it until late 2024, and as forks from before then still do.

It gives no token ids, and its `ignore_eos` bans only one of the tokens that end a reply.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated

from pydantic import BaseModel, Field, JsonValue, ValidationError

from agents.engine.replies import Choice, Transcription, transcription_of, unreadable

_END_TOKEN = re.compile(r"EOG token += (\d{1,9}) ")


class _Piece(Choice):
    bytes: Annotated[list[Annotated[int, Field(ge=0, le=255)]], Field(fail_fast=True)]
    """The text that it completed, with that of any unlisted tokens before it."""


class _Pieces(BaseModel):
    content: Annotated[list[_Piece], Field(fail_fast=True)] = []


class _Text(BaseModel):
    text: str
    logprobs: _Pieces | None = None


class _Usage(BaseModel):
    completion_tokens: int


class _Reply(BaseModel):
    choices: tuple[_Text]
    usage: _Usage


def is_early(props: JsonValue) -> bool:
    """Later builds moved a request's settings under "params"."""
    match props:
        case {"default_generation_settings": {"ignore_eos": _}}:
            return True
    return False


def end_tokens_in(log: str) -> list[int]:
    """The target's. A drafter's are listed after its buffers."""
    return [int(token) for token in _END_TOKEN.findall(log.partition("KV buffer size")[0])]


def without_ends(
    body: Mapping[str, JsonValue], end_tokens: Sequence[int], props: JsonValue
) -> Mapping[str, JsonValue]:
    """Make `ignore_eos` ban them all, as it does in later builds."""
    if not body.get("ignore_eos") or len(end_tokens) < 2:
        return body
    own = body.get("logit_bias")
    if isinstance(own, dict):
        return {**body, "logit_bias": own | {str(token): False for token in end_tokens}}
    if not isinstance(own, list):
        own = _biases_of_flags(props)
    bans: list[JsonValue] = [[token, False] for token in end_tokens]
    return {**body, "logit_bias": own + bans}


def _biases_of_flags(props: JsonValue) -> list[JsonValue]:
    """A request's biases replace them. JSON shows a ban as null."""
    match props:
        case {"default_generation_settings": {"logit_bias": list(biases)}}:
            pairs = (each for each in biases if isinstance(each, list) and len(each) == 2)
            return [[token, False if bias is None else bias] for token, bias in pairs]
    return []


def read_text_completion(
    body: bytes, tokens_of: Callable[[str], list[int]], *, with_probabilities: bool
) -> Transcription:
    """Read a reply of /v1/completions, which has token ids only among its probabilities."""
    try:
        reply = _Reply.model_validate_json(body)
    except ValidationError as error:
        raise unreadable("The server's reply", error) from None
    [choice] = reply.choices
    pieces = choice.logprobs.content if choice.logprobs else []
    token_ids = _token_ids(pieces, reply.usage.completion_tokens, tokens_of)
    return transcription_of(choice.text, token_ids, pieces if with_probabilities else ())


def _token_ids(
    pieces: Sequence[_Piece], count: int, tokens_of: Callable[[str], list[int]]
) -> list[int]:
    """A token that ends inside a character is not listed, so the tokenizer is asked for it.

    Where that does not add up to `count`, the ids end before the first doubtful character.
    """
    if len(pieces) == count:
        return [piece.id for piece in pieces]
    ids: list[int] = []
    doubtful = []
    resolved = True
    for piece in pieces:
        tokens = [piece.id]
        if not (text := bytes(piece.bytes)).isascii():
            tokens = tokens_of(text.decode(errors="replace"))
            resolved &= tokens[-1:] == [piece.id]
            if tokens != [piece.id]:
                doubtful.append(len(ids))
        ids += tokens
    return ids if resolved and len(ids) == count else ids[: min(doubtful, default=len(ids))]
