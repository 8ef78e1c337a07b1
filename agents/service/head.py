"""Reaching a cluster's head, for its hosts and for clients."""

import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agents.system.errors import InputError, PaddockError
from agents.system.frozen import Frozen

if TYPE_CHECKING:
    import httpx

DEFAULT_PORT = 7710
VERSION_HEADER = "Paddock-Version"
_CONNECT_S = 5.0
# A report on a large experiment, from a busy head.
_ANSWER_S = 120.0
_ADDRESS = re.compile(r"(?:https?://)?([A-Za-z0-9][\w.-]*)(?::(\d{1,5}))?/?")
# What the releases of OpenSSL call an answer in plain text.
_NOT_TLS = re.compile("WRONG_VERSION_NUMBER|record.layer.failure|PACKET_LENGTH_TOO_LONG", re.I)


class Unreachable(PaddockError):
    """The head, or its store, does not answer just now."""


class Head(Frozen):
    address: str
    """HOST:PORT."""
    token_file: Path

    def call(self, path: str, body: bytes = b"", *, answer_s: float = _ANSWER_S) -> bytes:
        with self.stream("POST", path, body, answer_s=answer_s) as response:
            return response.read()

    @contextmanager
    def stream(
        self, method: str, path: str, content: Any = None, *, answer_s: float = _ANSWER_S
    ) -> Iterator["httpx.Response"]:
        """Nothing is sent until the head's certificate has shown that it holds the token."""
        import httpx

        from agents.system.certificates import HEAD_NAME

        token = read_token(self.token_file)
        headers = {"Authorization": f"Bearer {token}", VERSION_HEADER: paddock_version()}
        timeout = httpx.Timeout(answer_s, connect=_CONNECT_S)
        try:
            with _client(token).stream(
                method,
                f"https://{self.address}{path}",
                content=content,
                headers=headers,
                timeout=timeout,
                extensions={"sni_hostname": HEAD_NAME},
            ) as response:
                self._check(response)
                yield response
        except httpx.TransportError as error:
            raise self._explained(error) from None

    def _explained(self, error: Exception) -> PaddockError:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return InputError(
                f"What answers at {self.address} does not hold the token in {self.token_file}, so "
                "it was told nothing. Check the address, or copy the head's own token there; "
                "`paddock up` says where that is."
            )
        if _NOT_TLS.search(str(error)):
            return InputError(
                f"What answers at {self.address} does not encrypt, so it was told nothing. If it "
                "is an older Paddock, upgrade the head and start it again. Otherwise use the "
                "address that `paddock up` printed."
            )
        return Unreachable(
            f"The head at {self.address} does not answer ({str(error) or type(error).__name__}). "
            "Check the address, and that `paddock up` is running there."
        )

    def _check(self, response: "httpx.Response") -> None:
        if VERSION_HEADER not in response.headers:
            raise InputError(
                f"What answers at {self.address} is no Paddock head. Use the address that "
                "`paddock up` printed."
            )
        if response.is_success:
            return
        kind = {400: InputError, 503: Unreachable}.get(response.status_code, PaddockError)
        raise kind(response.read().decode(errors="replace"))


def checked_address(written: str, default_port: int = DEFAULT_PORT) -> str:
    found = _ADDRESS.fullmatch(written.strip())
    if not found or not 0 < int(found[2] or default_port) < 65536:
        raise InputError(
            f'"{written}" is no address. Write HOST or HOST:PORT, with a name or an IPv4 address.'
        )
    return f"{found[1]}:{found[2] or default_port}"


def read_token(file: Path) -> str:
    try:
        mode, token = file.stat().st_mode, file.read_bytes().strip()
    except OSError as error:
        raise InputError(
            f"The cluster's token can't be read from {file}: {error.strerror}. Copy it from the "
            "head, and name the copy in PADDOCK_TOKEN_FILE."
        ) from None
    if mode & (stat.S_IRWXG | stat.S_IRWXO):
        raise InputError(
            f"Other users can read {file}, and the token lets them run code on every host. Run "
            f"`chmod 600 {file}`."
        )
    if not re.fullmatch(rb"[!-~]{16,4096}", token):
        raise InputError(f"{file} holds no token. Copy the head's token file again.")
    return token.decode()


@cache
def paddock_version() -> str:
    from importlib.metadata import version

    return version("llama-paddock")


@cache
def _client(token: str) -> "httpx.Client":
    import httpx

    from agents.system.certificates import client_context

    # Paddock contacts only what the user names, so no proxy from the environment.
    return httpx.Client(trust_env=False, verify=client_context(token))
