"""Parquet, as the hub stores most sets. A small file can stand for a very large table."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from agents.workloads.datasets.rows import (
    LARGEST_FILE_BYTES,
    MOST_ROWS,
    MOST_VALUES,
    BadFile,
    Row,
    row_of,
    too_large,
    too_many_bytes,
)


def parquet_rows(content: bytes) -> Iterator[Row]:
    try:
        for at, cells in enumerate(_records(content), 1):
            yield row_of(f", row {at}", cells)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise BadFile(f"can't be read as Parquet: {cause}. Download it again.") from None


def _records(content: bytes) -> Iterator[object]:
    metadata = pq.read_metadata(pa.BufferReader(content))
    groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
    chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
    if metadata.num_rows > MOST_ROWS or sum(chunk.num_values for chunk in chunks) > MOST_VALUES:
        raise too_large(f"holds over {MOST_ROWS:,} rows or {MOST_VALUES:,} values")
    if sum(chunk.total_uncompressed_size for chunk in chunks) > LARGEST_FILE_BYTES:
        raise too_many_bytes(" once unpacked")
    # A repeated text is stored once. Read like that, its full size is known before it is taken.
    texts = {chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"}
    file = pq.ParquetFile(pa.BufferReader(content), read_dictionary=sorted(texts))
    size_bytes = 0
    for at in range(len(groups)):
        table = file.read_row_group(at, use_threads=False)
        size_bytes += sum(_full_size(part) for column in table.columns for part in column.chunks)
        if size_bytes > LARGEST_FILE_BYTES:
            raise too_many_bytes(" once unpacked")
        yield from table.to_pylist()


def _full_size(array: Any) -> int:
    if isinstance(array, pa.DictionaryArray):
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    if isinstance(array, pa.StructArray):
        return sum(map(_full_size, array.flatten()))
    return _full_size(array.values) if pa.types.is_nested(array.type) else int(array.nbytes)
