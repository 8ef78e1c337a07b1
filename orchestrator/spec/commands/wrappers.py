"""Finds llama-server in a command's words, behind whatever starts it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from agents.protocol.flags import bare, setting_of
from orchestrator.spec.commands.containers import in_container
from orchestrator.spec.commands.launch import ASSIGNMENT, Launch, Remark, unknown_in

_PLACES = (
    "trials run without it, which may change their speed. llama.cpp's own numa, cpu-range and "
    "prio flags do the like"
)
_ELSEWHERE = "the program and the paths are taken to be this host's"
_NEEDLESS = "Paddock starts and stops the server itself"
_WRAPPERS: dict[str, str | None] = {
    **dict.fromkeys(("env", "exec", "command", "eval", "call", "sh", "bash", "zsh", "dash", "ash")),
    **dict.fromkeys(("numactl", "taskset", "nice", "ionice", "chrt", "hwloc-bind"), _PLACES),
    **dict.fromkeys(("ssh", "toolbox", "distrobox", "docker", "podman", "wsl"), _ELSEWHERE),
    **dict.fromkeys(("sudo", "doas", "su", "runuser"), "trials run as you"),
    **dict.fromkeys(("nohup", "time", "timeout", "setsid", "stdbuf", "unbuffer"), _NEEDLESS),
    **dict.fromkeys(("screen", "tmux", "systemd-run", "start", "caffeinate"), _NEEDLESS),
}
# A screen, a user or a log may be named after the server.
_TAKE_A_NAME = ("-S", "-s", "-t", "-u", "-o", "-C", "--unit", "--user", "--name", "-Logfile")
_ONLY_MENTION = ("echo", "printf", "pkill", "pgrep", "grep", "alias", "Write-Host")
_SERVER = re.compile(r".*llama[-_.]?(cpp[-_.])?server.*|server|.*\.?llamafile.*", re.I)
_OTHER_TOOL = re.compile(
    r".*llama[-_.](cli|run|bench|perplexity|quantize|fit|sweep|batched|imatrix|mtmd|comp|spec).*"
    r"|main|python[\d.]*|.*\.py",
    re.I,
)
SHORTHAND = re.compile(r"(?!spec-)\w+-[\w.-]+-default|fim-[\w.-]+-spec")
"""A flag that stands for a model and its settings, which differ from build to build."""
_NAME_A_MODEL = ("model", "model-url", "hf-repo", "docker-repo", "models-preset", "models-dir")


def is_wrapper(name: str) -> bool:
    return name in _WRAPPERS


def names_a_model(word: str) -> bool:
    name = bare(word.partition("=")[0])
    is_named = setting_of(name)[0] in _NAME_A_MODEL or SHORTHAND.fullmatch(name)
    return word.startswith("-") and bool(is_named)


def program_name(word: str) -> str:
    return re.sub(r"(?i)\.exe$", "", re.split(r"[/\\]", word)[-1])


def unwrapped(launch: Launch) -> Launch:
    """What `docker run` starts, if that is what the command does."""
    names = list(map(program_name, launch.words))
    for at, name in enumerate(names if is_wrapper(names[0]) or names[0] == "nerdctl" else ()):
        if name in ("docker", "podman", "nerdctl"):
            verbs = [word for word in launch.words[at + 1 : at + 3] if word != "container"]
            if verbs[:1] in (["run"], ["create"]):
                outer = _behind_wrappers(launch, at)
                return in_container(outer, outer.words[outer.words.index(verbs[0]) + 1 :])
    return launch


def server_in(launch: Launch) -> Launch | None:
    """Its words are the program and the server's own arguments; or those arguments alone."""
    words = launch.words
    if not words or words[0] in _ONLY_MENTION:
        return None
    if words[0].startswith("-"):
        return launch if any(map(names_a_model, words)) else None
    for at in _places_to_look(words):
        name, rest = program_name(words[at]), words[at + 1 :]
        is_unified = "llama" in name.lower() and rest[:1] in (("serve",), ("server",))
        rest = rest[is_unified:]
        if name == "ollama" or (rest and not rest[0].startswith("-")):
            continue
        if is_unified or _SERVER.fullmatch(name):
            if rest[:1] in (("--version",), ("--help",), ("-h",), ("--list-devices",)):
                return None
            return replace(_behind_wrappers(launch, at), words=(words[at], *rest))
    return _under_any_name(launch)


def _places_to_look(words: Sequence[str]) -> Sequence[int]:
    end = next((at for at, word in enumerate(words) if names_a_model(word)), None)
    if end is None and not is_wrapper(program_name(words[0])):
        return [0]
    places = [at for at in range(end or len(words)) if not ASSIGNMENT.fullmatch(words[at])]
    return [at for at in places if not at or words[at - 1] not in _TAKE_A_NAME]


def _under_any_name(launch: Launch) -> Launch | None:
    """A program that is given a model as llama-server is, and is none of its known siblings."""
    words = launch.words
    end = next((at for at, word in enumerate(words) if names_a_model(word)), 0)
    given = " ".join(words[end : end + 2])
    if not (end and re.search(r"\.gguf|\.ini|^--?hf", given)):
        return None
    places = [0]
    if is_wrapper(program_name(words[0])):
        places = [
            at
            for at in range(1, end)
            if words[at + 1].startswith("-") and ("/" in words[at] or unknown_in(words[at]))
            if not (ASSIGNMENT.fullmatch(words[at]) or is_wrapper(program_name(words[at])))
        ]
    for at in places[:1]:
        name = program_name(words[at])
        if words[at + 1].startswith("-") and not _OTHER_TOOL.fullmatch(name):
            remark = Remark("assumed", name.replace("\0", ""), "it is llama-server, renamed")
            return _behind_wrappers(launch, at).noting(remark)
    return None


def _behind_wrappers(launch: Launch, at: int) -> Launch:
    env, wrapper = dict(launch.env), ""
    before = launch.words[:at]
    for previous, word in zip(("", *before), before, strict=False):
        name = program_name(word)
        if assignment := ASSIGNMENT.fullmatch(word.removeprefix("--setenv=")):
            env[assignment[1]] = assignment[2]
        elif wrapper == "env" and previous in ("-u", "--unset"):
            env.pop(word, None)
            launch = replace(launch, unset=launch.unset | {word})
        elif wrapper == "env" and previous in ("-C", "--chdir"):
            launch = launch.within(word)
        elif wrapper == "env" and word in ("-i", "-", "--ignore-environment"):
            env, launch = {}, replace(launch, inherits=False)
        elif is_wrapper(name) or not wrapper:
            wrapper = name
            if why := _WRAPPERS.get(name, "trials run without it"):
                launch = launch.noting(Remark("left_out", name.replace("\0", ""), why))
            if name == "sudo" and not any(w.startswith(("-E", "--preserve-env")) for w in before):
                lost = [Remark("left_out", each, "sudo does not pass it on") for each in env]
                env, launch = {}, replace(launch, inherits=False).noting(*lost)
    return replace(launch, words=launch.words[at:], env=env)
