import hashlib
import os
import time

import pytest

from agents.system.errors import Interrupted, PaddockError
from agents.system.hashing import file_sha256, was_settled
from agents.system.progress import Progress

# From FIPS 180-2.
SHA256_OF_ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
LARGE_BYTES = 9 << 20


@pytest.fixture
def large(tmp_path):
    path = tmp_path / "large"
    path.write_bytes(bytes(LARGE_BYTES))
    time.sleep(0.05)
    return path


def test_an_unchanged_file_is_read_once(large):
    reports = []
    expected = hashlib.sha256(bytes(LARGE_BYTES)).hexdigest()
    assert file_sha256(large, Progress(reports.append)) == expected
    assert reports[-1].done == reports[-1].total == LARGE_BYTES
    reports.clear()
    assert file_sha256(large, Progress(reports.append)) == expected
    assert reports == []


def test_new_content_with_the_old_size_and_time_is_noticed(large):
    before = large.stat()
    file_sha256(large, Progress())
    large.write_bytes(b"x" * LARGE_BYTES)
    os.utime(large, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert file_sha256(large, Progress()) == hashlib.sha256(b"x" * LARGE_BYTES).hexdigest()


def test_rewrites_within_one_clock_tick_are_noticed(tmp_path):
    path = tmp_path / "busy"
    for number in range(100):
        path.write_bytes(bytes([number]))
        assert file_sha256(path, Progress()) == hashlib.sha256(bytes([number])).hexdigest()


def test_a_file_that_changes_while_it_is_read_gets_no_hash(large):
    with pytest.raises(PaddockError, match="changed while it was read"):
        file_sha256(large, Progress(lambda _: os.truncate(large, LARGE_BYTES - 1)))


def test_a_cache_that_cannot_be_written_does_not_stop_hashing(tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    (tmp_path / "abc").write_text("abc")
    time.sleep(0.05)
    assert file_sha256(tmp_path / "abc", Progress()) == SHA256_OF_ABC


def test_hashing_can_be_stopped(large):
    progress = Progress()
    progress.stop()
    with pytest.raises(Interrupted):
        file_sha256(large, progress)


@pytest.mark.parametrize(
    ("changed_s", "later_s", "is_settled"),
    [(100.5, 0.005, False), (100.5, 0.05, True), (100, 1.5, False), (100, 2.5, True)],
)
def test_a_time_in_whole_seconds_is_trusted_later(changed_s, later_s, is_settled):
    changed_ns = int(changed_s * 1e9)
    assert was_settled(changed_ns, changed_ns + int(later_s * 1e9)) is is_settled
