"""Finds the cause in the output of a failed build."""

import re

_CAUSE = re.compile(
    r"CMake Error|\b(error|fatal) ?:|\berror #\d+|undefined (reference|symbol)|\bld: cannot|"
    r"No space left"
)
# Enough for a compiler's quoted line and caret, or for CMake's paragraph.
_LINES_SHOWN = 6
_END_OF_CAUSE = re.compile(r"\[\d+/\d+\] |ninja: |-- |Call Stack|FAILED: ")


def first_error(output: str) -> str:
    lines = [line.rstrip()[:300] for line in output.splitlines() if line.strip()]
    # Whatever precedes ninja's first FAILED came from steps that succeeded.
    failed = next((n for n, line in enumerate(lines) if line.startswith("FAILED: ")), 0)
    start = next((n for n in range(failed, len(lines)) if _CAUSE.search(lines[n])), None)
    if start is None:
        return "\n".join(lines[-_LINES_SHOWN:])
    shown = [lines[start]]
    for line in lines[start + 1 : start + _LINES_SHOWN]:
        if _END_OF_CAUSE.match(line) or _CAUSE.search(line):
            break
        shown.append(line)
    if "Killed" in shown[0]:
        shown.append('The compiler probably ran out of memory: lower "builds.jobs" in host.yaml.')
    return "\n".join(shown)


def is_in_the_source(cause: str) -> bool:
    """Not the machine's fault, as a full disk or a missing header would be."""
    return re.match(r"\S+(:\d+:\d+|\(\d+\)): error\b", cause) is not None


def unused_options(output: str) -> set[str]:
    """The options that CMake says nothing in the project looked at."""
    listed = re.search(r"variables were not used by the project:\s*\n((?: {4}\S+\n)+)", output)
    return set(listed[1].split()) if listed else set()
