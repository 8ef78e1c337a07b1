"""`paddock devices` and `paddock doctor`."""

from collections.abc import Sequence

from rich.text import Text

from orchestrator.reports.host import DeviceReport, HostReport
from orchestrator.reports.terminal import figures
from orchestrator.reports.terminal.page import Page, inert


def print_devices(page: Page, devices: Sequence[DeviceReport]) -> None:
    page.table(
        ["id", "model", "arch", "backend", "free", "°C", "MHz", "W"],
        [
            [
                device.id,
                device.model,
                device.arch,
                device.backend,
                figures.size(device.reading.memory_free_bytes),
                _whole(device.reading.temperature_c),
                _whole(device.reading.clock_mhz),
                _whole(device.reading.power_w),
            ]
            for device in devices
        ],
        figures=range(4, 8),
        foldable=(0, 1),
    )
    for device in devices:
        if blind := [guard.guard for guard in device.guards if not guard.works]:
            page.sentences(
                [f"{device.id}: no reading for {', '.join(blind)}; see `paddock doctor`."]
            )


def print_diagnosis(page: Page, report: HostReport) -> None:
    page.line(f"Host {report.host}", "bold")
    page.sentences(
        [f"settings: {report.host_file}", f"state: {report.home}", f"caches: {report.cache}"]
    )
    for device in report.devices:
        facts = [device.arch, device.backend]
        facts += [f"{figures.size(device.vram_bytes)} VRAM"] * bool(device.vram_bytes)
        facts += [f"driver {device.driver}"] * bool(device.driver)
        page.heading(f"{device.model} ({device.id}): {', '.join(facts)}")
        rows: list[list[str | Text]] = []
        if device.toolchain:
            rows.append(["toolchain", _works(device.toolchain.works), device.toolchain.detail])
        for guard in device.guards:
            detail = guard.detail + (f". {guard.fix}" if guard.fix else "")
            rows.append([guard.guard, _works(guard.works), detail])
        page.table(["check", "works", ""], rows, foldable=(2,))
    if report.problems:
        page.heading("Problems")
        page.sentences(report.problems)


def _works(works: bool) -> Text:
    return inert("yes", "green") if works else inert("no", "yellow")


def _whole(reading: float | None) -> str:
    return figures.UNKNOWN if reading is None else f"{reading:.0f}"
