"""Reading a result file. Its content tells its format, and one capture may hold several."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from agents.system.errors import InputError
from agents.system.text_files import decoded, read_at_most
from orchestrator.exchange.dips import with_dips_on_curves
from orchestrator.exchange.readers import (
    b70_lab,
    csv_rows,
    llama_bench,
    llama_benchy,
    sql_rows,
    sweep_bench,
)
from orchestrator.exchange.readers.fields import BadLine, Fields, without_terminal_codes
from orchestrator.exchange.readers.json_objects import objects_in
from orchestrator.exchange.readers.pipe_tables import Table, tables_in
from orchestrator.model.imported import ImportedMeasurement, ResultFile

# A year of nightly sweeps in one JSONL file is about 15 MiB and 13,000 measurements.
LARGEST_FILE_BYTES = 32 << 20
MOST_MEASUREMENTS = 30_000
MOST_LINES = 1_000_000


def read_file(path: Path) -> ResultFile:
    """All of its measurements, or InputError."""
    try:
        content = read_at_most(path, LARGEST_FILE_BYTES)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the path of a result file.") from None
    if content is None:
        raise InputError(
            f"{path}: larger than the limit of {LARGEST_FILE_BYTES >> 20} MiB. Split it, or cut "
            "out the log around the results."
        )
    # Logs hold stray bytes. One inside a result is refused where that is read.
    return read_text(path, decoded(content, errors="replace"))


def read_text(path: Path, text: str) -> ResultFile:
    text = without_terminal_codes(text).replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MOST_LINES:
        raise InputError(f"{path}: more than the limit of {MOST_LINES:,} lines. Split it.")
    lines = text.split("\n")
    try:
        tables = list(tables_in(lines, _is_table_of_results))
        exact = _at_most(path, _of_json_and_csv(text, lines))
        rounded = _at_most(path, _of_tables(tables, lines), besides=len(exact))
    except BadLine as bad:
        raise InputError(f"{path}:{bad.line}: {bad}") from None
    if not exact and not rounded:
        raise _no_measurement(path, tables)
    # With -oe, llama-bench prints each result twice.
    printed = {_as_printed(measurement) for measurement in exact}
    measurements = exact + [row for row in rounded if _as_printed(row) not in printed]
    return ResultFile(
        path=str(path.absolute()).encode(errors="replace").decode(),
        measurements=tuple(with_dips_on_curves(sorted(measurements, key=lambda m: m.line))),
        notes=tuple(_left_out(tables)),
    )


def _is_result(fields: Fields) -> bool:
    kinds = llama_bench.is_record, llama_benchy.is_report, b70_lab.is_run, sweep_bench.is_record
    return any(is_kind(fields) for is_kind in kinds)


def _is_table_of_results(columns: Sequence[str]) -> bool:
    return any(tool.is_table(columns) for tool in (llama_benchy, llama_bench, sweep_bench))


def _of_json_and_csv(text: str, lines: Sequence[str]) -> Iterator[ImportedMeasurement]:
    visible: list[str] = []
    read_to = 0
    for fields in objects_in(text, _is_result):
        if llama_benchy.is_report(fields):
            yield from llama_benchy.read_report(fields, lines)
        elif b70_lab.is_run(fields):
            yield b70_lab.read_run(fields)
        elif sweep_bench.is_record(fields):
            visible = llama_bench.cards_in_log(lines[read_to : fields.line]) or visible
            read_to = fields.line
            yield sweep_bench.read_record(fields, visible)
        else:
            yield llama_bench.read_record(fields)
    yield from map(llama_bench.read_record, sql_rows.rows_in(lines))
    for row in csv_rows.rows_in(["" if sql_rows.is_insert(line) else line for line in lines]):
        yield (
            llama_benchy.read_row(row) if llama_benchy.is_row(row) else llama_bench.read_record(row)
        )


def _of_tables(tables: Sequence[Table], lines: Sequence[str]) -> Iterator[ImportedMeasurement]:
    ours = [table for table in tables if _is_table_of_results(table.columns)]
    for at, table in enumerate(ours):
        before = ours[at - 1] if at else None
        start = (before.rows[-1].line if before.rows else before.line) if before else 0
        end = ours[at + 1].line if at + 1 < len(ours) else len(lines)
        above, below = lines[start : table.line], lines[table.line : end]
        if llama_benchy.is_table(table.columns):
            yield from llama_benchy.read_table(table, above, below)
        elif sweep_bench.is_table(table.columns):
            yield from sweep_bench.read_table(table, above)
        else:
            yield from llama_bench.read_table(table, above, below)


def _at_most(
    path: Path, found: Iterator[ImportedMeasurement], besides: int = 0
) -> list[ImportedMeasurement]:
    measurements = list(islice(found, MOST_MEASUREMENTS - besides + 1))
    if besides + len(measurements) > MOST_MEASUREMENTS:
        raise InputError(
            f"{path}: more than the limit of {MOST_MEASUREMENTS:,} measurements. Split it."
        )
    return measurements


def _as_printed(measurement: ImportedMeasurement) -> tuple[str | None, str, int, str]:
    figure = measurement.figures[0]
    model = measurement.label or measurement.model
    return (
        model,
        measurement.test,
        measurement.depth,
        f"{figure.value:.2f} {figure.deviation or 0:.2f}",
    )


def _left_out(tables: Sequence[Table]) -> Iterator[str]:
    for table in tables:
        if _is_table_of_results(table.columns):
            if not table.rows:
                yield f"The table on line {table.line} has no rows: that run failed."
        elif any("t/s" in column for column in table.columns):
            yield f"Left out the table on line {table.line}: Paddock does not know its tool."


def _no_measurement(path: Path, tables: Sequence[Table]) -> InputError:
    if empty := next((table for table in tables if _is_table_of_results(table.columns)), None):
        return InputError(
            f"{path}:{empty.line}: no measurement: this table has a header and no rows. The run "
            "failed before its first result; its log says why."
        )
    return InputError(
        f"{path}: no measurement found. Paddock reads llama-bench and llama-benchy (JSON, JSONL, "
        "CSV, Markdown), llama-bench's SQL, llama-sweep-bench and llama-batched-bench (JSONL, "
        "Markdown), and the B70 lab's summary.json."
    )
