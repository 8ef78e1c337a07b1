"""What another tool measured. No guard watched it and nothing ran beside it, so it has no lane."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from agents.system.frozen import Frozen

Tool = Literal["llama-bench", "llama-benchy", "llama-sweep-bench", "llama-batched-bench", "b70-lab"]

ImportedMetric = Literal[
    "decode_tps",
    "prefill_tps",
    "combined_tps",  # llama-bench's pp512+tg128: neither prefill nor decode
    "after_ttft_tps",
    "first_request_tps",
    "first_100_tps",  # tokens 1 to 100
    "wall_tps",
    "request_decode_tps",  # of one request among concurrent ones
    "request_prefill_tps",
    "peak_tps",  # the best one-second window
    "request_peak_tps",
    "ttft_ms",
    "first_chunk_ms",
    "estimated_prefill_ms",
]


class Figure(Frozen):
    """As the tool worked it out, which is not always as Paddock would."""

    metric: ImportedMetric
    value: float
    statistic: Literal["mean", "median", "single"] = "mean"
    deviation: float | None = None
    samples: tuple[float, ...] = ()
    headline: bool = True


class ImportedMeasurement(Frozen):
    """A row of a table, an entry of a JSON file, or a lab's run."""

    tool: Tool
    line: int
    test: str
    """Such as tg128, without the depth and the concurrency."""
    prompt_tokens: int | None = None
    tokens: int | None = None
    depth: int = 0
    concurrency: int = 1
    figures: tuple[Figure, ...]
    model: str | None = None
    model_path: str | None = None
    device: str | None = None
    cards: int | None = None
    backend: str | None = None
    commit: str | None = None
    label: str | None = None
    measured_at: datetime | None = None
    settings: dict[str, str] = Field(default_factory=dict)
    """Every other field, under the tool's own names; a fork's and hand-added ones too."""
    caveats: tuple[str, ...] = ()
    dip_between: tuple[float, float] | None = None
    """The figures at the depths on either side, if the first figure lies far under both."""


class ResultFile(Frozen):
    path: str
    measurements: tuple[ImportedMeasurement, ...]
    notes: tuple[str, ...] = ()
    """What it holds that was left out."""
