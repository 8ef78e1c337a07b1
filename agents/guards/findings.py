"""Why an attempt's numbers can't be trusted. Each kind is worded here, once."""

from typing import Literal, Self

from agents.protocol.devices import Device
from agents.system.frozen import Frozen

FindingKind = Literal[
    "thermal",
    "hardware_slowdown",
    "foreign_process",
    "paging",
    "spill",
    "not_offloaded",
    "wrong_card",
    "critical_temperature",
    "device_lost",
]

_WORDING: dict[FindingKind, tuple[str, str]] = {
    "thermal": ("slowed down for heat", "If it recurs, improve its cooling or lower its power cap"),
    "hardware_slowdown": ("was slowed by its hardware", "Check its power supply and cables"),
    "foreign_process": (
        "was shared while measuring",
        'Stop the other work, or list it under "services" in host.yaml',
    ),
    "paging": (
        "did not keep the server in RAM",
        "Free some memory, or leave less of the model on the host",
    ),
    "spill": ("spilled into slower memory", "Use a smaller context, batch or quantisation"),
    "not_offloaded": (
        "did not get the layers that were asked for",
        "Check that the build's backend starts: see the server's log and `paddock doctor`",
    ),
    "wrong_card": (
        "is not where the server ran",
        "Check that no wrapper script chooses a device, and see `paddock doctor`",
    ),
    "critical_temperature": (
        "reached a critical temperature, so the server was stopped",
        "Check its fans and airflow",
    ),
    "device_lost": ("stopped answering", "See dmesg; the host probably needs a reboot"),
}

# These come of the config itself. The others may be gone when it runs again.
_LASTING = ("spill", "not_offloaded", "wrong_card")


class Finding(Frozen):
    kind: FindingKind
    message: str
    device_id: str | None = None

    @classmethod
    def of(cls, kind: FindingKind, device: Device, evidence: str) -> Self:
        what, advice = _WORDING[kind]
        message = f"{device.model} {what}: {evidence}. {advice}."
        return cls(kind=kind, message=message, device_id=device.id)

    @property
    def transient(self) -> bool:
        """Whether the same trial may go well on the same device later."""
        return self.kind not in _LASTING


class Judgement(Frozen):
    """What one guard makes of one device's samples. Empty: it looked, and all was well."""

    findings: tuple[Finding, ...] = ()
    unchecked: tuple[str, ...] = ()


def mib(size_bytes: int) -> str:
    return f"{size_bytes / (1 << 20):,.0f} MiB"
