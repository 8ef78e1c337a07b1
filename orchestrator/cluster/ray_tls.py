"""How Ray's own channels are encrypted, and whether an existing Ray agrees."""

import os
import socket
import ssl
from functools import cache
from pathlib import Path
from typing import IO, Literal

from agents.service.head import Unreachable, read_token
from agents.system.errors import InputError

Encryption = Literal["token", "own", "none"]
"""With certificates from the token, with an existing Ray's own, or not at all."""

EXPOSURE = (
    "the token, the configs and the results cross the network readable, and whoever reads the "
    "token can run code on every host, and use the store through the gateway"
)
_FILES = ("RAY_TLS_CA_CERT", "RAY_TLS_SERVER_CERT", "RAY_TLS_SERVER_KEY")
_HOW_TO_NAME_THEM = f"Set RAY_USE_TLS=1, {', '.join(_FILES)} as on its other nodes"
_ANSWER_S = 5


def for_existing_ray(*, unencrypted: bool) -> Encryption:
    """Never none unless asked. Another head's Ray has the token's certificates."""
    if unencrypted:
        return "none"
    return "own" if os.environ.get("RAY_USE_TLS", "").lower() in ("1", "true") else "token"


def variables(encryption: Encryption, token_file: Path, ip: str) -> dict[str, str]:
    """For Ray at `ip`. They are good while this process lives."""
    if encryption == "none":
        return {}
    if encryption == "own":
        return {"RAY_USE_TLS": "1"} | own_settings()
    from agents.system.certificates import path_of

    paths = map(path_of, _files(read_token(token_file), ip))
    return {"RAY_USE_TLS": "1"} | dict(zip(_FILES, paths, strict=True))


def own_settings() -> dict[str, str]:
    """The user's, with absolute paths: Ray starts elsewhere."""
    settings = {name: value for name, value in os.environ.items() if name.startswith("RAY_TLS_")}
    for name in _FILES:
        if not settings.get(name) or not os.access(settings[name], os.R_OK):
            raise InputError(
                f"The existing Ray has certificates of its own, and {name} names no file that "
                f"can be read here. {_HOW_TO_NAME_THEM}."
            )
        settings[name] = str(Path(settings[name]).absolute())
    return settings


@cache
def _files(token: str, ip: str) -> list[IO[bytes]]:
    """Kept open, because Ray reads them again for each connection."""
    from agents.system.certificates import authority_pem, identity_pem, in_memory

    contents = authority_pem(token), *identity_pem(token, ip, "127.0.0.1", "localhost")
    return [in_memory(content) for content in contents]


def check(address: str, encryption: Encryption, token_file: Path) -> None:
    """Only a handshake is sent. Ray itself would fail after minutes, without saying why."""
    host, _, port = address.rpartition(":")
    context = _context("token" if encryption == "none" else encryption, token_file)
    try:
        with socket.create_connection((host, int(port)), timeout=_ANSWER_S) as connection:
            has_tls, distrust = _shake_hands(context, connection, host)
    except OSError as error:
        raise Unreachable(
            f"No Ray answers at {address}: {error.strerror or error}. Check the head's --ray, or "
            "leave it out."
        ) from None
    if encryption == "none":
        if has_tls:
            raise InputError(f"The Ray at {address} has TLS. Leave out --unencrypted-ray.")
    elif not has_tls:
        raise InputError(
            f"The Ray at {address} has no TLS, and was sent nothing. On it, {EXPOSURE}. Start it "
            "with RAY_USE_TLS=1, or leave out --ray. On a network that you trust, "
            "`paddock up --unencrypted-ray` uses it as it is."
        )
    elif distrust:
        raise InputError(
            f"The Ray at {address} has a certificate that can't be trusted here ({distrust}), and "
            f"was sent nothing. {_HOW_TO_NAME_THEM}."
        )


def _context(encryption: Encryption, token_file: Path) -> ssl.SSLContext:
    settings = variables(encryption, token_file, "127.0.0.1")
    authority, certificate, key = (settings[name] for name in _FILES)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_alpn_protocols(["h2"])
    try:
        context.load_verify_locations(authority)
        context.load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise InputError(
            f"{', '.join(_FILES)} must name an authority, a certificate and its key, in PEM and "
            f"without a password: {error}"
        ) from None
    return context


def _shake_hands(
    context: ssl.SSLContext, connection: socket.socket, host: str
) -> tuple[bool, str | None]:
    """Whether it speaks TLS, and what is wrong with its certificate."""
    try:
        context.wrap_socket(connection, server_hostname=host).close()
    except ssl.SSLCertVerificationError as error:
        return True, error.verify_message
    except (ssl.SSLError, ConnectionResetError) as error:
        is_alert = "ALERT" in str(error)
        return is_alert, str(error) if is_alert else None
    return True, None
