"""What an experiment ran on, and how to run it again."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

from agents.protocol.builds import Build, BuildRequest, GitSource, TreeSource, describe
from agents.protocol.devices import Device
from agents.protocol.models import ModelFile, ModelRequest
from orchestrator.exchange.writers.standalone_spec import patch_files
from orchestrator.model import figures
from orchestrator.render import cells
from orchestrator.render.blocks import Block, Facts, Listing, Section
from orchestrator.render.cells import Cell
from orchestrator.render.document.reproducing import with_paddock
from orchestrator.render.tables import Table, table
from orchestrator.results import commands
from orchestrator.results.report_data import ReportData, Setup


def provenance(data: ReportData) -> tuple[Section, ...]:
    builds = _builds(data.setups)
    setup: list[Block | None] = [hardware(data.devices)]
    setup += [build_facts(title, request, build) for title, request, build in builds]
    setup += _models(data.setups)
    files = patch_files(data.setups)
    again = [*with_paddock(data), *_by_hand(builds, files), *_servers(data.setups)]
    sections = (
        Section("Hardware, builds and models", tuple(filter(None, setup))),
        Section("Reproduce it", tuple(again)),
    )
    return tuple(section for section in sections if section.blocks)


def hardware(devices: Sequence[Device]) -> Table | None:
    def known(value: float | None, unit: str) -> Cell | None:
        return None if value is None else Cell(value, f"{value:g} {unit}")

    return table(
        [
            "device",
            "host",
            "arch",
            "driver",
            "VRAM",
            "power\nlimit",
            "top\nclock",
            "with the\nhost's CPU",
        ],
        [
            [
                device.model,
                device.host,
                device.arch,
                device.driver or None,
                cells.size(device.vram_bytes),
                known(device.power_limit_w, "W"),
                known(device.max_clock_mhz, "MHz"),
                device.host_cpu or "",
            ]
            for device in devices
        ],
        left=range(4),
    )


def build_facts(title: str, request: BuildRequest | None, build: Build) -> Facts:
    source = request.source if request else None
    patches, cmake = (request.patches, request.cmake) if request else ((), {})
    digest = getattr(source, "sha256", None)
    picks = source.cherry_picks if isinstance(source, GitSource) else ()
    return _facts(
        title,
        ("source", describe(source) if source else None),
        ("commit", build.commit),
        ("cherry-picks", ", ".join(pick.commit for pick in picks)),
        ("source SHA-256", None if digest == build.binary_sha256 else digest),
        ("patches", ", ".join(patch.name for patch in patches)),
        ("CMake", " ".join(f"{name}={value}" for name, value in cmake.items())),
        ("target", f"{build.backend}, {build.arch}"),
        ("toolchain", build.toolchain),
        ("image", request.image if request else None),
        ("binary SHA-256", build.binary_sha256),
    )


def model_facts(role: str, request: ModelRequest | None, file: ModelFile) -> Facts:
    hub = "/".join(filter(None, (request.hf, request.file))) if request else None
    kind = (file.architecture, file.quantisation, figures.size(file.size_bytes))
    return _facts(
        f"{role}: {file.label}",
        ("from", hub or PurePath(file.path).name),
        ("revision", file.revision),
        ("kind", ", ".join(filter(None, kind))),
        ("SHA-256", file.sha256),
    )


def _facts(title: str, *items: tuple[str, str | None]) -> Facts:
    return Facts(title, tuple((name, value) for name, value in items if value))


_Builds = list[tuple[str, BuildRequest, Build]]


def _builds(setups: Sequence[Setup]) -> _Builds:
    users: dict[tuple[str, str], list[tuple[Setup, Build]]] = {}
    for setup in setups:
        if setup.prepared:
            build = setup.prepared.build
            users.setdefault((build.key, setup.device), []).append((setup, build))
    named = []
    for (_, device), own in users.items():
        title = f"Build for {device}"
        if sum(device == other for _, other in users) > 1:
            names = dict.fromkeys(setup.family for setup, _ in own)
            title += f" of {own[0][0].name if len(own) == 1 else ', '.join(names)}"
        named.append((title, own[0][0].config.build, own[0][1]))
    return named


def _models(setups: Sequence[Setup]) -> list[Facts]:
    found: dict[str, Facts] = {}
    for setup in setups:
        if prepared := setup.prepared:
            model, draft = prepared.model, prepared.draft
            found.setdefault(model.sha256, model_facts("Model", setup.config.model, model))
            if draft:
                found.setdefault(draft.sha256, model_facts("Drafter", setup.config.draft, draft))
    return list(found.values())


def _by_hand(builds: _Builds, files: Mapping[str, str]) -> Iterator[Listing]:
    diffs: dict[str, None] = {}
    for title, request, build in builds:
        # Under the names that the report gives them.
        patches = tuple(p.model_copy(update={"name": files[p.text]}) for p in request.patches)
        if steps := commands.build_commands(request.model_copy(update={"patches": patches}), build):
            yield Listing(f"{title}, by hand", "sh", steps, folded=True)
        if isinstance(request.source, TreeSource) and request.source.diff:
            diffs[request.source.diff] = None
    yield from (Listing("uncommitted.diff", "diff", text, folded=True) for text in diffs)


def _servers(setups: Sequence[Setup]) -> Iterator[Listing]:
    started = [setup for setup in setups if setup.commands]
    for device in dict.fromkeys(setup.device for setup in started):
        text = "\n\n".join(
            f"{commands.comment(setup.name)}\n{commands.server_command(command, setup.env)}"
            for setup in started
            if setup.device == device
            for command in setup.commands
        )
        yield Listing(f"Server commands on {device}", "sh", text, folded=True)
