"""CSV and TSV, as programs and spreadsheets write them."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice

from agents.workloads.datasets.rows import (
    LARGEST_FILE_BYTES,
    MOST_VALUES,
    BadFile,
    Row,
    column_name,
    too_large,
)

_DELIMITERS = ",;\t|"
# With one column, a comma is part of the prompt.
_NO_DELIMITER = "\x1f"
# Room for a title and some notes above the header.
_LAST_HEADER_LINE = 20
_LONGEST_HEADER = 10_000


def csv_rows(text: str, prompt_columns: Sequence[str]) -> Iterator[Row]:
    lines = io.StringIO(text, newline=None)
    header_line, delimiter, header = _header(lines, prompt_columns)
    named = [name for name in header if name]
    if twice := next((name for name in named if named.count(name) > 1), None):
        raise BadFile(f'two columns are named "{twice}". Rename one.', f":{header_line}")
    if text.count(delimiter) > MOST_VALUES:
        raise too_large(f"holds over {MOST_VALUES:,} values")
    csv.field_size_limit(LARGEST_FILE_BYTES)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line, is_first = header_line + 1, True
    try:
        for cells in reader:
            place, line = f":{line}", header_line + reader.line_num + 1
            if not "".join(cells).strip() or _headings(cells, header) == header:
                continue
            if "".join(cells[len(header) :]).strip():
                raise BadFile(
                    f"has {len(cells)} cells, but the header has {len(header)}. Put double quotes "
                    f"around a text that holds {delimiter!r}.",
                    place,
                )
            # Empty cells at the end of a row may be left out, but a first row shows every column.
            cells += [""] * (len(header) - len(cells)) * is_first
            is_first = False
            named_cells = {n: c.strip() for n, c in zip(header, cells, strict=False) if n}
            yield Row(place, named_cells, has_decimal_commas=delimiter == ";")
    except csv.Error:
        advice = 'Put quotes around the whole text, and write each quote inside it twice ("").'
        raise BadFile(f"its quotes do not pair up. {advice}", f":{line}") from None


def _header(lines: io.StringIO, prompt_columns: Sequence[str]) -> tuple[int, str, list[str]]:
    """The first line that names a column of prompts, which also shows the delimiter."""
    first = None
    for number, line in enumerate(islice(lines, _LAST_HEADER_LINE), 1):
        first = first or line.strip()
        for delimiter in _NO_DELIMITER + _DELIMITERS:
            reader = csv.reader(
                [line[:_LONGEST_HEADER]], delimiter=delimiter, skipinitialspace=True
            )
            names = [column_name(cell) for cell in next(reader, [])]
            if not set(names).isdisjoint(prompt_columns):
                return number, delimiter, names
    raise BadFile(
        f'has no header with a column of prompts; it begins "{(first or "")[:60]}". Head that '
        'column "prompt", or name it with `column`.'
    )


def _headings(cells: list[str], header: list[str]) -> list[str] | None:
    """Files that were joined repeat their header."""
    return [column_name(cell) for cell in cells] if len(cells) == len(header) else None
