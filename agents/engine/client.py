"""Requests to one llama-server on loopback."""

import time
from collections.abc import Mapping

import httpx
from pydantic import JsonValue

from agents.engine.failures import ServerFailure
from agents.engine.replies import (
    Chunk,
    Completion,
    error_message,
    read_completion,
    verify_steps_total,
)

# A 100,000-token answer takes about 15 MB of events.
_LARGEST_REPLY_BYTES = 256 << 20


class Client:
    """Raises ServerFailure for a bad answer and httpx.TransportError for none."""

    def __init__(self, port: int, silence_s: float) -> None:
        self._silence_s = silence_s
        self._http = httpx.Client(
            base_url=f"http://127.0.0.1:{port}",
            timeout=silence_s,
            # Older builds drop a connection that is reused right after a stream.
            limits=httpx.Limits(max_keepalive_connections=0),
            # No proxy may come between; and plain HTTP needs no certificates loaded.
            trust_env=False,
            verify=False,
        )

    def close(self) -> None:
        self._http.close()

    def is_healthy(self) -> bool:
        try:
            return self._http.get("/health", timeout=2).is_success
        except httpx.TransportError:
            return False

    def context_tokens(self) -> int | None:
        match self._optional("/props"):
            case {"default_generation_settings": {"n_ctx": int(tokens)}}:
                return tokens
        return None

    def is_speculating(self) -> bool | None:
        match self._optional("/slots"):
            case [{"speculative": bool(speculating)}, *_]:
                return speculating
        return None

    def verify_steps_total(self) -> int | None:
        return verify_steps_total(self._http.get("/metrics").text)

    def chat_prompt(self, text: str, thinking: bool | None) -> str:
        """The user's turn inside the model's own chat template."""
        body: dict[str, JsonValue] = {"messages": [{"role": "user", "content": text}]}
        if thinking is not None:
            body["chat_template_kwargs"] = {"enable_thinking": thinking}
        match _json_of(_accepted(self._http.post("/apply-template", json=body))):
            case {"prompt": str(prompt)}:
                return prompt
        raise ServerFailure("bad_reply", "The server's /apply-template gave no prompt.")

    def complete(self, body: Mapping[str, JsonValue]) -> Completion:
        request = self._http.build_request(
            "POST", "/completion", json={**body, "stream": True, "return_tokens": True}
        )
        chunks = []
        size = 0
        sent = last_event = time.perf_counter()
        reply = self._http.send(request, stream=True)
        try:
            # Parsing waits until the end: on a CPU it would take time from the server.
            for data in _accepted(reply).iter_raw():
                arrived = time.perf_counter()
                chunks.append(Chunk((arrived - sent) * 1000, data))
                # Newer builds send keep-alive comments even when they are stuck.
                if data.strip(b": \r\n") and not data.startswith(b":"):
                    last_event = arrived
                elif arrived - last_event > self._silence_s:
                    raise httpx.ReadTimeout("only keep-alives")
                if (size := size + len(data)) > _LARGEST_REPLY_BYTES:
                    raise ServerFailure("bad_reply", "The server's reply passed 256 MiB.")
        finally:
            reply.close()
        return read_completion(chunks)

    def _optional(self, path: str) -> JsonValue:
        reply = self._http.get(path)
        return _json_of(reply) if reply.is_success else None


def _accepted(reply: httpx.Response) -> httpx.Response:
    if reply.is_success:
        return reply
    reply.read()
    message = error_message(_json_of(reply) or reply.text)
    advice = " Raise ctx-size." if "exceed_context_size" in reply.text else ""
    raise ServerFailure(
        "bad_reply",
        f"The server answered {reply.request.url.path} with {reply.status_code}: {message}{advice}",
    )


def _json_of(reply: httpx.Response) -> JsonValue:
    try:
        body: JsonValue = reply.json()
    except ValueError:
        return None
    return body
