"""From a file to its rows. What it holds decides its format; where that can't, its name does."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from agents.system.text_files import read_at_most
from agents.workloads.datasets.csv_rows import csv_rows
from agents.workloads.datasets.json_rows import json_rows
from agents.workloads.datasets.rows import (
    LARGEST_FILE_BYTES,
    MOST_ROWS,
    BadFile,
    Row,
    column_name,
    too_large,
    too_many_bytes,
)

_LOOKS_LIKE_JSON = re.compile(r'\s*(\{\s*"|\[\s*[{"])')
_NOT_READ = {
    b"PK\x03\x04": "is a zip archive or a workbook. Unpack it, or save the sheet as CSV UTF-8.",
    b"version https://git-lfs": "is a Git LFS pointer, not the data. Run `git lfs pull`.",
    b"<!doctype html": "is a web page. Download the raw file, not the page that shows it.",
}


def read_rows(path: Path, prompt_columns: Sequence[str], notes: list[str]) -> list[Row]:
    """`prompt_columns` are the headings by which a header is known."""
    rows = list(islice(_rows(path, prompt_columns, notes), MOST_ROWS + 1))
    if len(rows) > MOST_ROWS:
        raise too_large(f"holds over {MOST_ROWS:,} rows")
    if not rows:
        raise BadFile("holds no prompts.")
    return rows


def _rows(path: Path, prompt_columns: Sequence[str], notes: list[str]) -> Iterator[Row]:
    content = _content(path)
    if content.startswith(b"PAR1"):
        from agents.workloads.datasets.parquet_rows import parquet_rows  # pyarrow loads slowly.

        return parquet_rows(content)
    for start, problem in _NOT_READ.items():
        if content[: len(start)].lower() == start.lower():
            raise BadFile(problem)
    if not content.strip():
        return iter(())
    text = _without_fence(_text(content, notes))
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".json", ".jsonl", ".ndjson") or _LOOKS_LIKE_JSON.match(text):
        return json_rows(text, prompt_columns)
    # Spreadsheets save a table with tabs as .txt.
    headings = map(column_name, re.split(r"[\t\r\n]", text[:1000].partition("\n")[0]))
    if suffix == ".txt" and set(headings).isdisjoint(prompt_columns):
        return _lines(text)
    return csv_rows(text, prompt_columns)


def _content(path: Path) -> bytes:
    try:
        content = read_at_most(path, LARGEST_FILE_BYTES)
    except OSError as error:
        raise BadFile(f"{error.strerror}.") from None
    if content is None:
        raise too_many_bytes()
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(LARGEST_FILE_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise BadFile("is a damaged or cut-off gzip file. Download it again.") from None
        if len(content) > LARGEST_FILE_BYTES:
            raise too_many_bytes(" once unpacked")
    return content


def _text(content: bytes, notes: list[str]) -> str:
    from bs4 import UnicodeDammit  # Slow to import, and most specs name no file.

    decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
    encoding, text = decoded.original_encoding or "utf-8", decoded.unicode_markup or ""
    if "\0" in text or not encoding.startswith(("utf", "cp1252")):
        raise BadFile("is not text in a known encoding. Save it as UTF-8.")
    if encoding == "cp1252":
        notes.append("not UTF-8, so read as Windows-1252. If it is not that, save it as UTF-8.")
    return text


def _without_fence(text: str) -> str:
    """A list that a chat model wrote comes inside a Markdown fence. Lines keep their numbers."""
    whole = text.rstrip()
    opening = re.match(r"```\w*(?=\r?\n)", whole)
    return whole[opening.end() : -3] if opening and whole.endswith("\n```") else text


def _lines(text: str) -> Iterator[Row]:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.strip():
            yield Row(f":{number}", {"prompt": line.strip()})
