"""An entry for llama-swap's `models`."""

import math
import re

from ruamel.yaml.scalarstring import LiteralScalarString

from agents.system.errors import InputError
from orchestrator.results.serving import Serving
from orchestrator.spec.writing import as_yaml, quoted

PORT = "${PORT}"
# llama-swap reaches a model by plain HTTP, at the root of a port that it chooses.
ITS_OWN = ("host", "port", "api-prefix", "ssl-key-file", "ssl-cert-file")
_BARE = re.compile(r"[\w@%+=:,./-]+", re.ASCII)
_MACRO = re.compile(r"\$\{[\w.-]+\}")
_DEFAULT_TIMEOUT_S = 120
_SLOW_DISK_BYTES_PER_S = 100e6


def health_timeout_s(load_s: float, model_bytes: int) -> int:
    """A trial mostly finds its model in the page cache. A swap may have to read it all."""
    return max(_DEFAULT_TIMEOUT_S, math.ceil(2 * load_s + model_bytes / _SLOW_DISK_BYTES_PER_S))


def llama_swap_entry(serving: Serving, name: str, description: str, timeout_s: int) -> str:
    variables = [f"{variable}={value}" for variable, value in serving.env.items()]
    for word in (serving.program, *serving.arguments, *variables, name):
        if word is not PORT and (_MACRO.search(word) or not word.isprintable()):
            raise InputError(
                f"llama-swap would change {word[:60]!r}: it expands ${{…}}, edits lines, and has "
                "no escape for either. Put `paddock export command` in a script, and have "
                "llama-swap start that."
            )
    lines = [[serving.program], *serving.by_flag()]
    entry: dict[str, object] = {
        "description": description.replace("${", "$ {"),
        "cmd": LiteralScalarString("".join(" ".join(map(_quoted, line)) + "\n" for line in lines)),
    }
    models = {name: entry | ({"env": variables} if variables else {})}
    # llama-swap overwrites a model's own timeout with this one.
    return as_yaml(quoted({"healthCheckTimeout": timeout_s, "models": models}))


def _quoted(word: str) -> str:
    if word == PORT or _BARE.fullmatch(word):
        return word
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'
