"""A container image as the machine that a build runs on."""

import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from agents.builds.commands import follow
from agents.builds.container_engine import Engine, find_engine, mount
from agents.builds.environment import cmake_program, ninja_program, parse_environment
from agents.builds.machine import Launch
from agents.protocol.host_settings import BuildSettings
from agents.system.errors import InputError, PaddockError
from agents.system.progress import Progress

# The folder is quoted and the pattern is expanded; neither is read as code.
_FIND = 'IFS=; for path in "$1"/$2; do [ -e "$path" ] && echo "$path"; done; true'


@dataclass(frozen=True)
class Image:
    engine: Engine
    id: str

    @cached_property
    def env(self) -> Mapping[str, str]:
        listing = self.output("env", "-0")
        if listing is None:
            raise PaddockError(
                f'No container starts from the image. See what "{self.engine.program} run --rm '
                f'{self.id} env" says.'
            )
        return parse_environment(listing)

    def which(self, program: str) -> str | None:
        return self.output("sh", "-c", 'command -v "$1"', "sh", program)

    def find(self, folder: str, pattern: str) -> list[str]:
        return (self.output("sh", "-c", _FIND, "sh", folder, pattern) or "").splitlines()

    def output(self, *argv: str) -> str | None:
        with self.engine.container(self.id, argv, {}, ["--network=none"]) as launch:
            return self.engine.output(*launch.argv[1:])

    def launch(
        self, argv: Sequence[str], env: Mapping[str, str], mounts: Sequence[Path]
    ) -> AbstractContextManager[Launch]:
        # Our CMake and ninja run on any glibc, so a vendor's image needs neither.
        flags = ["--network=none", mount(cmake_program().parent.parent), mount(ninja_program())]
        flags += [mount(path, writable=True) for path in mounts]
        return self.engine.container(self.id, argv, {"LC_ALL": "C", **env}, flags)


def find_image(name: str, settings: BuildSettings, progress: Progress) -> Image:
    """The image as this host has it. It is pulled only when missing, never refreshed."""
    if not re.fullmatch(r"[A-Za-z0-9][\w./:@-]*", name):
        raise InputError(f'"{name}" is not the name of a container image.')
    engine = find_engine(settings, name)
    if found := engine.image_id(name):
        return Image(engine, found)
    with tempfile.NamedTemporaryFile() as log:
        pull = [engine.program, "pull", name]
        _, said = follow(pull, os.environ, Path(log.name), f"Pulling {name}", progress)
    if found := engine.image_id(name):
        return Image(engine, found)
    cause = " ".join(said.strip().splitlines()[-2:])
    raise PaddockError(
        f"This host has no image {name}, and pulling it failed: {cause} Check the name and that "
        f"{Path(engine.program).name} works for this user, or build the image here."
    )
