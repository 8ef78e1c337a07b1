"""The text of a file that a user saved."""

import webencodings


def decoded(content: bytes, errors: str = "strict") -> str:
    """As UTF-8, unless its byte-order mark says UTF-16."""
    text: str = webencodings.decode(content, "utf-8", errors)[0]
    return text
