"""`paddock devices`, `doctor` and `inspect`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from agents.models.summary import Inspection, ModelSummary
from orchestrator.model import figures
from orchestrator.render import cells
from orchestrator.render.cells import Cell
from orchestrator.render.tables import Row, Table
from orchestrator.render.terminal.page import Page

if TYPE_CHECKING:
    from agents.service.doctor import DeviceReport, HostReport  # Slow to import, for `inspect`.


def print_devices(page: Page, devices: Sequence["DeviceReport"]) -> None:
    page.table(
        Table.of(
            ["id", "model", "arch", "backend", "free", "°C", "MHz", "W"],
            [
                [
                    device.id,
                    device.model,
                    device.arch,
                    device.backend,
                    cells.size(device.reading.memory_free_bytes),
                    cells.fixed(device.reading.temperature_c),
                    cells.fixed(device.reading.clock_mhz),
                    cells.fixed(device.reading.power_w),
                ]
                for device in devices
            ],
            right=range(4, 8),
            folds=(0, 1),
        )
    )
    for device in devices:
        if blind := [guard.guard for guard in device.guards if not guard.works]:
            page.sentences(
                [f"{device.id}: no reading for {', '.join(blind)}; see `paddock doctor`."]
            )


def print_diagnosis(page: Page, report: "HostReport") -> None:
    page.line(f"Host {report.host}", "bold")
    page.sentences(
        [f"settings: {report.host_file}", f"state: {report.home}", f"caches: {report.cache}"]
    )
    for device in report.devices:
        facts = [device.arch, device.backend]
        facts += [f"{figures.size(device.vram_bytes)} VRAM"] * bool(device.vram_bytes)
        facts += [f"driver {device.driver}"] * bool(device.driver)
        page.heading(f"{device.model} ({device.id}): {', '.join(facts)}")
        checks = {"toolchain": device.toolchain, "driver libraries": device.driver_libraries}
        rows: list[Row] = [
            [name, _works(check.works), check.detail] for name, check in checks.items() if check
        ]
        for guard in device.guards:
            detail = guard.detail + (f". {guard.fix}" if guard.fix else "")
            rows.append([guard.guard, _works(guard.works), detail])
        page.table(Table.of(["check", "works", ""], rows, folds=(0, 2)))
    if report.problems:
        page.heading("Problems")
        page.sentences(report.problems)


def _works(works: bool) -> Cell:
    return cells.text("yes", "good") if works else cells.text("no", "poor")


def print_inspection(page: Page, report: Inspection) -> None:
    models = [report, report.draft] if report.draft else [report]
    columns = [_model_facts(model) for model in models]
    page.table(
        Table.of(
            ["", "model", "drafter"][: len(models) + 1],
            [[name, *(column[name] for column in columns)] for name in columns[0]],
            folds=(1, 2),
        )
    )
    for model in models:
        if model.forks:
            page.sentences([f"{model.path} has tensor types of {' and '.join(model.forks)}."])
        elif model.unknown_tensor_types:
            ids = ", ".join(map(str, model.unknown_tensor_types))
            page.sentences(
                [f"{model.path} has tensor types {ids}: it needs the fork that made it."]
            )
    if report.draft:
        ability = "can't" if report.problems else "can"
        page.heading(f"The drafter {ability} serve the model.")
        page.sentences(report.problems)


def _model_facts(model: ModelSummary) -> dict[str, str]:
    tokenizer = "/".join(filter(None, (model.tokenizer, model.pre_tokenizer)))
    facts = {
        "name": model.name,
        "architecture": model.architecture,
        "parameters": f"{model.parameters:,}",
        "blocks": model.blocks,
        "context": model.context_length,
        "quantisation": model.quantisation,
        "tensors": ", ".join(f"{count} {name}" for name, count in model.tensor_types.items()),
        "size": f"{figures.size(model.size_bytes)} in {figures.counted(model.shards, 'file')}",
        "vocabulary": model.vocabulary_size and f"{model.vocabulary_size:,}",
        "tokenizer": tokenizer or None,
        "bos id": model.bos_token_id,
        "eos id": model.eos_token_id,
        "chat template": "yes" if model.has_chat_template else "no",
        "MTP head": "yes" if model.has_mtp_head else "no",
    }
    return {name: figures.UNKNOWN if fact is None else str(fact) for name, fact in facts.items()}
