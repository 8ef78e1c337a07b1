"""The values of secret variables. The store holds a mark for each, and only that is backed up."""

import hashlib
import os
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

from agents.system import folders
from agents.system.errors import PaddockError
from agents.system.secrecy import MARK, SECRET, holds_secret, with_text

Value = TypeVar("Value")


def kept(value: str) -> str:
    """The mark that stands for it from now on."""
    if MARK.fullmatch(value):
        return value
    file = folders.secrets() / _digest(value)
    if _read(file) != value:
        try:
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as new:
                new.write(value.encode())
                new.flush()
                os.fsync(new.fileno())
            Path(new.name).replace(file)
        except OSError as error:
            raise PaddockError(
                f"A secret variable can't be kept in {file.parent}: {error.strerror}. Set "
                "PADDOCK_SECRETS to a folder that you can write, or remove the variable."
            ) from None
    return f"{SECRET}:{file.name}"


def recalled(text: str) -> str:
    """A mark whose value is not here stays, and an agent refuses to run with it."""
    mark = MARK.fullmatch(text)
    return (mark and _read(folders.secrets() / mark[1])) or text


def with_marks(value: Value) -> Value:
    def mark(text: str, field: str, name: str) -> str:
        return kept(text) if field == "env" and holds_secret(name, text) else text

    return cast(Value, with_text(value, mark))


def values_of(env: Mapping[str, Value]) -> dict[str, Value]:
    return {n: cast(Value, recalled(v)) if isinstance(v, str) else v for n, v in env.items()}


@cache
def _digest(value: str) -> str:
    """The same everywhere, so that giving a value again restores it; and slow to guess from."""
    return hashlib.scrypt(value.encode(), salt=b"paddock", n=1 << 14, r=8, p=1, dklen=12).hex()


def _read(file: Path) -> str | None:
    try:
        return file.read_bytes().decode()
    except (OSError, UnicodeDecodeError):
        return None
