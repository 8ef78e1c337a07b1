"""Shell commands that make a build and start a server again, without Paddock."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from agents.builds.addresses import is_local
from agents.builds.options import COMMON_OPTIONS, layered
from agents.builds.recipes import RECIPES
from agents.protocol.builds import ArchiveSource, Build, BuildRequest, GitSource, TreeSource
from agents.protocol.config import Config
from orchestrator.results.shell import quoted

_LINE_LETTERS = 92
_IN_A_CLONE = "# In a clone that has this commit"


def without_inherited_path(env: Mapping[str, str], config: Config) -> dict[str, str]:
    """The author's PATH tells what they have installed, and no reader needs it."""
    return {name: value for name, value in env.items() if name != "PATH" or name in config.env}


def server_command(command: Sequence[str], env: Mapping[str, str]) -> str:
    """With no other variables than these."""
    variables = [f"{name}={quoted(value)}" for name, value in env.items()]
    flags = [quoted(command[0])]
    for word in command[1:]:
        if word.startswith("-") and not re.fullmatch(r"-[\d.]+", word):
            flags.append(quoted(word))
        else:
            flags[-1] += f" {quoted(word)}"
    return f"{_wrapped(['env -i', *variables])} \\\n  {_wrapped(flags)}"


def build_commands(request: BuildRequest, build: Build) -> str | None:
    """None where no command can fetch the source."""
    if not (steps := list(_fetching(request))):
        return None
    steps += [f"git apply {quoted('../' + patch.name)}" for patch in request.patches]
    options = layered(COMMON_OPTIONS, RECIPES[build.backend].options(build.arch), request.cmake)
    defines = [quoted(f"-D{name}={value}") for name, value in options.items()]
    steps.append(_wrapped(["cmake -B build", *defines]))
    steps.append('cmake --build build --target llama-server llama-bench -j "$(nproc)"')
    return "\n".join(steps)


def comment(text: str) -> str:
    """On one line, so that no part of a name becomes a command."""
    return "# " + " ".join(text.split())


def _fetching(request: BuildRequest) -> Iterator[str]:
    match request.source:
        case GitSource(url=url, commit=commit, cherry_picks=picks):
            yield _IN_A_CLONE if is_local(url) else "git init llama.cpp && cd llama.cpp"
            yield _taking("checkout", url, commit)
            for pick in picks:
                if is_local(pick.url):
                    yield comment("This commit is from the author's own clone")
                yield _taking("cherry-pick", pick.url, pick.commit)
        case TreeSource(commit=str(commit), diff=diff):
            yield _IN_A_CLONE
            yield f"git checkout {commit}"
            if diff:
                yield "git apply ../uncommitted.diff"
        case ArchiveSource(location=location):
            yield comment(f"In the llama.cpp tree of {location}")
        case source if source.kind == "pypi":
            yield comment(f"In the llama.cpp tree of the sdist {source.project}=={source.version}")


def _taking(verb: str, url: str, commit: str) -> str:
    """A folder's path is of no use to a reader, and is the author's own business."""
    if is_local(url):
        return f"git {verb} {commit}"
    return f"git fetch {quoted(url)} {commit} && git {verb} FETCH_HEAD"


def _wrapped(words: Iterable[str]) -> str:
    lines: list[str] = []
    for word in words:
        if lines and len(lines[-1]) + len(word) < _LINE_LETTERS:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return " \\\n  ".join(lines)
