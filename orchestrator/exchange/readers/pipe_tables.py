"""Finding Markdown tables in a capture, where log lines may lie between the rows."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from orchestrator.exchange.readers.fields import BadLine, Fields

_RULE = re.compile(r"[\s>:|=+–—-]*")
_TEST_CELL = re.compile(r"\|[\s*`]{0,40}+(ctx_pp|ctx_tg|(pp|tg) ?\d)[^|]{0,60}\|[\s*`]{0,40}+\d")


@dataclass
class Table:
    line: int
    columns: list[str]
    closed: bool
    """Its header ends with a pipe, so a row that doesn't was cut off."""
    rows: list[Fields] = field(default_factory=list)


def tables_in(lines: Sequence[str], is_results: Callable[[Sequence[str]], bool]) -> Iterator[Table]:
    """Tables of other things are given too, without their rows."""
    table: Table | None = None
    last_row = 0
    for number, line in enumerate(lines, 1):
        if "|" not in line:
            continue
        if _RULE.fullmatch(line):
            last_row = number
            continue
        cells = _cells(line, r"(?<!\\)\|")
        names = [" ".join(cell.lower().split()) for cell in cells]
        below = lines[number] if number < len(lines) else ""
        adjoins = last_row == number - 1 and line.lstrip("> \t").startswith("|")
        is_result = _TEST_CELL.search(line)
        is_ruled = "|" in below and "-" in below and _RULE.fullmatch(below)
        if is_results(names) or (is_ruled and not is_result):
            if table:
                yield table
            table, last_row = Table(number, names, line.rstrip().endswith("|")), number
        elif table and not is_results(table.columns) and adjoins:
            last_row = number
        elif table and is_results(table.columns) and (adjoins or is_result or _fits(cells, table)):
            table.rows.append(_row(table, number, line, cells))
            last_row = number
        elif is_result:
            raise BadLine(number, "this row has no header above it. Paste the table's header too.")
    if table:
        yield table


def _fits(cells: Sequence[str], table: Table) -> bool:
    """A damaged row after a gap still begins like the row before it, or is as wide."""
    begins = table.rows and cells and cells[0] == table.rows[-1].values.get(table.columns[0])
    return bool(begins) or (len(cells) == len(table.columns) and "±" in "".join(cells))


def _row(table: Table, number: int, line: str, cells: list[str]) -> Fields:
    if len(cells) > len(table.columns):
        # llama-bench does not escape the pipes in a tensor pattern.
        cells = _cells(line, r"(?<!\S)\|(?!\S)")
    if len(cells) != len(table.columns) or (table.closed and not line.rstrip().endswith("|")):
        raise BadLine(
            number,
            f"this row does not fill the {len(table.columns)} columns of its header on line "
            f"{table.line}. If the run was cut off, remove the row.",
        )
    values = dict(zip(table.columns, cells, strict=True))
    if twice := next(
        (n for n, c in zip(table.columns, cells, strict=True) if values[n] != c), None
    ):
        raise BadLine(table.line, f'two columns are named "{twice}". Rename or remove one.')
    return Fields(number, values)


def _cells(line: str, separator: str) -> list[str]:
    cells = re.split(separator, line.strip().lstrip("> "))
    if not cells[-1]:
        # Before the first pipe there is nothing, or a log's prefix.
        cells = cells[1:-1]
    elif not cells[0]:
        cells = cells[1:]
    return [_unmarked(cell.strip()).replace("\\|", "|") for cell in cells]


def _unmarked(cell: str) -> str:
    """People put the winner in bold."""
    return cell.replace("**", "").replace("`", "").strip()
