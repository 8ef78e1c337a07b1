"""Seeded property tests of the small parsers that specs need."""

import shlex
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from orchestrator.spec.flags import read_command_line, read_flags
from orchestrator.spec.values import Fraction, Seconds

SECONDS, FRACTION = TypeAdapter(Seconds), TypeAdapter(Fraction)
VALUE = st.text(st.sampled_from("ab1 .,=:'\"{}é-"), max_size=8).map(lambda text: f"x{text}")
FLAGS = st.dictionaries(st.sampled_from(["alpha", "beta-b", "gamma"]), VALUE | st.just(True))


@given(FLAGS, st.sampled_from([" ", "\t", " \\\n  ", "\n"]))
def test_flags_come_back_from_the_command_line_that_a_shell_would_need(flags, gap):
    parts = [[f"--{name}", *([] if value is True else [value])] for name, value in flags.items()]
    assert read_flags(gap.join(map(shlex.join, parts))) == flags


PIECES = ["-t", "--lora", "-fa", "--", "-", "=", " ", "'", '"', "\\", "\n", "$", "4", "A=", "on"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map("".join))
def test_any_flag_string_is_read_or_refused(text):
    with suppress(ValueError):
        assert all(name and not name.startswith("-") for name in read_command_line(text).flags)
        read_flags(text)


@given(st.integers(0, 99), st.integers(0, 999), st.integers(1, 999), st.sampled_from(["", " "]))
def test_a_duration_is_the_sum_of_its_parts(hours, minutes, seconds, gap):
    text = f"{hours}h{gap}{minutes}{gap}min{gap}{seconds}s"
    assert SECONDS.validate_python(text) == 3600 * hours + 60 * minutes + seconds


@given(st.lists(st.sampled_from([*"019.hms% -e", "9" * 400]), max_size=6).map("".join))
def test_any_duration_or_margin_is_usable_or_refused(text):
    with suppress(ValidationError):
        assert 0 < SECONDS.validate_python(text) < float("inf")
    with suppress(ValidationError):
        assert 0 < FRACTION.validate_python(text) <= 1


@pytest.mark.parametrize("text", ["90", "0s", "-5m", "1e3s", "9" * 400 + "s"])
def test_what_is_no_length_of_time(text):
    with pytest.raises(ValidationError):
        SECONDS.validate_python(text)
