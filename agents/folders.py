"""Where Paddock keeps things on this host."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """State that can't be made again: the store, the spool."""
    return _chosen("PADDOCK_HOME") or usual_home()


def usual_home() -> Path:
    return platformdirs.user_data_path("paddock")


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
