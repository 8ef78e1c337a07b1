"""The text of a file that a user saved."""

import json


def decoded(content: bytes, errors: str = "strict") -> str:
    """UTF-8 or UTF-16, with or without a byte-order mark."""
    return content.decode(json.detect_encoding(content), errors)
