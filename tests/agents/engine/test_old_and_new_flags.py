"""One config on real builds from before and after llama.cpp changed its flags."""

import subprocess

import pytest

from agents.engine.bench_flags import bench_arguments
from agents.engine.command import server_arguments
from agents.engine.dialect import FlagError
from agents.protocol.config import LlamaBench, Point
from agents.protocol.models import ModelRequest
from tests.agents.engine.test_dialect import dialect_of
from tests.support.samples import config, prepared

pytestmark = pytest.mark.provided


def arguments(folder, flags, **changes):
    """Those that the config adds to the command, once the real server has accepted them."""
    bare, own = (
        server_arguments(config(flags=each, **changes), prepared(), dialect_of(folder), (), 2048)
        for each in ({}, flags)
    )
    check = subprocess.run([folder / "llama-server", *own[1:], "--version"], capture_output=True)
    assert check.returncode == 0, check.stderr
    return " ".join(own[3 : 3 + len(own) - len(bare)])


@pytest.mark.parametrize(
    ("spellings", "b6191", "b9222", "newest"),
    [
        (
            [{"draft-max": "4"}, {"spec-draft-n-max": "4"}],
            "--draft-max 4",
            "--spec-draft-n-max 4",
            "--spec-draft-n-max 4",
        ),
        ([{"no-mmap": True}, {"load-mode": "none"}], "--no-mmap", "--no-mmap", "--load-mode none"),
        (
            [{"mmap": False, "mlock": True}, {"load-mode": "mlock"}],
            "--no-mmap --mlock",
            "--no-mmap --mlock",
            "--load-mode mlock",
        ),
        (
            [{"mlock": True}, {"load-mode": "mmap+mlock"}],
            "--mlock",
            "--mlock",
            "--load-mode mmap+mlock",
        ),
    ],
)
def test_each_build_gets_its_own_words(llama_bin, older_bin, spellings, b6191, b9222, newest):
    for flags in spellings:
        builds = (older_bin("b6191"), older_bin("b9222"), llama_bin)
        assert [arguments(folder, flags) for folder in builds] == [b6191, b9222, newest]


def test_a_drafters_type_is_left_out_where_there_is_only_one(older_bin):
    flags, draft = {"spec-type": "draft-simple"}, ModelRequest(path="/d.gguf")
    assert arguments(older_bin("b6191"), flags, draft=draft) == ""
    assert arguments(older_bin("b9222"), flags, draft=draft) == "--spec-type draft-simple"
    with pytest.raises(FlagError, match='no flag "spec-type"'):
        arguments(older_bin("b6191"), {"spec-type": "draft-mtp"}, draft=draft)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"spec-type": "ngram-mod", "draft-max": "48"}, "spec-ngram-mod-n-max"),
        ({"load-mode": "mmap", "no-mmap": True}, 'use "load-mode" alone'),
        ({"direct-io": True, "mlock": True}, 'use "load-mode" alone'),
    ],
)
def test_what_would_change_its_meaning_is_refused(llama_bin, flags, words):
    with pytest.raises(FlagError, match=words):
        arguments(llama_bin, flags)


def test_llama_bench_gets_its_own_load_mode():
    point = Point(name="tg", tokens=8, llama_bench=LlamaBench(repetitions=1))
    for flags in ({"no-mmap": True}, {"load-mode": "none"}):
        for listed, words in (
            ("--mmap <0|1>", "--mmap 0"),
            ("--load-mode <x>", "--load-mode none"),
        ):
            text = f"  --n-gpu-layers <n>\n  {listed}\n"
            assert words in " ".join(
                bench_arguments(config(flags=flags), prepared(), text, (), point)
            )
