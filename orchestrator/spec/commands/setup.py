"""What a user serves with today, as one typed value."""

import math
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from agents.models.header import Header
from agents.models.llama_cache import CACHE_VARIABLES
from agents.protocol.config import FlagValue
from agents.protocol.devices import Device
from agents.protocol.flags import FILE_FLAGS, files_in, setting_of, settings_of, values_of
from agents.protocol.models import ModelRequest
from agents.system.errors import InputError
from orchestrator.spec.build_section import IN_IMAGE, UPSTREAM, BuildSpec
from orchestrator.spec.commands.arguments import flags_of, name_of, with_inherited
from orchestrator.spec.commands.cards import VISIBLE_CARDS, cards_of
from orchestrator.spec.commands.keys import without_keys
from orchestrator.spec.commands.launch import (
    Launch,
    Remark,
    is_on_windows,
    require_known,
    unknown_in,
)
from orchestrator.spec.commands.models import MODEL_FLAGS, Models
from orchestrator.spec.commands.sources import Choice, launches_from
from orchestrator.spec.flags import ONLY_TO_SERVE, why_left_out, why_refused, why_variable_refused

# llama.cpp's, unless the model's file has its own.
_TEMPERATURE = 0.8
_OF_SERVING = re.compile(
    r"models-.*|load-on-startup|stop-timeout|dedup-cache-models|slot-save-path|path|media-path"
    r"|webui-config(-file)?|mcp-servers-.*|tools|agent|sleep-idle-seconds"
)
_OF_THE_HOST = (
    *CACHE_VARIABLES,
    "PATH",
    "USER",
    "HF_ENDPOINT",
    "MODEL_ENDPOINT",
    "XDG_CONFIG_HOME",
)
_PROTECTION = ("api-key", "api-key-file", "ssl-key-file", "ssl-cert-file")
_CARDS_ARE_ASSIGNED = "Paddock assigns the cards, as many as the command uses"


@dataclass(frozen=True)
class Setup:
    build: BuildSpec
    model: ModelRequest
    draft: ModelRequest | None
    flags: dict[str, FlagValue]
    """Only those that a config may have, with paths as they are on this host."""
    env: dict[str, str]
    cards: int
    devices: tuple[str, ...]
    """Selectors, where not every card of the host will do."""
    temperature: float
    trained_tokens: int | None
    """The model's own context, if its file is here."""
    remarks: tuple[Remark, ...]
    build_remarks: tuple[Remark, ...] = ()
    """Those of the remarks that are about `build`."""
    serves_with: tuple[str, ...] = ()
    """The command's words that no trial takes, and that a command to serve with should keep."""
    add_again: tuple[str, ...] = ()
    """The settings that say who may reach the server, and that those words lack."""


def read_setup(
    given: str, entry: str | None = None, host: Sequence[Device] = (), search: Sequence[Path] = ()
) -> Setup:
    """Of a command, or of the path of a file that holds one. `entry` chooses among several.

    `host` has this host's devices, and `search` its model folders.
    """
    choice = Choice(entry)
    launch = choice.among([(name_of(x), x) for x in launches_from(given)])
    launch = without_keys(with_inherited(launch))
    flags, remarks = flags_of(launch, choice)
    choice.require_used()
    remarks = [*launch.remarks, *remarks]
    models = Models(flags, launch)
    header = models.header(search)
    cards = cards_of(flags, launch.env, launch.container.cards if launch.container else None, host)
    remarks += [*models.remarks, *cards.remarks]
    of_the_build: list[Remark] = []
    build = _build(launch, of_the_build)
    remarks += of_the_build
    is_vulkan = cards.is_vulkan or "vulkan" in (build.image or build.bin or "").lower()
    serves_with, add_again = _serving_words(flags, launch)
    return Setup(
        build=build.model_copy(update={"backend": "vulkan"}) if is_vulkan else build,
        model=models.model,
        draft=models.draft,
        flags=dict(_flags(cards.flags, launch, remarks)) | models.flags,
        env=dict(_env(launch, remarks)),
        cards=cards.count,
        devices=cards.devices,
        temperature=_temperature(settings_of(flags).get("temp"), header, remarks),
        trained_tokens=header.context_length if header else None,
        remarks=tuple(dict.fromkeys([*remarks, *_defaults_that_differ(flags)])),
        build_remarks=tuple(of_the_build),
        serves_with=serves_with,
        add_again=add_again,
    )


def _build(launch: Launch, remarks: list[Remark]) -> BuildSpec:
    is_named = bool(launch.words) and not launch.words[0].startswith("-")
    program = launch.words[0] if is_named else "llama-server"
    require_known(program)
    if launch.container:
        require_known(launch.container.image)
        inside = Path(launch.container.folder, program) if "/" in program else program
        return BuildSpec(image=launch.container.image, bin=f"{IN_IMAGE}{inside}")
    if is_on_windows(program) or "\\" in program:
        remarks.append(Remark("left_out", program, "Paddock runs programs for Linux"))
        program, is_named = "llama-server", False
    search = launch.env.get("PATH", os.environ.get("PATH", os.defpath)).replace("\0", "")
    if not (found := program if "/" in program else shutil.which(program, path=search)):
        why = f"there is no {program} on the PATH. To measure your own, give it as `bin`"
        remarks.append(Remark("assumed", "a build of llama.cpp's master", why))
        return BuildSpec(git=UPSTREAM, ref="master")
    path = launch.path(found)
    if not is_named:
        remarks.append(Remark("assumed", str(path), "it is the llama-server on the PATH"))
    return BuildSpec(bin=str(path.parent if path.name == "llama-server" else path))


def _flags(
    flags: Mapping[str, FlagValue], launch: Launch, remarks: list[Remark]
) -> Iterator[tuple[str, FlagValue]]:
    for name, value in flags.items():
        setting = setting_of(name)[0]
        if setting in (*MODEL_FLAGS, "temp"):
            continue
        if setting in ("device", "spec-draft-device") and (setting == "device" or value != "none"):
            why: str | None = _CARDS_ARE_ASSIGNED
        elif _OF_SERVING.fullmatch(setting):
            why = "it plays no part in a measured request"
        else:
            why = why_left_out(name) or why_refused(name, value)
        if why:
            remarks.append(_left_out(name, why))
            continue
        for text in values_of(value):
            require_known(text)
        if setting in FILE_FLAGS and (texts := values_of(value)):
            located = [
                ",".join(f"{launch.path(file)}{scale}" for file, scale in files_in(text))
                for text in texts
            ]
            value = tuple(located) if isinstance(value, tuple) else located[0]
        yield name, value


def _serving_words(
    flags: Mapping[str, FlagValue], launch: Launch
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    kept: dict[str, list[str]] = {}
    settings = settings_of(flags)
    for setting, value in settings.items():
        is_path = setting.endswith(("file", "path"))
        if not ONLY_TO_SERVE.fullmatch(setting) or (is_path and launch.container):
            continue
        if isinstance(value, bool):
            kept[setting] = [f"--{setting}" if value else f"--no-{setting}"]
        elif isinstance(value, str) and unknown_in(value) is None:
            kept[setting] = [f"--{setting}", str(launch.path(value)) if is_path else value]
    # A key is never stored, and without its protection the server must not be opened to others.
    given = {*settings, *["api-key"] * ("LLAMA_API_KEY" in launch.env)}
    if given.intersection(_PROTECTION) - kept.keys() or launch.container:
        kept.pop("host", None)
    lost = (name for name in (*_PROTECTION, "host", "port") if name in given - kept.keys())
    return tuple(chain(*kept.values())), tuple(lost)


def _env(launch: Launch, remarks: list[Remark]) -> Iterator[tuple[str, str]]:
    for name, text in launch.env.items():
        if name.startswith("LLAMA_ARG_"):
            remarks.append(Remark("changed", name, "it is read as the flag that it stands for"))
        elif name in (*VISIBLE_CARDS, "NVIDIA_VISIBLE_DEVICES"):
            remarks.append(_left_out(name, _CARDS_ARE_ASSIGNED))
        elif name in _OF_THE_HOST:
            remarks.append(_left_out(name, "a trial has its own, and downloads nothing"))
        elif why := why_variable_refused(name):
            remarks.append(_left_out(name, why))
        elif (expression := unknown_in(text)) is not None:
            remarks.append(_left_out(name, f"the value of {expression} is not known"))
        else:
            require_known(text)
            yield name, text


def _left_out(name: str, why: str) -> Remark:
    return Remark("left_out", name, why.removesuffix(" Remove it.").rstrip("."))


def _temperature(written: FlagValue | None, header: Header | None, remarks: list[Remark]) -> float:
    if written is not None:
        require_known(str(written))
        try:
            if math.isfinite(value := float(str(written))):
                return max(0.0, value)
        except ValueError:
            pass
        raise InputError(f'The command\'s temperature, "{written}", is no number.')
    own = header.metadata.get("general.sampling.temp") if header else None
    if isinstance(own, float) and math.isfinite(own):
        temperature, why = max(0.0, round(own, 6)), "the model's own"
    else:
        temperature, why = _TEMPERATURE, "llama.cpp's default"
        why += "" if header else ". The model may have its own, but is not here to be read"
    remarks.append(Remark("assumed", f"temperature {temperature:g}", f"it is {why}"))
    return temperature


def _defaults_that_differ(flags: Mapping[str, FlagValue]) -> Iterator[Remark]:
    settings = settings_of(flags)
    if "ctx-size" not in settings:
        why = "trials get what the workload needs, where llama.cpp takes up to the model's own"
        yield Remark("changed", "ctx-size", why)
    if "parallel" not in settings:
        yield Remark("changed", "parallel", "trials get one slot for each concurrent request")
