"""A llama-swap config, or some of its entries."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace

from agents.system.errors import InputError
from orchestrator.spec.commands.launch import Launch, Remark, unknown
from orchestrator.spec.commands.scripts import launches_of
from orchestrator.spec.document import LARGEST_FILE_BYTES

_MACRO = re.compile(r"\$\{([\w.-]+)\}")


def is_llama_swap(text: str) -> bool:
    return re.search(r"""(?m)(^|[{,])[ \t]*["']?cmd["']?[ \t]*:""", text) is not None


def launches_in_llama_swap(data: object, start: Launch) -> Iterator[Launch]:
    config = mapping_in(data)
    entries = {"model": config} if "cmd" in config else mapping_in(config.get("models")) or config
    for name, entry in ((name, mapping_in(entry)) for name, entry in entries.items()):
        macros = {"MODEL_ID": name, **mapping_in(config.get("macros"))}
        macros |= mapping_in(entry.get("macros"))
        launch = replace(start, name=name, inherits=False)
        if entry.get("filters"):
            why = "they change requests, which the workload's temperature and request decide"
            launch = launch.noting(Remark("left_out", "llama-swap's filters", why))
        listed = entry.get("env")
        variables = (_expanded(str(x), macros) for x in listed) if isinstance(listed, list) else ()
        env = dict(text.partition("=")[::2] for text in variables)
        lines = _expanded(str(entry.get("cmd") or ""), macros).split("\n")
        kept = (line.strip().removesuffix("\\") for line in lines if line.strip()[:1] != "#")
        try:
            words = shlex.split(" ".join(kept))
        except ValueError as error:
            raise InputError(f"The cmd of {name} can't be read: {str(error).lower()}.") from None
        yield from launches_of(replace(launch, words=tuple(words), env=env))


def mapping_in(data: object) -> dict[str, object]:
    return data if isinstance(data, dict) else {}


def _expanded(text: str, macros: Mapping[str, object]) -> str:
    def value(found: re.Match[str]) -> str:
        if found[1].startswith("env."):
            return os.environ.get(found[1].removeprefix("env."), found[0])
        return str(macros[found[1]] or "") if found[1] in macros else found[0]

    # A macro may use others.
    for _ in range(len(macros) + 1):
        if sum(len(value(found)) for found in _MACRO.finditer(text)) > LARGEST_FILE_BYTES:
            raise InputError("llama-swap's macros grow past 1 MiB. Does one use itself?")
        text = _MACRO.sub(value, text)
    return _MACRO.sub(lambda found: unknown(found[0]), text)
