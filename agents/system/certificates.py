"""A cluster's certificates. Their authority comes from the token, so only its holders have one.

Keys are made when they are needed, and are never written to a disk.
"""

import hashlib
import ipaddress
import os
import re
import ssl
import tempfile
from datetime import UTC, datetime
from functools import cache
from typing import IO

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

HEAD_NAME = "head.paddock.invalid"
"""What a gateway is certified as, by whichever name, address or forwarded port it is reached."""
# Changing the salt, the name or the derivation parts a cluster from the machines not yet upgraded.
_SALT = b"paddock cluster authority 1"
_AUTHORITY = "Paddock cluster"
# No clock is wrong enough to fall outside. A certificate is revoked by changing the token.
_VALID = datetime(1950, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)


def authority_pem(token: str) -> bytes:
    key = _authority_key(token)
    signs_certificates = x509.KeyUsage(False, False, False, False, False, True, False, False, False)
    draft = _draft(_AUTHORITY, key, is_authority=True).add_extension(signs_certificates, True)
    return draft.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


def identity_pem(token: str, *names: str) -> tuple[bytes, bytes]:
    """A certificate for these names and addresses, and its new private key."""
    authority, key = _authority_key(token), ec.generate_private_key(ec.SECP256R1())
    issuer = x509.AuthorityKeyIdentifier.from_issuer_public_key(authority.public_key())
    certificate = (
        _draft("Paddock", key, is_authority=False)
        .add_extension(x509.SubjectAlternativeName(map(_general_name, names)), False)
        .add_extension(issuer, False)
        .sign(authority, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return certificate.public_bytes(pem), private


def client_context(token: str) -> ssl.SSLContext:
    """It trusts the token's authority, and no other."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.load_verify_locations(cadata=authority_pem(token).decode())
    return context


def head_context(token: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    with in_memory(b"".join(identity_pem(token, HEAD_NAME))) as file:
        context.load_cert_chain(path_of(file))
    return context


def in_memory(content: bytes) -> IO[bytes]:
    """A file without a name, for libraries that read keys only from files."""
    file: IO[bytes]
    if hasattr(os, "memfd_create"):
        file = os.fdopen(os.memfd_create("paddock"), "wb")
    else:
        # A Python that was built for an old C library.
        file = tempfile.TemporaryFile(dir="/dev/shm")  # noqa: SIM115
    file.write(content)
    file.flush()
    return file


def path_of(file: IO[bytes]) -> str:
    """Good for this user's processes, while we keep the file open."""
    return f"/proc/{os.getpid()}/fd/{file.fileno()}"


@cache
def _authority_key(token: str) -> ec.EllipticCurvePrivateKey:
    if re.fullmatch("[0-9a-f]{64,}", token) and len(set(token)) > 10:
        # As Paddock makes them: too many to try, so no command need wait.
        seed = hashlib.sha256(_SALT + token.encode()).digest()
    else:
        # Whoever connects gets a certificate to test guesses against. Each costs 128 MiB.
        seed = Scrypt(_SALT, length=32, n=1 << 17, r=8, p=1).derive(token.encode())
    # 255 bits are always below the order of the curve.
    return ec.derive_private_key((int.from_bytes(seed) >> 1) + 1, ec.SECP256R1())


def _draft(
    subject: str, key: ec.EllipticCurvePrivateKey, *, is_authority: bool
) -> x509.CertificateBuilder:
    return (
        x509.CertificateBuilder()
        .subject_name(x509.Name.from_rfc4514_string(f"CN={subject}"))
        .issuer_name(x509.Name.from_rfc4514_string(f"CN={_AUTHORITY}"))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(_VALID[0])
        .not_valid_after(_VALID[1])
        .add_extension(x509.BasicConstraints(is_authority, None), True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
    )


def _general_name(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        return x509.DNSName(name)
