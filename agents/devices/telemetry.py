"""What a device said while an attempt ran. Anything that could not be read is None, never 0."""

from agents.frozen import Frozen


class TracePoint(Frozen):
    device_id: str
    at_s: float
    """Since the attempt began, like `Sample.started_s`."""
    temperature_c: float | None = None
    clock_mhz: float | None = None
    power_w: float | None = None
    vram_used_bytes: int | None = None


class Telemetry(Frozen):
    peak_memory_bytes: int | None = None
    """The server's own: VRAM on a card, resident memory on the CPU."""
    peak_temperature_c: float | None = None
    mean_clock_mhz: float | None = None
    mean_power_w: float | None = None
    energy_j: float | None = None
    """Spent while requests were being measured."""
    unchecked: tuple[str, ...] = ()
    """Guards that had no readings, or that the host's settings loosen, each with why."""
    trace: tuple[TracePoint, ...] = ()
