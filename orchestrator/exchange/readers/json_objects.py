"""Finding JSON results in a capture, where log lines may lie between the items of an array."""

import json
import re
from collections.abc import Callable, Iterator

from orchestrator.exchange.readers.fields import BadLine, Fields

_OPENING = re.compile(r'\{\s*"|^[ \t]*\{', re.MULTILINE)
# Keys that only results have. One that lies outside every whole result marks a damaged one.
_RESULT_KEY = re.compile(
    r"""["'](avg_ts|build_commit|samples_ns|benchmarks|latency_mode|tg_throughput|bench_summary"""
    r"""|(bench_)?run_identity|tok_s_after_ttft|n_kv_max|speed_(pp|tg))["']\s*:"""
)
# Each failure costs a pass over the text before it. A verbose log has a few dozen.
_MOST_FAILURES = 300
_CUT_OFF = "If the run was cut off, remove its unfinished result"


def objects_in(text: str, is_result: Callable[[Fields], bool]) -> Iterator[Fields]:
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    at = last_end = failures = 0
    line, counted_to = 1, 0
    in_array = False
    damage: BadLine | None = None
    while opening := _OPENING.search(text, at):
        start = text.index("{", opening.start())
        line, counted_to = line + text.count("\n", counted_to, start), start
        try:
            value, at = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            problem = _problem(error, line)
            failed_at = error.pos if isinstance(error, json.JSONDecodeError) else start + 4096
            failures += 1
            if failures > _MOST_FAILURES or _RESULT_KEY.search(text, start, failed_at + 32):
                raise problem from None
            if not text[text.rfind("\n", 0, start) + 1 : start].strip():
                damage = damage or problem
            at = max(start + 1, failed_at) if isinstance(error, json.JSONDecodeError) else start + 1
            continue
        if is_result(fields := Fields(line, value)):
            in_array = _after_gap(text, last_end, start, in_array, damage)
            last_end = at
            yield fields
    if _after_gap(text, last_end, len(text), in_array, damage) and last_end:
        raise BadLine(
            text.rstrip().count("\n") + 1,
            "the JSON array is never closed, so results may be missing. If the run was cut off, "
            "add the closing ].",
        )
    if damage and last_end:
        raise damage


def _after_gap(text: str, start: int, end: int, in_array: bool, damage: BadLine | None) -> bool:
    """Check the text between two results, and tell whether an array is open after it."""
    if key := _RESULT_KEY.search(text, start, end):
        raise damage or BadLine(
            text.count("\n", 0, key.start()) + 1,
            f"{key[1]} lies outside any whole result. Import the file as the tool wrote it.",
        )
    brackets = re.findall(r"^[ \t]*+([\[\]])[ \t]*+$", text[start:end], re.MULTILINE)
    return brackets[-1] == "[" if brackets else in_array


def _problem(error: Exception, line: int) -> BadLine:
    if isinstance(error, json.JSONDecodeError):
        # A line of JSONL that is cut short fails only where the next one begins.
        cut_short = error.lineno == line + 1 and error.colno == 1
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        return BadLine(line if cut_short else error.lineno, f"broken JSON ({cause}). {_CUT_OFF}.")
    cause = "it nests too deeply" if isinstance(error, RecursionError) else str(error)[:60]
    return BadLine(line, f"this JSON can't be read: {cause}. Correct it, or remove it.")


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    values: dict[str, object] = {}
    for key, value in pairs:
        if values.setdefault(key, value) is not value and values[key] != value:
            raise ValueError(f"{key} has two values")
    return values
