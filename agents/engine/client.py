"""Requests to one llama-server on loopback."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Barrier, Lock
from typing import cast

import httpx
from pydantic import JsonValue

from agents.engine.early_api import (
    counts_the_rest_twice,
    for_token_ids,
    is_early,
    read_text_completion,
    rescaled,
    to_its_end,
    with_own_biases,
)
from agents.engine.failures import ServerFailure
from agents.engine.replies import (
    Chunk,
    Completion,
    Transcription,
    error_message,
    json_of,
    read_completion,
    read_transcription,
    verify_steps_total,
)

# A 100,000-token answer takes about 15 MB of events.
LARGEST_REPLY_BYTES = 64 << 20
# What keeping a piece costs, however little it holds.
_LEAST_PIECE_BYTES = 128
# An unstreamed reply is silent until its end, so it gets this much longer for each token.
_SLOWEST_TOKEN_S = 1.0
# Many tokens can follow these. The next is tried if the likeliest is half a character.
_OPEN_ENDED = ("The", "She had a", "It is very")
_MANY_TOKENS = 40
_TOO_LONG = re.compile(rb"exceed_context_size|exceeds the available context size")


@dataclass(frozen=True)
class Stream:
    sent_at: float
    """By time.monotonic."""
    chunks: Sequence[Chunk]


_WORD = re.compile(r"[A-Za-z]+")


class Client:
    """Raises ServerFailure for a bad answer and httpx.TransportError for none."""

    def __init__(self, port: int, silence_s: float, end_tokens: Sequence[int] = ()) -> None:
        self._end_tokens = end_tokens
        self._counting = Lock()
        self.completions_sent = 0
        self._rescales = False
        self._silence_s = silence_s
        self._http = httpx.Client(
            base_url=f"http://127.0.0.1:{port}",
            timeout=silence_s,
            # Older builds drop a connection that is reused right after a stream.
            limits=httpx.Limits(max_keepalive_connections=0, max_connections=None),
            headers={"Accept-Encoding": "identity"},
            # No proxy may come between; and plain HTTP needs no certificates loaded.
            trust_env=False,
            verify=False,
        )

    def close(self) -> None:
        self._http.close()

    def is_healthy(self) -> bool:
        try:
            with self._http.stream("GET", "/health", timeout=2) as reply:
                return reply.is_success
        except httpx.TransportError:
            return False

    @cached_property
    def _props(self) -> JsonValue:
        return json_of(self._optional("/props"))

    @property
    def streams_token_ids(self) -> bool:
        return not is_early(self._props)

    def context_tokens(self) -> int | None:
        match self._props:
            case {"default_generation_settings": {"n_ctx": int(tokens)}}:
                return tokens
        return None

    def chat_template(self) -> str | None:
        match self._props:
            case {"chat_template": str(template)}:
                return template
        return None

    def is_speculating(self) -> bool | None:
        match json_of(self._optional("/slots")):
            case [{"speculative": bool(speculating)}, *_]:
                return speculating
        return None

    def verify_steps_total(self) -> int | None:
        return verify_steps_total(self._optional("/metrics").decode(errors="replace"))

    def chat_prompt(self, text: str, thinking: bool | None) -> str:
        """The user's turn inside the model's own chat template."""
        body: dict[str, JsonValue] = {"messages": [{"role": "user", "content": text}]}
        if thinking is not None:
            body["chat_template_kwargs"] = {"enable_thinking": thinking}
        match json_of(self._post("/apply-template", body)):
            # A template may trim or escape the text, but keeps its words.
            case {"prompt": str(prompt)} if max(_WORD.findall(text), key=len, default="") in prompt:
                return prompt
            case {"prompt": str()}:
                raise ServerFailure(
                    "bad_flag",
                    "The chat template leaves out the user's turn. If chat-template is a built-in "
                    "one's name, add jinja: off; otherwise set chat-template-file.",
                )
        raise ServerFailure("bad_reply", "The server's /apply-template gave no prompt.")

    def tokenize(self, text: str, *, begins_prompt: bool = False) -> list[int]:
        match json_of(self._post("/tokenize", {"content": text, "add_special": begins_prompt})):
            case {"tokens": list(tokens)} if all(isinstance(token, int) for token in tokens):
                return cast(list[int], tokens)
        raise ServerFailure("bad_reply", "The server's /tokenize gave no tokens.")

    def complete(self, body: Mapping[str, JsonValue]) -> Completion:
        return read_completion(self.stream(body).chunks)

    def stream(self, body: Mapping[str, JsonValue], start: Barrier | None = None) -> Stream:
        """Parsing is left for later: on a CPU it would take time from the server."""
        body = self._to_send(body)
        request = self._http.build_request(
            "POST", "/completion", json={**body, "stream": True, "return_tokens": True}
        )
        if start:
            start.wait()
        chunks = []
        sent = last_event = time.monotonic()
        with closing(self._http.send(request, stream=True)) as reply:
            for data in self._body_of(reply):
                arrived = time.monotonic()
                chunks.append(Chunk((arrived - sent) * 1000, data))
                # Newer builds send keep-alive comments even when they are stuck.
                if data.strip(b": \r\n") and not data.startswith(b":"):
                    last_event = arrived
                elif arrived - last_event > self._silence_s:
                    raise httpx.ReadTimeout("only keep-alives")
        return Stream(sent, chunks)

    def transcribe(self, body: Mapping[str, JsonValue], tokens: int) -> Transcription:
        whole = {**self._to_send(body), "stream": False, "return_tokens": True}
        work_s = tokens * _SLOWEST_TOKEN_S
        if not is_early(self._props):
            return read_transcription(self._post("/completion", whole, work_s))
        reply = self._post("/v1/completions", for_token_ids(whole), work_s)
        listed = bool(body.get("n_probs"))
        read = read_text_completion(reply, self._tokens_within, with_probabilities=listed)
        if self._rescales:
            return replace(read, likeliest=tuple(map(rescaled, read.likeliest)))
        return read

    def calibrate(self) -> None:
        """Learn how it scales its probabilities. This comes first, since it empties a cache."""
        for prompt in _OPEN_ENDED if is_early(self._props) else ():
            fields: dict[str, JsonValue] = {"prompt": prompt, "n_predict": 1, "temperature": 0}
            fields |= {"cache_prompt": False, "ignore_eos": True}
            alone, among_others = (
                next(iter(self.transcribe({**fields, "n_probs": listed}, 1).likeliest), ())
                for listed in (1, _MANY_TOKENS)
            )
            if alone and among_others:
                self._rescales = counts_the_rest_twice(alone, among_others)
                return

    def _to_send(self, body: Mapping[str, JsonValue]) -> Mapping[str, JsonValue]:
        with self._counting:
            self.completions_sent += 1
            props = self._props
        return with_own_biases(body, self._end_tokens, props) if is_early(props) else body

    def _tokens_within(self, text: str) -> list[int]:
        """Some tokenizers put a space before a text's beginning."""
        return self.tokenize(f"\n{text}")[len(self.tokenize("\n")) :]

    def _post(self, path: str, body: Mapping[str, JsonValue], work_s: float = 0) -> bytes:
        with self._http.stream("POST", path, json=body, timeout=self._silence_s + work_s) as reply:
            return b"".join(self._body_of(reply))

    def _body_of(self, reply: httpx.Response) -> Iterator[bytes]:
        pieces = _pieces(_accepted(reply))
        return to_its_end(pieces) if is_early(self._props) else pieces

    def _optional(self, path: str) -> bytes:
        with self._http.stream("GET", path) as reply:
            return b"".join(_pieces(reply)) if reply.is_success else b""


def _pieces(reply: httpx.Response) -> Iterator[bytes]:
    size = 0
    for data in reply.iter_raw():
        if (size := size + max(len(data), _LEAST_PIECE_BYTES)) > LARGEST_REPLY_BYTES:
            raise ServerFailure(
                "bad_reply",
                f"The server's reply to {reply.request.url.path} passed the limit of "
                f"{LARGEST_REPLY_BYTES >> 20} MiB. Ask for fewer tokens, or for less about each.",
            )
        yield data


def _accepted(reply: httpx.Response) -> httpx.Response:
    if reply.is_success:
        return reply
    body = b"".join(_pieces(reply))
    message = error_message(json_of(body) or body.decode(errors="replace"))
    advice = " Raise ctx-size." if _TOO_LONG.search(body) else ""
    raise ServerFailure(
        "bad_reply",
        f"The server answered {reply.request.url.path} with {reply.status_code}: {message}{advice}",
    )
