"""Who is told what, by a client and by the gateway. On loopback, and without Ray."""

import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import httpx
import pytest
from cryptography import x509

from agents.service import membership
from agents.service.head import VERSION_HEADER, Head
from agents.system import certificates
from agents.system.errors import InputError
from orchestrator.cluster import ray_tls
from orchestrator.cluster.gateway import gateway, serving
from orchestrator.cluster.handshake import Welcome
from orchestrator.store.database import Store

ANOTHER_TOKEN = "0123456789abcdef" * 4


@pytest.fixture
def token_file(tmp_path):
    membership.secret_in(tmp_path / "token", 64)
    return tmp_path / "token"


@contextmanager
def eavesdropper(tls=None):
    """A server for one connection. Gives its address, and then all that it could read."""

    def serve():
        with suppress(ssl.SSLError, ConnectionError), listener.accept()[0] as connection:
            reader = tls.wrap_socket(connection, server_side=True) if tls else connection
            with reader:
                heard.extend(reader.recv(1 << 16))
                reader.sendall(b"HTTP/1.1 400 Bad Request\r\nContent-Length: 0\r\n\r\n")

    heard = bytearray()
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as thread:
        listener.settimeout(60)
        served = thread.submit(serve)
        yield f"127.0.0.1:{listener.getsockname()[1]}", heard
        served.result()


@contextmanager
def real_head(token):
    welcome = Welcome(ray_address="none", ray_session=None, store_id="store")
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        serving(gateway(Store.open(), token, lambda: welcome), listener),
    ):
        yield listener.getsockname()[1]


def test_a_head_with_another_token_is_told_nothing(token_file):
    def heard_by_the_holder_of(token, complaint):
        with (
            eavesdropper(certificates.head_context(token)) as (address, heard),
            pytest.raises(InputError, match=complaint),
        ):
            Head(address=address, token_file=token_file).call("/session")
        return heard

    assert heard_by_the_holder_of(ANOTHER_TOKEN, "does not hold the token") == b""
    ours = token_file.read_text()
    assert ours.encode() in heard_by_the_holder_of(ours, "no Paddock head")


def test_an_older_head_is_told_nothing_and_is_to_be_upgraded(token_file):
    with eavesdropper() as (address, heard), pytest.raises(InputError, match="upgrade the head"):
        Head(address=address, token_file=token_file).call("/session")
    assert heard and token_file.read_bytes() not in heard and b"/session" not in heard


def test_an_older_client_is_served_nothing_and_is_told_to_upgrade(token_file):
    token = token_file.read_text()
    with real_head(token) as port:
        headers = {"Authorization": f"Bearer {token}"}
        answer = httpx.post(f"http://127.0.0.1:{port}/session", headers=headers, trust_env=False)
    assert answer.status_code == 400 and VERSION_HEADER in answer.headers
    assert "Upgrade Paddock on this machine" in answer.text


@pytest.mark.parametrize("token", [ANOTHER_TOKEN, "made-by-hand-long-ago"])
def test_a_head_is_reached_by_any_name_while_another_connection_says_nothing(token_file, token):
    token_file.write_text(f"{token}\n")
    with real_head(token) as port, socket.create_connection(("127.0.0.1", port)):
        for host in ("localhost", "127.0.0.1"):
            assert b"store" in Head(address=f"{host}:{port}", token_file=token_file).call(
                "/session"
            )


@pytest.mark.parametrize("token", ["correct-horse-battery", "a" * 64, "1234567890" * 7])
def test_each_guess_at_a_hand_made_token_costs_a_run_of_scrypt(token, monkeypatch):
    def scrypt(*_, n, r, **__):
        raise MemoryError(f"{128 * n * r >> 20} MiB")

    monkeypatch.setattr(certificates, "Scrypt", scrypt)
    with pytest.raises(MemoryError, match="128 MiB"):
        certificates.authority_pem(token)


def test_certificates_hold_under_any_clock():
    leaf, _ = certificates.identity_pem(ANOTHER_TOKEN, "10.0.0.1")
    for pem in (certificates.authority_pem(ANOTHER_TOKEN), leaf):
        certificate = x509.load_pem_x509_certificate(pem)
        assert certificate.not_valid_before_utc < datetime(1970, 1, 1, tzinfo=UTC)
        assert certificate.not_valid_after_utc > datetime(9000, 1, 1, tzinfo=UTC)


def test_an_existing_ray_whose_tls_is_not_as_set_here_is_explained(token_file):
    theirs = certificates.head_context(ANOTHER_TOKEN)
    for tls, encryption, way_out in [
        (theirs, "token", "Set RAY_USE_TLS=1"),
        (theirs, "none", "Leave out --unencrypted-ray"),
    ]:
        with eavesdropper(tls) as (address, heard), pytest.raises(InputError, match=way_out):
            ray_tls.check(address, encryption, token_file)
        assert heard == b""
    with pytest.raises(InputError, match="RAY_TLS_CA_CERT names no file"):
        ray_tls.check(address, "own", token_file)
