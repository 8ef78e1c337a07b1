"""Reading llama-server's replies. Every build's dialect ends up as the same raw counts."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError
from pydantic_core import from_json

from agents.engine.failures import ServerFailure
from agents.protocol.attempt import Likeliest, Rivals

# What the store's columns hold.
_Count = Annotated[int, Field(ge=0, le=2**31 - 1)]
_Milliseconds = Annotated[float, Field(ge=0, le=1e12)]
_StopType = Annotated[str, Field(pattern=r"^\w{0,32}$")]
LOG_GAP = "bytes left out]"
# The log probability that stands for 0.
_NEVER = -100.0


class Timings(BaseModel):
    """The server's own rates are left out: builds differ in whether they count the first token."""

    model_config = ConfigDict(allow_inf_nan=False)

    cache_n: _Count | None = None
    prompt_n: _Count
    prompt_ms: _Milliseconds
    predicted_n: _Count
    predicted_ms: _Milliseconds
    draft_n: _Count | None = None
    draft_n_accepted: _Count | None = None


class _Bias(BaseModel):
    token: _Count


class _Settings(BaseModel):
    logit_bias: Annotated[list[_Bias | tuple[_Count, float | None]], Field(fail_fast=True)] = []


class _Event(BaseModel):
    content: str = ""
    tokens: Annotated[list[_Count], Field(fail_fast=True)] = []
    stop: bool = False
    stop_type: _StopType | None = None
    stopped_eos: bool = False
    stopped_word: bool = False
    stopped_limit: bool = False
    truncated: bool = False
    tokens_evaluated: _Count | None = None
    timings: Annotated[dict[str, JsonValue], Field(max_length=100)] | None = None
    generation_settings: _Settings | None = None
    error: JsonValue = None

    @property
    def brings_a_token(self) -> bool:
        """A build that gives no ids sends an event for each token, even one without text."""
        unnamed = "tokens" not in self.model_fields_set and "content" in self.model_fields_set
        return bool(self.tokens or self.content) or (unnamed and not self.stop)

    @property
    def why_stopped(self) -> str | None:
        flags = {"eos": self.stopped_eos, "word": self.stopped_word, "limit": self.stopped_limit}
        return self.stop_type or next((name for name, is_set in flags.items() if is_set), None)


class _Candidate(BaseModel):
    id: int
    logprob: float | None = None


class Choice(_Candidate):
    top_logprobs: Annotated[list[_Candidate], Field(fail_fast=True)] = []


class _Whole(BaseModel):
    content: str
    tokens: Annotated[list[_Count], Field(fail_fast=True)]
    completion_probabilities: Annotated[list[Choice], Field(fail_fast=True)] = []


@dataclass(frozen=True)
class Chunk:
    at_ms: float
    """Since the request was sent."""
    data: bytes


@dataclass(frozen=True)
class Completion:
    text: str
    token_ids: tuple[int, ...]
    """Empty from a build that gives none."""
    timings: Timings
    raw_timings: dict[str, JsonValue]
    cached_tokens: int
    stop_type: str | None
    truncated: bool
    ttft_ms: float
    last_token_ms: float
    wall_ms: float
    biased_tokens: tuple[int, ...] = ()
    """By the request, `ignore_eos` included."""

    @property
    def finished(self) -> bool:
        """It came to its own end."""
        return self.stop_type in ("eos", "word")


@dataclass(frozen=True)
class Transcription:
    text: str
    token_ids: tuple[int, ...]
    rivals: tuple[Rivals, ...]
    likeliest: tuple[Likeliest, ...]


def read_completion(chunks: Sequence[Chunk]) -> Completion:
    """Read a streamed /completion reply."""
    pieces: list[str] = []
    token_ids: list[int] = []
    first_ms = last_ms = None
    wall_ms, last = 0.0, _Event()
    try:
        for wall_ms, last in _events(chunks):
            if last.brings_a_token:
                pieces.append(last.content)
                token_ids += last.tokens
                first_ms, last_ms = wall_ms if first_ms is None else first_ms, wall_ms
        if not last.stop:
            raise ServerFailure("bad_reply", "The server's reply ended before its last event.")
        timings = Timings.model_validate(last.timings)
    except ValidationError as error:
        raise unreadable("The server's reply", error) from None
    settings = last.generation_settings or _Settings()
    cached = timings.cache_n
    if cached is None:
        cached = max(0, (last.tokens_evaluated or 0) - timings.prompt_n)
    return Completion(
        text="".join(pieces),
        token_ids=tuple(token_ids),
        timings=timings,
        raw_timings={name: storable(value) for name, value in (last.timings or {}).items()},
        cached_tokens=cached,
        stop_type=last.why_stopped,
        truncated=last.truncated,
        ttft_ms=wall_ms if first_ms is None else first_ms,
        last_token_ms=wall_ms if last_ms is None else last_ms,
        wall_ms=wall_ms,
        biased_tokens=tuple(b.token if isinstance(b, _Bias) else b[0] for b in settings.logit_bias),
    )


def read_transcription(body: bytes) -> Transcription:
    """Read an unstreamed reply: a stream leaves out tokens that end inside a character."""
    try:
        whole = _Whole.model_validate_json(body)
    except ValidationError as error:
        raise unreadable("The server's reply", error) from None
    return transcription_of(whole.content, whole.tokens, whole.completion_probabilities)


def transcription_of(text: str, tokens: Sequence[int], choices: Sequence[Choice]) -> Transcription:
    rivals: list[Rivals] = []
    likeliest: list[Likeliest] = []
    at = 0
    # Those tokens have no probabilities either.
    for token in tokens if choices else ():
        listed = at < len(choices) and choices[at].id == token
        rivals.append(_rivals(choices[at]) if listed else ())
        likeliest.append(_likeliest(choices[at]) if listed else ())
        at += listed
    return Transcription(text, tuple(tokens), tuple(rivals), tuple(likeliest))


def _likeliest(choice: Choice) -> Likeliest:
    """What is no probability, as after a NaN in a kernel, reads as none at all."""
    return tuple(
        (each.id, round(logprob, 5) if logprob is not None and _NEVER < logprob <= 0 else _NEVER)
        for each in choice.top_logprobs
        for logprob in [each.logprob]
    )


def _rivals(choice: Choice) -> Rivals:
    """A likelier token than the chosen one was banned, as `ignore_eos` bans the end."""
    gaps = [
        (choice.logprob - other.logprob, other.id)
        for other in choice.top_logprobs
        if other.id != choice.id and choice.logprob is not None and other.logprob is not None
    ]
    return tuple((token, gap) for gap, token in sorted(g for g in gaps if 0 <= g[0] < math.inf))


def unreadable(what: str, error: ValidationError) -> ServerFailure:
    problem = error.errors(include_input=False)[0]
    where = ".".join(map(str, problem["loc"]))[:100] or "as a whole"
    return ServerFailure("bad_reply", f"{what} can't be read ({where}: {problem['msg']}).")


def json_of(body: bytes | str) -> JsonValue:
    """None if it is not JSON."""
    try:
        value: JsonValue = from_json(body)
    except ValueError:
        return None
    return value


def storable(value: JsonValue) -> JsonValue:
    """JSON has no NaN and no infinity."""
    if isinstance(value, dict):
        return {name: storable(each) for name, each in value.items()}
    if isinstance(value, list):
        return [storable(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def error_message(body: JsonValue) -> str:
    """The message inside an error object, however deeply the server wrapped it."""
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return (body if isinstance(body, str) else json.dumps(body))[:300]


def verify_steps_total(metrics: str) -> int | None:
    """Verification steps since the server started, where /metrics counts them."""
    number = r"\d{1,9}(?:\.\d{1,20})?(?:e\+?0?\d)?"
    found = re.search(rf"^llamacpp:spec_decode_num_drafts_total ({number})$", metrics, re.M)
    return round(float(found[1])) if found else None


def verify_steps_logged(log: str) -> list[int | None]:
    """Verification steps of each request in turn, for builds that tell only their log.

    Of a log that was cut, only the requests that ended before the cut.
    """
    head, cut, _ = log.partition(LOG_GAP)
    steps: list[int | None] = []
    before = 0
    for after_request in head.split("total time =")[1 : -1 if cut else None]:
        # One running total for each type of speculation.
        totals = re.findall(r"statistics .{0,200}#gen drafts = +(\d{1,9})\b", after_request)
        total = sum(map(int, totals)) if totals else before
        steps.append(total - before if totals else None)
        before = total
    return steps


def _events(chunks: Sequence[Chunk]) -> Iterator[tuple[float, _Event]]:
    unfinished: list[bytes] = []
    for chunk in chunks:
        unfinished.append(chunk.data)
        if b"\n" not in chunk.data:
            continue
        *lines, rest = b"".join(unfinished).split(b"\n")
        unfinished = [rest]
        for line in lines:
            field, _, value = line.partition(b":")
            if field not in (b"data", b"error"):
                continue
            text = value.decode(errors="replace")
            event = _Event.model_validate_json(text)
            # An error can arrive under HTTP 200.
            if field == b"error" or event.error:
                message = error_message(json_of(text))
                raise ServerFailure("bad_reply", f"The server answered with an error: {message}")
            yield chunk.at_ms, event
