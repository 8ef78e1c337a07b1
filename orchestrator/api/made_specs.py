"""The specs that `tune`, `compare` and `bisect` write, for the commands and for Python alike."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from agents.devices.discovery import discover
from agents.protocol.selectors import select
from agents.system import folders
from agents.system.errors import InputError
from agents.system.frozen import content_hash
from orchestrator.spec.bisection import bisection_of
from orchestrator.spec.build_section import BuildSpec
from orchestrator.spec.commands.setup import Setup, read_setup
from orchestrator.spec.comparison import Changes, Sides, comparison_of, in_terms_of, spec_of_models
from orchestrator.spec.document import Document, Options
from orchestrator.spec.load import load_host_settings
from orchestrator.spec.local_sides import local_source
from orchestrator.spec.tuning import Wishes, command_for, options_of, tuning_spec


@dataclass(frozen=True)
class MadeSpec:
    text: str
    options: Options
    remarks: Sequence[str] = ()
    """Where it differs from what the user gave, or rests on more."""


@dataclass(frozen=True)
class Subject:
    """What runs on each build: one spec, or models, or in a bisection a lane's record."""

    specs: Sequence[Path] = ()
    models: Sequence[str] = ()
    drafters: Sequence[str] = ()
    flags: str | None = None
    lane: str | None = None

    @property
    def is_one(self) -> bool:
        return len(self.specs) + bool(self.models) + (self.lane is not None) == 1

    def document(self) -> Document:
        if self.models:
            return spec_of_models(list(self.models), list(self.drafters), self.flags)
        if self.drafters or self.flags:
            raise InputError("--draft and --flags go with --model. A spec or a lane has its own.")
        if self.lane is None:
            return Document.read(self.specs[0])
        from orchestrator.api.lane_specs import spec_of_lane  # Slow to import.

        return spec_of_lane(self.lane)


def for_compare(sides: Sides, subject: Subject, changes: Changes) -> MadeSpec:
    if not all(sides.refs) or (len(sides.refs) > 1 if sides.pr else len(sides.refs) != 2):
        raise InputError(
            "Say what to compare: --pr NUMBER, or two refs or folders, the base first."
        )
    if not subject.is_one:
        raise InputError("Say what to run on both sides: one spec, or --model FILE.")
    names = () if sides.pr else sides.refs
    found = {name: local_source(name, has_repository=bool(sides.git)) for name in names}
    local = {name: source for name, source in found.items() if source}
    document = in_terms_of(subject.document(), sides, changes)
    return MadeSpec(comparison_of(document, replace(sides, local=local), changes), document.options)


def for_bisect(sides: Sides, subject: Subject, changes: Changes, only: str | None) -> MadeSpec:
    if len(sides.refs) != 2 or not all(sides.refs):
        raise InputError("Say what to bisect: two refs, the good one first.")
    if not subject.is_one:
        raise InputError("Say what to run on each commit: one spec, --model FILE or --lane LANE.")
    document = in_terms_of(subject.document(), sides, changes)
    return MadeSpec(bisection_of(document, sides, changes, only), document.options)


def for_tune(
    models: Sequence[str],
    command: str | None,
    entry: str | None,
    bin_folder: str | os.PathLike[str] | None,
    wishes: Wishes,
) -> MadeSpec:
    given_by = "The model" if command is None else "--from"
    if command is None:
        if not models:
            raise InputError('Say what to tune: a model, or --from "llama-server -m …".')
        command, models = command_for(models[0]), models[1:]
    setup = setup_here(command, entry, wishes.devices)
    if bin_folder is not None:
        given = folders.expand_home(os.fspath(bin_folder)).absolute()
        folder = given.parent if given.name == "llama-server" and given.is_file() else given
        build = BuildSpec(bin=str(folder), backend=setup.build.backend)
        remarks = tuple(remark for remark in setup.remarks if remark not in setup.build_remarks)
        setup = replace(setup, build=build, remarks=remarks)
    wishes = replace(wishes, other_models=models)
    options = options_of(setup, wishes, given_by, has_bin=bin_folder is not None)
    text, said = tuning_spec(setup, wishes, options)
    return MadeSpec(text, options, list(map(str, said)))


def setup_here(command: str, entry: str | None, selectors: Sequence[str] = ()) -> Setup:
    host = load_host_settings()
    devices = select(selectors, discover(host.name).devices)
    return read_setup(command, entry, devices, host.model_folders)


def saved_spec(text: str) -> Path:
    """Kept, so that it can be read and run again."""
    path = folders.made_specs() / f"{content_hash(text)[:12]}.yaml"
    folders.make_folder(path.parent)
    path.touch(mode=0o600)
    folders.restrict(path)
    path.write_text(text, encoding="utf-8")
    return path
