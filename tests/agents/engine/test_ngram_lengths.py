"""N-gram drafts in a build that has one set of flags for all speculation."""

import pytest

from agents.engine.command import server_arguments
from agents.engine.dialect import Dialect, FlagError
from agents.protocol.models import ModelRequest
from tests.support.samples import config, prepared

# From the real b8646.
B8646 = Dialect.from_help("""\
-m,    --model FNAME                    model path to load
--host HOST                             ip address to listen
--port PORT                             port to listen (default: 8080)
--draft, --draft-n, --draft-max N       number of tokens to draft for speculative decoding
--draft-min, --draft-n-min N            minimum number of draft tokens to use for speculative
--spec-type [none|ngram-cache|ngram-simple|ngram-map-k|ngram-map-k4v|ngram-mod]
                                        type of speculative decoding to use when no draft model
--spec-ngram-size-n N                   ngram size N for ngram-simple/ngram-map speculative
--spec-ngram-size-m N                   ngram size M for ngram-simple/ngram-map speculative
--spec-ngram-min-hits N                 minimum hits for ngram-map speculative decoding
""")


def words(kind, written):
    """A drafter comes with `md`."""
    flags = dict(each.split("=") for each in written.split())
    draft = ModelRequest(path=flags.pop("md")) if "md" in flags else None
    asked = config(flags={"spec-type": kind, **flags}, draft=draft)
    return " ".join(server_arguments(asked, prepared(), B8646, (), 2048)[5:-4])


@pytest.mark.parametrize(
    ("kind", "written", "expected"),
    [
        (
            "ngram-mod",
            "spec-ngram-mod-n-max=64 spec-ngram-mod-n-min=48 spec-ngram-mod-n-match=24",
            "--draft-max 64 --draft-n-min 48 --spec-ngram-size-n 24",
        ),
        # Its --draft-max, 16 by default, would cut the draft short.
        ("ngram-simple", "spec-ngram-simple-size-m=40", "--spec-ngram-size-m 40 --draft-max 40"),
        ("ngram-map-k", "spec-ngram-map-k-min-hits=2", "--spec-ngram-min-hits 2"),
        ("ngram-mod", "draft-max=4", "--draft-max 4"),
        ("ngram-mod", "md=/d.gguf spec-draft-n-max=4 spec-ngram-mod-n-max=4", "--draft-max 4"),
        ("none", "md=/d.gguf spec-draft-n-max=4", "--draft-max 4"),
    ],
)
def test_it_drafts_as_a_newer_build_would(kind, written, expected):
    assert words(kind, written) == expected


@pytest.mark.parametrize(
    ("kind", "written", "said"),
    [
        ("ngram-mod", "spec-draft-n-max=4", 'or give "spec-ngram-mod-n-max" the same value'),
        ("ngram-simple", "spec-draft-n-max=4", '"spec-ngram-simple-size-m"'),
        ("ngram-mod", "spec-ngram-mod-n-min=48", 'Give "spec-ngram-mod-n-max" too'),
        ("ngram-cache", "spec-draft-n-min=4", "would hold for ngram-cache too"),
        ("ngram-mod", "md=/d.gguf spec-draft-n-max=4", "would hold for ngram-mod too"),
        ("ngram-mod", "md=/d.gguf spec-ngram-mod-n-max=64", "Give both the same value"),
        ("ngram-mod", "draft-max=4 spec-ngram-mod-n-max=64", "Give both the same value"),
    ],
)
def test_what_it_would_run_otherwise_than_a_newer_build_is_refused(kind, written, said):
    with pytest.raises(FlagError, match=said):
        words(kind, written)
