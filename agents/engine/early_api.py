"""/completion as llama.cpp had it until late 2024, and as forks from before then still do.

It gives no token ids, and its `ignore_eos` bans only one of the tokens that end a reply.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated

from pydantic import BaseModel, Field, JsonValue, ValidationError

from agents.engine.failures import ServerFailure
from agents.engine.replies import Choice, Transcription, error_message, transcription_of, unreadable
from agents.protocol.attempt import Likeliest

_END_TOKEN = re.compile(r"EOG token += (\d{1,9}) ")
_LAST_EVENT = re.compile(rb'\A[^\n]*("stop": ?true|"finish_reason": ?")')


class _Piece(Choice):
    bytes: Annotated[list[Annotated[int, Field(ge=0, le=255)]], Field(fail_fast=True)]
    """The text that it completed, with that of any unlisted tokens before it."""


class _Pieces(BaseModel):
    content: Annotated[list[_Piece], Field(fail_fast=True)] = []


class _Text(BaseModel):
    text: str
    logprobs: _Pieces | None = None
    finish_reason: str | None = None


class _Timings(BaseModel):
    predicted_n: int


class _Event(BaseModel):
    choices: Annotated[list[_Text], Field(max_length=1)] = []
    timings: _Timings | None = None
    error: JsonValue = None


def is_early(props: JsonValue) -> bool:
    """Later builds moved a request's settings under "params"."""
    match props:
        case {"default_generation_settings": {"ignore_eos": _}}:
            return True
    return False


def end_tokens_in(log: str) -> list[int]:
    """The target's. A drafter's are listed after its buffers."""
    return [int(token) for token in _END_TOKEN.findall(log.partition("KV buffer size")[0])]


def with_own_biases(
    body: Mapping[str, JsonValue], end_tokens: Sequence[int], props: JsonValue
) -> Mapping[str, JsonValue]:
    """Make `ignore_eos` ban every end token, and for this request alone.

    A slot keeps its biases, the ban included, until a request names others.
    """
    end_tokens = end_tokens if body.get("ignore_eos") else ()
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


def to_its_end(stream: Iterator[bytes]) -> Iterator[bytes]:
    """A stream stays open for ever if its first event is its last, as after half a character."""
    first = b""
    for data in stream:
        yield data
        if b"\n\n" in (first := first + data):
            break
    if not _LAST_EVENT.search(first):
        yield from stream


def for_token_ids(body: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    """For /v1/completions, which has them, though only among its probabilities.

    Unstreamed, it fails whenever a candidate is a part of a character.
    """
    return {**body, "n_probs": body.get("n_probs") or 1, "stream": True, "timings_per_token": True}


def read_text_completion(
    body: bytes, tokens_of: Callable[[str], list[int]], *, with_probabilities: bool
) -> Transcription:
    lines = (line.removeprefix(b"data: ") for line in body.split(b"\n"))
    try:
        events = [_Event.model_validate_json(line) for line in lines if line.startswith(b"{")]
    except ValidationError as error:
        raise unreadable("The server's reply", error) from None
    text, pieces, count = [], [], 0
    for event in events:
        if event.error:
            message = error_message(event.error)
            raise ServerFailure("bad_reply", f"The server answered with an error: {message}")
        for choice in event.choices:
            text.append(choice.text)
            if choice.logprobs:
                pieces += choice.logprobs.content
                count = event.timings.predicted_n if event.timings else len(pieces)
    if not any(choice.finish_reason for event in events[-1:] for choice in event.choices):
        raise ServerFailure("bad_reply", "The server's reply ended before its last event.")
    token_ids = _token_ids(pieces, count, tokens_of)
    return transcription_of("".join(text), token_ids, pieces if with_probabilities else ())


def counts_the_rest_twice(alone: Likeliest, among_others: Likeliest) -> bool:
    """Whether one token's probability depends on how many are listed, as `rescaled` expects.

    ik_llama.cpp adds the unlisted tokens to the softmax's sum twice. Left so, a sound build seems
    to differ from upstream by more than the output check allows.
    """

    def apart(one: Likeliest, other: Likeliest) -> float:
        return abs(one[0][1] - other[0][1])

    return apart(rescaled(alone), rescaled(among_others)) < apart(alone, among_others)


def rescaled(listed: Likeliest) -> Likeliest:
    """Tokens that truly hold S of the probability were given S / (2 - S) of it."""
    shift = math.log(2 / (1 + sum(math.exp(logprob) for _, logprob in listed)))
    return tuple((token, min(round(logprob + shift, 5), 0.0)) for token, logprob in listed)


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
