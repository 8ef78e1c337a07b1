"""What `docker run` or `podman run` would start, and what it would see of this host."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from orchestrator.spec.commands.launch import Container, Launch, Remark, text_of, unknown_in

_SWITCHES = re.compile(
    r"-[ditPq]+|--(rm|detach|interactive|tty|init|privileged|read-only|publish-all|replace|quiet"
    r"|no-healthcheck|oom-kill-disable|no-hosts|env-host|rmi|sig-proxy|http-proxy|tls-verify)"
)
_LIMITS = ("--cpus", "--cpuset-cpus", "--cpuset-mems", "--memory", "-m", "--cpu-shares")
# As in llama.cpp's own images.
_FOLDER = "/app"
_FULL_IMAGES_VERBS = ("--server", "-s")


def in_container(outer: Launch, arguments: Sequence[str]) -> Launch:
    """`arguments` follow `run`. With no image among them, the result has no words."""
    options, rest = _options(arguments)
    if not rest:
        return replace(outer, words=())
    image, *words = rest
    last = dict(options)
    if entry_point := last.get("--entrypoint"):
        words.insert(0, entry_point)
    elif words[:1] and words[0] in _FULL_IMAGES_VERBS and "full" in image.rpartition(":")[2]:
        words[0] = "llama-server"
    elif "llama" in image.lower() and re.search(r":(light|full)", image):
        words.insert(0, "llama-cli")
    elif words[0].startswith("-") if words else "llama" in image.lower().replace("ollama", ""):
        words.insert(0, "llama-server")
    env = dict(_variables(options, outer))
    folder = last.get("-w") or last.get("--workdir") or _FOLDER
    container = Container(image, dict(_mounts(options, outer)), folder, _cards(options, env))
    why = "trials run without that limit, which may change their speed"
    return replace(outer, words=tuple(words), env=env, container=container, inherits=False).noting(
        *(Remark("left_out", f"the container's {name}", why) for name in _LIMITS if name in last)
    )


def _options(arguments: Sequence[str]) -> tuple[list[tuple[str, str]], list[str]]:
    options, rest = [], list(arguments)
    while rest and rest[0].startswith("-"):
        # In -itv only the last letter takes a value.
        word = re.sub(r"^-[ditPq]+(?=[^ditPq=])", "-", rest.pop(0))
        name, equals, value = word.partition("=")
        if _SWITCHES.fullmatch(word):
            options.append((word, ""))
        elif not word.startswith("--") and len(word) > 2:
            options.append((word[:2], word[2:].removeprefix("=")))
        else:
            options.append((name, value if equals or not rest else rest.pop(0)))
    return options, rest


def _variables(options: list[tuple[str, str]], outer: Launch) -> Iterator[tuple[str, str]]:
    outside = {**os.environ, **outer.env}
    files = [text_of(outer.path(value)) for option, value in options if option == "--env-file"]
    # Each line is what -e would take, so quotes and comments are part of the value.
    lines = re.findall(r"(?m)^[ \t]*(\w+(?:=.*)?)$", "\n".join(files))
    for text in (*lines, *(value for option, value in options if option in ("-e", "--env"))):
        name, equals, value = text.partition("=")
        if equals or name in outside:
            yield name, value if equals else outside[name]


def _mounts(options: list[tuple[str, str]], outer: Launch) -> Iterator[tuple[str, Path | None]]:
    for option, value in options:
        if option in ("-v", "--volume"):
            found = re.fullmatch(r"((?:[A-Za-z]:[\\/])?[^:]*):([^:]+)(?::.*)?", value)
            source, target = found.groups() if found else ("", value)
        elif option == "--mount":
            keys = dict(item.partition("=")[::2] for item in value.split(","))
            source = keys.get("source") or keys.get("src", "")
            target = keys.get("target") or keys.get("destination") or keys.get("dst", "")
        else:
            continue
        if unknown_in(source) is not None:
            yield os.path.normpath(target), Path(source)
        else:
            is_folder = re.search(r"^[.~]|[/\\]", source)
            yield os.path.normpath(target), outer.path(source) if is_folder else None


def _cards(options: list[tuple[str, str]], env: dict[str, str]) -> int | None:
    devices = [value.partition(":")[0] for option, value in options if option == "--device"]
    last = dict(options)
    if gpus := last.get("--gpus", "").strip("\"'"):
        if listed := re.search(r"device=([^=]+?)(?:,\w+=|$)", gpus):
            return listed[1].count(",") + 1
        count = re.match(r"(?:count=)?(\d+)", gpus)
        return int(count[1]) if count else None
    if last.get("--runtime") == "nvidia":
        visible = env.get("NVIDIA_VISIBLE_DEVICES", "all")
        return None if visible == "all" else visible.count(",") + 1
    if single := [each for each in devices if re.search(r"renderD\d+$|gpu=(?!all)", each)]:
        return len(single)
    return None if devices or "--privileged" in last else 0
