"""What programs read from a store of release 0.2 does not change. Keys may only be added."""

import gzip
import json
import time
from pathlib import Path

import pytest

from tests.orchestrator.store.old_stores import install_released

PINNED = Path(__file__).with_name("pinned")


@pytest.fixture
def in_utc():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()


def differences(then, now, place):
    if isinstance(then, dict) and isinstance(now, dict) and then.keys() <= now.keys():
        # It is prose, worded anew in each release, and its figures are in `results` too.
        for key in then.keys() - {"conclusion"}:
            yield from differences(then[key], now[key], f"{place}.{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for at, (old, new) in enumerate(zip(then, now, strict=True)):
            yield from differences(old, new, f"{place}[{at}]")
    # The last digits of a fit depend on the processor.
    elif now != (pytest.approx(then, rel=1e-9) if isinstance(then, float) else then):
        yield place, then, now


def test_commands_print_the_json_that_they_did(any_database, command, tmp_path, in_utc):
    install_released(tmp_path, PINNED / "store.sql.gz")
    answers = json.loads(gzip.decompress((PINNED / "answers.json.gz").read_bytes()))
    asked = {words.split()[0] for words in answers}
    assert asked == {"show", "logs", "leaderboard", "history", "imports"}
    for words, then in answers.items():
        now = json.loads(command(*words.split(), "--json"))
        assert then and not list(differences(then, now, words))
