"""`paddock compare`: from a pull request or two refs, and a spec or models, to an ordinary spec."""

import copy
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from agents.builds.addresses import git_address
from agents.models.naming import model_named
from agents.protocol.flags import setting_of
from agents.system.errors import InputError
from orchestrator.spec.build_section import SOURCE_KEYS, UPSTREAM
from orchestrator.spec.document import Document, Location, Unquoted
from orchestrator.spec.flags import flags_given
from orchestrator.spec.load import expand
from orchestrator.spec.local_sides import short_name
from orchestrator.spec.pin import located
from orchestrator.spec.spec import Spec
from orchestrator.spec.spec_secrets import text_with_marks
from orchestrator.spec.validation import validate
from orchestrator.spec.writing import as_written, as_yaml

# Every cell gets an interval, so nothing is raced. Six pairs give one of about the noise's size.
ROUNDS = 6
# Sampling changes what is accepted, and nothing in a plain config's speed.
_TEMPERATURES_WITH_A_DRAFTER = ("0", "0.5", "1")
_OWN_OPTIONS = {
    **dict.fromkeys(("model", "model-url", "hf-repo", "hf-file"), "--model"),
    **dict.fromkeys(("spec-draft-model", "spec-draft-hf"), "--draft"),
    "device": "--devices",
}


@dataclass(frozen=True)
class Sides:
    git: str | None
    pr: int | None
    refs: tuple[str, ...]
    """Base and head; with `pr`, at most the branch that it was opened against."""
    local: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The source of each of them that is a folder or a program."""


@dataclass(frozen=True)
class Changes:
    """What the command line says, in place of what the spec does."""

    temperatures: tuple[str, ...] = ()
    devices: tuple[str, ...] = ()
    rounds: int | None = None
    tokens: int | None = None


def spec_of_models(models: list[str], drafters: list[str], flags: str | None) -> Document:
    if drafters and len(drafters) not in (1, len(models)):
        raise InputError("Give one --draft for all the models, or one for each, in their order.")
    with suppress(ValueError):  # Flags that can't be read are refused with the rest of the spec.
        for name, _ in flags_given(shlex.split(flags or "")):
            if option := _OWN_OPTIONS.get(setting_of(name)[0]):
                raise InputError(f"--flags: {name}: give this with {option} instead.")
    names = _names([*models, *drafters])
    config: dict[str, object] = {"draft": names[drafters[0]]} if drafters else {}
    workload: dict[str, object] = {"suite": Unquoted("mixed")}
    if drafters or "spec-type" in (flags or ""):
        workload["sweep"] = {"temperature": list(map(Unquoted, _TEMPERATURES_WITH_A_DRAFTER))}
    named = {name: model_named(each).model_dump(exclude_none=True) for each, name in names.items()}
    data: dict[str, object] = {"models": named}
    if len(models) == 1:
        data["base"] = {"model": names[models[0]]}
    else:
        data["matrix"] = [
            {"model": names[model]} | ({"draft": names[drafters[at]]} if drafters[1:] else {})
            for at, model in enumerate(models)
        ]
    data["configs"] = {
        "draft" if drafters else "server": config | ({"flags": flags} if flags else {})
    }
    options: dict[Location, str] = {(): "The options", ("configs",): "--flags"}
    options |= {("models", names[x]): "--model" if x in models else "--draft" for x in names}
    return Document(Path("compare"), "", data | {"workloads": {"mixed": workload}}, options=options)


def in_terms_of(document: Document, sides: Sides, changes: Changes) -> Document:
    """So that an error in what an option gave names that option, and not a key."""
    options = dict(document.options)
    if not document.text:
        refs = sides.refs if not sides.pr else (f"--pr {sides.pr}",) * 2
        options |= {("builds", side): ref for side, ref in zip(("base", "head"), refs, strict=True)}
    if changes.devices:
        options["devices",] = "--devices"
    workloads = document.data.get("workloads") if isinstance(document.data, dict) else None
    for name in workloads if isinstance(workloads, dict) else ():
        if changes.temperatures:
            options["workloads", name, "sweep", "temperature"] = "--temperatures"
        if changes.tokens:
            options["workloads", name, "tokens"] = "--tokens"
    return replace(document, options=options)


def comparison_of(document: Document, sides: Sides, changes: Changes) -> str:
    """Whatever is wrong with it is reported at the lines of the spec that it was made from."""
    if not isinstance(document.data, dict):
        raise document.error((), "must be a mapping (key: value).")
    given: dict[str, Any] = copy.deepcopy(document.data)
    given["builds"] = given.get("builds") or {"main": {"git": UPSTREAM}}
    spec = validate(Spec, replace(document, data=given))
    names = (short_name(ref) if ref in sides.local else ref for ref in sides.refs)
    what = f"pr-{sides.pr}" if sides.pr else "-vs-".join(names)
    data: dict[str, Any] = {
        "name": what,
        "builds": _builds(given["builds"], spec, sides, document),
        "compare": {"base": Unquoted("base"), "head": Unquoted("head")},
    }
    if document.text:
        data["folder"] = str(document.resolve(spec.folder or "."))
    data |= {key: value for key, value in given.items() if key not in (*data, "baseline", "bisect")}
    data["rounds"] = Unquoted(changes.rounds or spec.rounds or ROUNDS)
    data.setdefault("promotion", Unquoted("off"))
    if changes.devices:
        data["devices"] = list(changes.devices)
    remove_choices_of_build(data)
    _change_workloads(data.get("workloads", {}), changes)
    expand(replace(document, data=data))
    text = text_with_marks(as_yaml(as_written(data)))
    return f"# Made by `paddock compare`; `paddock run` runs it.\n{text}"


def remove_choices_of_build(data: dict[str, Any]) -> None:
    """In a comparison, every config runs on both builds."""
    for config in filter(None, (data.get("base"), *data.get("configs", {}).values())):
        for part in (config, *config.get("for", {}).values()):
            part.pop("build", None)


def _builds(written: Any, spec: Spec, sides: Sides, document: Document) -> dict[str, object]:
    """Each side keeps the spec's build options, under a source of its own."""
    if len(spec.builds) > 1 and not spec.compare:
        message = "has several, so there is no saying whose options the two sides get. Keep one."
        raise document.error(["builds"], message)
    builds: dict[str, object] = {}
    for side in ("base", "head"):
        name = getattr(spec.compare, side) if spec.compare else next(iter(spec.builds))
        if name not in spec.builds:
            raise document.error(("compare", side), f'there is no "{name}" under builds.')
        url = located(sides.git, Document(Path("here"), "")) if sides.git else None
        source: dict[str, object] = {"git": url or spec.builds[name].git or UPSTREAM}
        if "://" in str(source["git"]):
            # One with a password is refused before the spec is saved.
            git_address(str(source["git"]))
        if sides.pr:
            source |= {"pr": Unquoted(sides.pr), "side": Unquoted(side)}
        if sides.refs and not (sides.pr and side == "head"):
            ref = sides.refs[0 if side == "base" else 1]
            source = dict(sides.local.get(ref) or source | {"ref": ref})
        options = _without_source(written[name])
        if "for" in options:
            options["for"] = {where: _without_source(own) for where, own in options["for"].items()}
        builds[side] = source | options
    return builds


def _without_source(build: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in build.items() if key not in SOURCE_KEYS}


def _change_workloads(workloads: dict[str, Any], changes: Changes) -> None:
    served = [workload for workload in workloads.values() if "llama_bench" not in workload]
    if not served and (changes.temperatures or changes.tokens):
        raise InputError("--temperatures and --tokens need a workload in the spec that they fit.")
    for workload in served:
        if changes.temperatures:
            workload.pop("temperature", None)
            swept = {"temperature": list(map(Unquoted, changes.temperatures))}
            workload["sweep"] = workload.get("sweep", {}) | swept
        if changes.tokens:
            workload.get("sweep", {}).pop("tokens", None)
            workload["tokens"] = Unquoted(changes.tokens)


def _names(models: list[str]) -> dict[str, Unquoted]:
    names: dict[str, Unquoted] = {}
    for given in dict.fromkeys(models):
        name = re.sub(r"[^\w.-]", "-", Path(given).name.removesuffix(".gguf")) or "model"
        is_taken = name in names.values() or name.lower() == "null"
        names[given] = Unquoted(f"{name}-{len(names) + 1}" if is_taken else name)
    return names
