"""CSV in which no text runs as a formula when a spreadsheet opens it."""

import csv
import math
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TextIO

CsvValue = str | int | float | bool | datetime | None

# Spreadsheets skip blanks before a formula, and some take the full-width signs too.
_FORMULA = re.compile(r"[\t\r\n]|[\s\x00-\x1f\ufeff]*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")


def csv_cell(value: CsvValue) -> str:
    """An apostrophe keeps a would-be formula as text. Numbers stay numbers; None is empty."""
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case int() | float():
            return repr(value) if math.isfinite(value) else ""
        case datetime():
            return value.isoformat()
    runs = _FORMULA.match(value) and not _NEGATIVE_NUMBER.fullmatch(value)
    return f"'{value}" if runs else value


def write_csv(file: TextIO, headers: Sequence[str], rows: Iterable[Sequence[CsvValue]]) -> None:
    """Open a file with `newline=""`."""
    writer = csv.writer(file)
    writer.writerow(map(csv_cell, headers))
    writer.writerows(map(csv_cell, row) for row in rows)
