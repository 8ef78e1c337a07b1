"""Finding a boxed answer in LaTeX."""

import re

_BOX = re.compile(r"\\(?:boxed|fbox) ?\{")
_BRACE_OR_ESCAPE = re.compile(r"\\.|[{}]")


def last_boxed(text: str) -> str | None:
    """What the last box holds. None if there is none, or if it was cut off."""
    boxes = list(_BOX.finditer(text))
    if not boxes:
        return None
    start, depth = boxes[-1].end(), 1
    for mark in _BRACE_OR_ESCAPE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        if depth == 0:
            return text[start : mark.start()].strip()
    return None
