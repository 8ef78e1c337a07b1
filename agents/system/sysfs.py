"""The kernel's small files. One that is missing, empty or refused reads as None."""

import os
from pathlib import Path

# Paths are plain strings where they are read at every sample: joining Paths costs more than
# the read itself.
Location = str | Path


def read_bytes(path: Location, limit: int = 4096) -> bytes | None:
    """In one read, so that the content is of one moment."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, limit) or None
        finally:
            os.close(descriptor)
    except OSError:
        return None


def read_text(path: Location, limit: int = 4096) -> str | None:
    content = read_bytes(path, limit)
    return content.decode(errors="replace").strip() or None if content else None


def read_int(path: Location) -> int | None:
    try:
        return int(read_bytes(path) or b"")
    except ValueError:
        return None


def read_scaled(path: Location, per_unit: float) -> float | None:
    value = read_int(path)
    return None if value is None else value / per_unit


def read_pairs(path: Location, separator: str) -> dict[str, str]:
    """Lines of a key and a value."""
    lines = (line.partition(separator) for line in (read_text(path, 16384) or "").splitlines())
    return {key.strip(): value.strip() for key, found, value in lines if found}


def list_folder(path: Location) -> list[str]:
    try:
        return os.listdir(path)  # noqa: PTH208
    except OSError:
        return []


_DIGITS_IN_64_BITS = 20
_UNITS = {"": 1, "kB": 1 << 10, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}


def size_bytes(text: str | None) -> int | None:
    """Of a value such as "23992 KiB"."""
    number, _, unit = (text or "").partition(" ")
    fits = number.isdecimal() and len(number) <= _DIGITS_IN_64_BITS
    return int(number) * _UNITS[unit] if fits and unit in _UNITS else None
