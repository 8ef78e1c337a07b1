"""What long work is doing at one moment."""

from typing import Literal

from agents.frozen import Frozen


class Activity(Frozen):
    label: str
    """Constant for one piece of work, such as "Downloading model.gguf"."""
    done: int = 0
    total: int | None = None
    unit: Literal["bytes", "steps"] = "steps"
