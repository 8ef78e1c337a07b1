import hashlib
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from agents.system.downloads import Checksum, download, without_credentials
from agents.system.errors import Interrupted, PaddockError
from agents.system.progress import Progress
from tests.agents.models.stand_in_hub import stand_in_hub

CONTENT = random.Random(0).randbytes(300_000)
CHECKSUM = Checksum(hashlib.sha256(CONTENT).hexdigest())


class Impatient(Progress):
    def sleep(self, seconds):
        super().sleep(min(seconds, 0.001))


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with stand_in_hub() as running:
        running.files["a.gguf"] = CONTENT
        yield running


@pytest.fixture
def target(tmp_path):
    return tmp_path / "a.gguf"


def fetch(server, target, checksum=CHECKSUM, progress=None):
    download(server.url_of("a.gguf"), target, checksum, progress or Impatient())
    return target.read_bytes()


def ranges(server):
    return [request.headers.get("Range") for request in server.downloads]


def test_a_download_reports_progress_and_happens_once(server, target):
    reports = []
    assert fetch(server, target, progress=Progress(reports.append)) == CONTENT
    assert (reports[-1].done, reports[-1].total) == (300_000, 300_000)
    fetch(server, target)
    assert len(server.downloads) == 1


def test_a_connection_that_keeps_breaking_is_resumed_while_it_brings_bytes(server, target):
    server.cuts = [1000] * 4
    assert fetch(server, target) == CONTENT
    assert ranges(server) == [f"bytes={start}-" for start in range(0, 5000, 1000)]


def test_a_stopped_download_is_resumed_by_the_next_call(server, target):
    progress = Progress(lambda _: progress.stop())
    with pytest.raises(Interrupted):
        fetch(server, target, progress=progress)
    assert not target.exists()
    assert fetch(server, target) == CONTENT
    assert ranges(server)[1] != "bytes=0-"


@pytest.mark.parametrize(
    "left", [b"wrong", CONTENT, CONTENT + b"more"], ids=["wrong", "whole", "too long"]
)
def test_whatever_an_earlier_try_left_the_file_comes_out_right(server, target, left):
    target.with_name("a.gguf.partial").write_bytes(left)
    assert fetch(server, target) == CONTENT


def test_a_server_that_ignores_ranges_starts_over(server, target):
    server.honours_ranges, server.cuts = False, [1000]
    assert fetch(server, target) == CONTENT
    assert len(server.downloads) == 2


def test_starting_over_without_getting_further_is_given_up(server, target):
    server.honours_ranges, server.cuts = False, [2000, 1000] * 5
    with pytest.raises(PaddockError, match="Check the connection"):
        fetch(server, target)


def test_wrong_content_is_discarded(server, target):
    server.corrupts = True
    with pytest.raises(PaddockError, match=f"{CHECKSUM.hexdigest} was expected"):
        fetch(server, target)
    assert not target.exists()
    assert not target.with_name("a.gguf.partial").exists()


def test_a_checksum_may_be_in_capitals(server, target):
    assert fetch(server, target, Checksum(CHECKSUM.hexdigest.upper())) == CONTENT


def test_a_small_file_is_checked_as_git_names_it(server, target):
    server.files["a.gguf"] = b"hello\n"
    from_git_hash_object = "ce013625030ba8dba906f756967f9e9ca394464a"
    assert fetch(server, target, Checksum(from_git_hash_object, "git-blob")) == b"hello\n"


def test_a_busy_server_is_asked_again_and_a_refusal_is_final(server, target):
    server.refusals = [503, 429, 404]
    with pytest.raises(PaddockError, match="answered 404"):
        fetch(server, target)
    assert len(server.requests) == 3


def test_a_full_disk_is_named(server, target):
    target.with_name("a.gguf.partial").symlink_to("/dev/full")
    with pytest.raises(PaddockError, match=r"No space left.*Make room"):
        fetch(server, target)


def test_two_downloads_of_one_file_fetch_it_once(server, target):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda _: fetch(server, target), range(2))) == [CONTENT] * 2
    assert len(server.downloads) == 1


def test_an_address_is_shown_without_password_or_signature():
    shown = without_credentials("https://me:p@ss@example.invalid/a/b?signature=1")
    assert shown == "https://example.invalid/a/b"
