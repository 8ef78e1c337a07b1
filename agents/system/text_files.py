"""The text of a file that a user saved."""

from pathlib import Path

import webencodings


def read_at_most(path: Path, most_bytes: int) -> bytes | None:
    """None if it holds more. A pipe or a device has no size to ask for."""
    with path.open("rb") as file:
        content = file.read(most_bytes + 1)
    return content if len(content) <= most_bytes else None


def decoded(content: bytes, errors: str = "strict") -> str:
    """As UTF-8, unless its byte-order mark says UTF-16."""
    text: str = webencodings.decode(content, "utf-8", errors)[0]
    return text
