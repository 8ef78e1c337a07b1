"""Following one test of llama-bench, and reading its row into samples."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from itertools import islice
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from agents.engine.failures import ServerFailure
from agents.engine.replies import json_of, storable, unreadable
from agents.protocol.attempt import Sample
from agents.system.frozen import content_hash

# The first of these comes once the model and the context are in place.
# A build without --progress says nothing between its context's last line and its result.
_RUNNING = re.compile(
    r"llama-bench: benchmark \d+/\d+: \w+ (\w+ )?run|llama_\w+_model: graph splits = "
)
_FIRST_FIELD, _LAST_FIELD = '"build_commit"', '"samples_ts"'
_MOST_FIELDS = 500
_Count = Annotated[int, Field(ge=0, le=2**31 - 1)]


class _Row(BaseModel):
    n_prompt: _Count
    n_gen: _Count
    n_depth: _Count = 0
    test: str = ""
    samples_ns: Annotated[
        list[Annotated[int, Field(gt=0, lt=2**63)]], Field(min_length=1, fail_fast=True)
    ]


def follow(lines: Iterator[str], guarded: Callable[[], AbstractContextManager[object]]) -> str:
    """Guard it from its warm-up to its result, and give that result as JSON."""
    row = None
    if any(_RUNNING.search(line) for line in lines):
        with guarded():
            row = _next_row(lines)
    more = sum(_FIRST_FIELD in line for line in lines)
    if row is None or more:
        count = more + (row is not None)
        raise ServerFailure("bad_reply", f"llama-bench gave {count} results for one test.")
    return row


def _next_row(lines: Iterator[str]) -> str | None:
    """A line of JSONL, or an object with a line for each field."""
    if (first := next((line for line in lines if _FIRST_FIELD in line), None)) is None:
        return None
    row = "{" + first[first.index(_FIRST_FIELD) :]
    if not row.rstrip().endswith(","):
        return row
    for line in islice(lines, _MOST_FIELDS):
        row += line
        if _LAST_FIELD in line:
            break
    return row + "}"


def read_row(
    line: str, process_number: int, ended_s: float, repetitions: int | None = None
) -> list[Sample]:
    """One sample for each of the last `repetitions`: any before them were a warm-up.

    It gives no clock times, so they are set end to end.
    """
    fields = storable(json_of(line))
    try:
        row = _Row.model_validate(fields)
    except ValidationError as error:
        raise unreadable("llama-bench's result", error) from None
    assert isinstance(fields, dict)
    if "@pp" in row.test:
        # -gp times the decode alone, after its prompt.
        row.n_prompt, row.n_depth = 0, row.n_prompt
    row.samples_ns = row.samples_ns[-(repetitions or 0) :]
    return [
        Sample(
            tool="llama-bench",
            prompt_class="llama-bench",
            prompt_sha256=content_hash([row.n_prompt, row.n_gen, row.n_depth]),
            seed=0,
            server_start=process_number,
            started_s=max(0.0, ended_s - sum(row.samples_ns[repetition:]) / 1e9),
            prompt_tokens=row.n_prompt,
            cached_tokens=row.n_depth,
            prompt_ms=ns / 1e6 if row.n_prompt else 0,
            output_tokens=row.n_gen,
            decode_ms=ns / 1e6 if row.n_gen else 0,
            ttft_ms=0,
            last_token_ms=0,
            wall_ms=ns / 1e6,
            timings=fields if repetition == 0 else {},
        )
        for repetition, ns in enumerate(row.samples_ns)
    ]
