"""Finding CSV rows in a capture, as the tool wrote them or a spreadsheet saved them again."""

import csv
import re
from collections.abc import Iterator, Sequence

from orchestrator.exchange.readers.fields import BadLine, Fields

_HEADER = re.compile(r'(?:^|[,;\t]) ?"?(avg[_ ]ts|t[_ ]s[_ ]mean) ?"?(?:[,;\t]|$)', re.IGNORECASE)
# A log line has a few commas; a row with a third of the header's fields is a damaged row.
_SHARE_OF_A_ROW = 3


def rows_in(lines: Sequence[str]) -> Iterator[Fields]:
    columns: list[str] = []
    separator, header_line = ",", 0
    first_cell = None
    for number, line in enumerate(lines, 1):
        if _HEADER.search(line):
            separator, header_line = max(",;\t", key=line.count), number
            cells = _cells(line, separator, number)
            columns = ["_".join(cell.lower().split()) for cell in cells]
            if len(set(filter(None, columns))) != len(list(filter(None, columns))):
                raise BadLine(number, "two columns have one name. Rename or remove one.")
            continue
        if not columns or not line.strip(f'{separator}" ') or line.lstrip()[:1] in ("{", "|"):
            continue
        begins_as_row = line.startswith('"') or line.partition(separator)[0] == first_cell
        if not begins_as_row and line.count(separator) * _SHARE_OF_A_ROW < len(columns):
            continue
        cells = _cells(line, separator, number)
        if len(cells) != len(columns):
            raise BadLine(
                number,
                f"this row has {len(cells)} fields, and its header on line {header_line} has "
                f"{len(columns)}. If the run was cut off, remove the row.",
            )
        first_cell = line.partition(separator)[0]
        yield Fields(
            number, {name: cell for name, cell in zip(columns, cells, strict=True) if name}
        )


def _cells(line: str, separator: str, number: int) -> list[str]:
    reader = csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return [cell.strip() for cell in next(reader)]
    except csv.Error as error:
        raise BadLine(
            number, f"broken CSV ({error}). Keep each row on one line, or remove this one."
        ) from None
