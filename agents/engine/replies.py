"""Reading llama-server's replies. Every build's dialect ends up as the same raw counts."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from agents.engine.failures import ServerFailure

_MOST_TOKENS = 2**31 - 1


class Timings(BaseModel):
    """The server's own rates are left out: builds differ in whether they count the first token."""

    model_config = ConfigDict(allow_inf_nan=False)

    cache_n: int | None = Field(default=None, ge=0, le=_MOST_TOKENS)
    prompt_n: int = Field(ge=0, le=_MOST_TOKENS)
    prompt_ms: float = Field(ge=0)
    predicted_n: int = Field(ge=0, le=_MOST_TOKENS)
    predicted_ms: float = Field(ge=0)
    draft_n: int | None = Field(default=None, ge=0, le=_MOST_TOKENS)
    draft_n_accepted: int | None = Field(default=None, ge=0, le=_MOST_TOKENS)


class _Event(BaseModel):
    content: str = ""
    tokens: list[int] = []
    stop: bool = False
    stop_type: str | None = None
    truncated: bool = False
    tokens_evaluated: int | None = None
    timings: dict[str, JsonValue] | None = None
    error: JsonValue = None


@dataclass(frozen=True)
class Chunk:
    at_ms: float
    """Since the request was sent."""
    data: bytes


@dataclass(frozen=True)
class Completion:
    text: str
    token_ids: tuple[int, ...]
    timings: Timings
    raw_timings: dict[str, JsonValue]
    cached_tokens: int
    stop_type: str | None
    truncated: bool
    ttft_ms: float
    last_token_ms: float
    wall_ms: float


def read_completion(chunks: Sequence[Chunk]) -> Completion:
    """Read a streamed /completion reply."""
    try:
        events = list(_events(chunks))
        if not events or not events[-1][1].stop:
            raise ServerFailure("bad_reply", "The server's reply ended before its last event.")
        wall_ms, last = events[-1]
        timings = Timings.model_validate(last.timings)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "timings or event"
        reason = f"The server's reply can't be read ({where}: {problem['msg']})."
        raise ServerFailure("bad_reply", reason) from None
    tokens = [(at_ms, event) for at_ms, event in events if event.tokens or event.content]
    cached = timings.cache_n
    if cached is None:
        cached = max(0, (last.tokens_evaluated or 0) - timings.prompt_n)
    return Completion(
        text="".join(event.content for _, event in tokens),
        token_ids=tuple(token for _, event in tokens for token in event.tokens),
        timings=timings,
        raw_timings=last.timings or {},
        cached_tokens=cached,
        stop_type=last.stop_type,
        truncated=last.truncated,
        ttft_ms=tokens[0][0] if tokens else wall_ms,
        last_token_ms=tokens[-1][0] if tokens else wall_ms,
        wall_ms=wall_ms,
    )


def error_message(body: JsonValue) -> str:
    """The message inside an error object, however deeply the server wrapped it."""
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return (body if isinstance(body, str) else json.dumps(body))[:300]


def verify_steps_total(metrics: str) -> int | None:
    """Verification steps since the server started, where /metrics counts them."""
    found = re.search(r"^llamacpp:spec_decode_num_drafts_total ([\d.]+(e\+?\d+)?)$", metrics, re.M)
    return round(float(found[1])) if found else None


def verify_steps_logged(log: str) -> list[int | None]:
    """Verification steps of each request in turn, for builds that tell only their log."""
    steps: list[int | None] = []
    before = 0
    for after_request in re.split(r"total time =", log)[1:]:
        # One running total for each type of speculation.
        totals = re.findall(r"statistics .*#gen drafts = +(\d+)", after_request)
        total = sum(map(int, totals)) if totals else before
        steps.append(total - before if totals else None)
        before = total
    return steps


def _events(chunks: Sequence[Chunk]) -> Iterator[tuple[float, _Event]]:
    pending = b""
    for chunk in chunks:
        *lines, pending = (pending + chunk.data).split(b"\n")
        for line in lines:
            field, _, value = line.partition(b":")
            if field not in (b"data", b"error"):
                continue
            text = value.decode(errors="replace")
            event = _Event.model_validate_json(text)
            # An error can arrive under HTTP 200.
            if field == b"error" or event.error:
                message = error_message(json.loads(text))
                raise ServerFailure("bad_reply", f"The server answered with an error: {message}")
            yield chunk.at_ms, event
