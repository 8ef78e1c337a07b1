"""The base of every value that crosses a process or goes into the store."""

import hashlib
import json

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    """Stored as JSON and read by later releases: a new field needs a default."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def content_hash(value: object) -> str:
    """The SHA-256 of JSON-like data, whatever the order of its keys."""
    text = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()
