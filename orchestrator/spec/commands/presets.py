"""llama.cpp's INI files, and the models that its router finds. See its preset.cpp."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from agents.protocol.flags import setting_of
from agents.protocol.models import HUB_NAME, shard_names
from agents.system.errors import InputError
from agents.system.folders import expand_home
from orchestrator.spec.commands.launch import text_of
from orchestrator.spec.commands.switches import flag_of

Keys = dict[str, str]

_SECTION = re.compile(r"\s*\[([^]]*)\]\s*(?:[;#].*)?")
# Unlike in configparser, a comment needs no blank in front and an indented line continues nothing.
_KEY = re.compile(r"\s*(?:([A-Za-z_][\w.-]*)\s*=([^;#]*))?(?:[;#].*)?")
_SHARED, _DEFAULT = "*", "default"
_DRAFTERS = ("mtp-", "dspark-", "dflash-")
SYSTEM_CONFIG = Path("/etc/llama.cpp/config.ini")


def is_preset(text: str) -> bool:
    first = next((line for line in text.split("\n") if re.match(r"\s*[^\s;#]", line)), "")
    has_section = re.search(r"(?m)^[ \t]*\[(?![ \t\[])[^]\n]+\][ \t]*(?:[;#].*)?$", text)
    return bool(has_section and (_SECTION.fullmatch(first) or re.match(r"\s*[\w-]+\s*=", first)))


def models_of_router(text: str, folder: Path | None) -> dict[str, Keys]:
    """By name: the keys of each section and of each model in `folder`, over those of `[*]`."""
    sections = _sections(text)
    shared = sections.pop(_SHARED, {})
    found = dict(_models_in(folder)) if folder else {}
    models = {}
    for name in {**sections, **found}:
        keys = shared | found.get(name, {})
        for key, value in sections.get(name, {}).items():
            # Last, since it may be another spelling of a shared key.
            keys.pop(key, None)
            keys[key] = value
        has_model = any(setting_of(flag_of(key))[0] in ("model", "hf-repo") for key in keys)
        if not has_model and HUB_NAME.fullmatch(name):
            keys["hf-repo"] = name
        if name != _DEFAULT or has_model:
            models[name] = keys
    return models


def config_files() -> Iterator[tuple[Path, Keys]]:
    """What every llama.cpp program on this host reads before its command line."""
    own = Path(os.environ.get("XDG_CONFIG_HOME") or expand_home("~/.config"))
    for path in filter(os.path.isfile, (SYSTEM_CONFIG, own / "llama.cpp" / "config.ini")):
        sections = _sections(text_of(path))
        if keys := sections.get(_SHARED, {}) | sections.get(_DEFAULT, {}):
            yield path, keys


def _sections(text: str) -> dict[str, Keys]:
    sections: dict[str, Keys] = {}
    name = _DEFAULT
    for number, line in enumerate(text.split("\n"), 1):
        if section := _SECTION.fullmatch(line):
            sections[name := section[1].strip()] = {}
        elif not (key := _KEY.fullmatch(line)):
            raise InputError(f"Line {number} of the preset is neither [name] nor key = value.")
        elif key[1] and key[1] != "version":
            sections.setdefault(name, {})[key[1]] = key[2].strip()
    return sections


def _models_in(folder: Path) -> Iterator[tuple[str, Keys]]:
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}, which models-dir names.")
    for entry in sorted(folder.iterdir()):
        keys: Keys = {}
        for file in sorted(entry.glob("*.gguf")) if entry.is_dir() else [entry]:
            if "mmproj" in file.name:
                keys["mmproj"] = str(file)
            elif file.name.startswith(_DRAFTERS):
                keys.setdefault("spec-draft-model", str(file))
            elif file.suffix == ".gguf":
                keys["model"] = shard_names(str(file))[0]
        if "model" in keys:
            yield entry.name.removesuffix(".gguf"), keys
