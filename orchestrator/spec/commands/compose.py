"""The services of a Compose file, as the `docker run` that each stands for."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from agents.system.errors import InputError
from orchestrator.spec.commands.launch import Launch, text_of, unknown
from orchestrator.spec.commands.llama_swap import mapping_in
from orchestrator.spec.commands.scripts import launches_of

_OPTIONS = {
    "devices": "--device",
    "runtime": "--runtime",
    "working_dir": "--workdir",
    "cpuset": "--cpuset-cpus",
    "cpus": "--cpus",
    "mem_limit": "--memory",
    "memory": "--memory",
    "cpu_shares": "--cpu-shares",
}
_ENV_LINE = re.compile(
    r"""(?m)^[ \t]*(?:export )?(\w+)[ \t]*[=:][ \t]*"""
    r"""(?:'([^']*)'|"((?:[^"\\]|\\.)*)"|(.*?)(?:[ \t]+#.*|[ \t]*)$)"""
)


def is_compose(text: str) -> bool:
    return re.search(r"(?m)^services:", text) is not None


def launches_in_compose(data: object, start: Launch) -> Iterator[Launch]:
    # Its paths start at the file, wherever it is used from.
    start = replace(start, folders=start.folders[-1:])
    defaults = start.path(".env")
    env = {**(_env_file(defaults, os.environ) if defaults.is_file() else {}), **os.environ}
    for name, written in mapping_in(mapping_in(data).get("services")).items():
        service = mapping_in(_filled(written, env))
        if image := service.get("image"):
            program = _words(service.get("entrypoint"))
            words = ["docker", "run", *_from_files(service, start, env), *_options(service)]
            words += [*(f"--entrypoint={word}" for word in program[:1]), str(image), *program[1:]]
            words += _words(service.get("command"))
            yield from launches_of(replace(start, name=name, words=tuple(words)))


def _env_file(path: Path, outside: Mapping[str, str]) -> dict[str, str]:
    env: dict[str, str] = {}
    for name, single, double, bare in _ENV_LINE.findall(text_of(path)):
        text = bare or re.sub(r'\\([\\"$])', lambda m: m[1].replace("$", "$$"), double)
        env[name] = single or str(_filled(text, {**env, **outside}))
    return env


def _from_files(service: dict[str, object], start: Launch, env: Mapping[str, str]) -> Iterator[str]:
    for file in _listed(service.get("env_file")):
        keys = mapping_in(file)
        path = start.path(str(keys.get("path", file)))
        if keys.get("format") == "raw":
            yield f"--env-file={path}"
        elif path.exists() or keys.get("required") != "false":
            yield from (f"--env={name}={text}" for name, text in _env_file(path, env).items())


def _options(service: dict[str, object]) -> Iterator[str]:
    resources = mapping_in(mapping_in(service.get("deploy")).get("resources"))
    settings = service | mapping_in(resources.get("limits"))
    for key, option in _OPTIONS.items():
        yield from (f"{option}={value}" for value in _listed(settings.get(key)))
    variables = service.get("environment")
    if isinstance(variables, dict):
        variables = [name if text is None else f"{name}={text}" for name, text in variables.items()]
    yield from (f"--env={text}" for text in _listed(variables))
    for volume in _listed(service.get("volumes")):
        long = mapping_in(volume)
        yield (
            f"--volume={long.get('source')}:{long.get('target')}" if long else f"--volume={volume}"
        )
    reserved = mapping_in(resources.get("reservations")).get("devices")
    for card in map(mapping_in, _listed(reserved or service.get("gpus"))):
        yield f"--gpus={len(_listed(card.get('device_ids'))) or card.get('count') or 'all'}"
    if service.get("privileged") == "true":
        yield "--privileged"


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _words(command: object) -> list[str]:
    try:
        return shlex.split(command) if isinstance(command, str) else [*map(str, _listed(command))]
    except ValueError as error:
        raise InputError(f"A service's command can't be read: {str(error).lower()}.") from None


def _filled(data: object, env: Mapping[str, str]) -> object:
    def value(found: re.Match[str]) -> str:
        if not (name := found[1] or found[2]):
            return "$"
        return env.get(name) or (unknown(f"${name}") if found[3] is None else found[3])

    if isinstance(data, dict):
        return {key: _filled(inner, env) for key, inner in data.items()}
    if isinstance(data, list):
        return [_filled(inner, env) for inner in data]
    if isinstance(data, str):
        return re.sub(r"\$(?:\$|(\w+)|\{(\w+)(?::?-([^}]*)|:?\?[^}]*)?\})", value, data)
    return data
