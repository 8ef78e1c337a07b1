"""Where Paddock keeps things on this host. The home is private: it holds prompts and replies."""

import os
import re
import stat
from contextlib import suppress
from pathlib import Path
from typing import Literal

import platformdirs

_SURELY_OURS = re.compile(r"paddock\.db(-wal|-shm|-journal|-spool|-new.*)?|spool-[0-9a-f]+")


def home() -> Path:
    """State that can't be made again: the store, the spool."""
    return _chosen("PADDOCK_HOME") or usual_home()


def usual_home() -> Path:
    return platformdirs.user_data_path("paddock")


def made_specs() -> Path:
    """Where the specs that Paddock writes from options are kept."""
    return home() / "comparisons"


def kept() -> Path:
    """Sources and binaries that nobody can fetch again."""
    return home() / "kept"


def cache() -> Path:
    """What can be made again: builds, and downloaded sources and models."""
    return _chosen("PADDOCK_CACHE") or platformdirs.user_cache_path("paddock")


def secrets() -> Path:
    """The values of secret variables, apart from all that is backed up or shared."""
    return _chosen("PADDOCK_SECRETS") or platformdirs.user_state_path("paddock") / "secrets"


def host_file() -> Path:
    return _chosen("PADDOCK_HOST_FILE") or platformdirs.user_config_path("paddock") / "host.yaml"


def expand_home(path: str | Path) -> Path:
    """Unlike `Path.expanduser`, leaves an unknown ~user as it is, to be reported as missing."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _chosen(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return expand_home(value).absolute() if value else None


# Names that a folder of someone's own could have too.
_USUAL_FOLDERS = {"cluster", "comparisons", "kept", "logs", "services"}


def make_folder(folder: Path) -> None:
    """If it is new it is private, and so is a new home that holds it."""
    if folder.is_relative_to(home()):
        home().mkdir(parents=True, exist_ok=True, mode=0o700)
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)


def restrict(path: Path) -> None:
    """To its owner, if that is us. A link is not followed, and a read-only disk stays as it is."""
    with suppress(OSError):
        found = path.lstat()
        if found.st_uid == os.geteuid() and found.st_mode & 0o077 and not path.is_symlink():
            path.chmod(stat.S_IMODE(found.st_mode) & ~0o077)


def restrict_home() -> None:
    """A home that also holds other things, as ~ or /tmp would, keeps its own mode."""
    own = home().resolve()
    with suppress(OSError):
        entries = list(own.iterdir())
        ours = [entry for entry in entries if _SURELY_OURS.fullmatch(entry.name)]
        others = {entry.name for entry in entries if entry not in ours} - _USUAL_FOLDERS
        is_shared = own.stat().st_mode & stat.S_ISVTX
        if own == usual_home().resolve() or (ours and not others and not is_shared):
            ours = [own, *entries]
        for path in ours:
            restrict(path)


def shipped_folder(name: Literal["migrations", "experiments"]) -> Path:
    """One that ships with Paddock, but is not a Python package."""
    root = Path(__file__).parents[2]
    in_wheel = root / "orchestrator" / "shipped-files" / name
    return in_wheel if in_wheel.is_dir() else root / name
