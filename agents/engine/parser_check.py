"""What a build refuses though its help does not show it, found before a model is loaded."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from agents.engine.dialect import FlagError
from agents.engine.failures import ONE_SLOT_ONLY
from agents.engine.server import ask_binary
from agents.models.libllama import build_holds_text
from agents.protocol.builds import Build
from agents.protocol.config import Config, Point
from agents.protocol.sizes import slots_for
from agents.protocol.speculation import speculates
from agents.system.errors import PaddockError
from agents.system.progress import Progress


def check_parses(build: Build, argv: Sequence[str], env: Mapping[str, str]) -> None:
    """A parser that gets as far as --version has taken all that came before."""
    if build.image:
        return
    try:
        ask_binary([*argv, "--version"], env, Progress())
    except PaddockError as error:
        raise FlagError(
            f"{error.__cause__ or error}. Check which flags take a value, and what kind."
        ) from None


def check_slots(build: Build, config: Config, point: Point) -> None:
    folders = [Path(folder) for folder in (build.bin_folder, *build.library_folders)]
    several = speculates(config) and slots_for(config, point.concurrency) > 1
    if several and build_holds_text(folders, ONE_SLOT_ONLY.encode()):
        raise FlagError(
            f'This build speculates only with one slot, and workload "{point.name}" would get '
            "several. Set parallel: 1, or give that workload `configs:` that don't speculate."
        )
