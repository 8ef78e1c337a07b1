"""Folders that ship with Paddock but are not Python packages."""

from pathlib import Path
from typing import Literal


def shipped_folder(name: Literal["migrations", "experiments"]) -> Path:
    package = Path(__file__).parent
    in_wheel = package / "shipped-files" / name
    return in_wheel if in_wheel.is_dir() else package.parent / name
