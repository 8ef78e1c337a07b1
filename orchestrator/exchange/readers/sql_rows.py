"""llama-bench's `-o sql`: an INSERT for each result, with the fields of its CSV."""

import re
from collections.abc import Iterator, Sequence

from orchestrator.exchange.readers.fields import BadLine, Fields

_INSERT = re.compile(r"INSERT INTO (?:llama_bench|test) \(([\w, ]+)\) VALUES \((.*)")


def is_insert(line: str) -> bool:
    return _INSERT.search(line) is not None


def rows_in(lines: Sequence[str]) -> Iterator[Fields]:
    for number, line in enumerate(lines, 1):
        if found := _INSERT.search(line):
            names = [name.strip() for name in found[1].split(",")]
            # It does not escape a quote inside a value, so only this can part them.
            values = found[2].rstrip().removeprefix("'").removesuffix("');").split("', '")
            if len(values) != len(names) or not found[2].rstrip().endswith("');"):
                raise BadLine(number, "this INSERT lacks some of its values. Remove it.")
            yield Fields(number, dict(zip(names, values, strict=True)))
