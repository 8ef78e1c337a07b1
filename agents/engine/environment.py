"""The server's environment, built from nothing: what is recorded is all that it got."""

import os
from collections.abc import Mapping

from agents import folders
from agents.builds.request import Build


def server_environment(build: Build, *additions: Mapping[str, str]) -> dict[str, str]:
    # A home of its own has no llama.cpp config.ini, yet keeps the drivers' shader caches.
    home = folders.cache() / "server-home"
    home.mkdir(parents=True, exist_ok=True)
    # LD_LIBRARY_PATH is not inherited: it would load some other build's libllama.
    env = {"PATH": os.environ.get("PATH", os.defpath), "LANG": "C.UTF-8", **build.run_env}
    env |= {"HOME": str(home), "XDG_CONFIG_HOME": str(home / ".config")}
    for addition in additions:
        env |= addition
    return env | library_path(build, *additions)


def library_path(build: Build, *additions: Mapping[str, str]) -> dict[str, str]:
    """A path outranks the binary's own, so the libraries that were hashed go in front of it."""
    paths = [source.get("LD_LIBRARY_PATH", "") for source in (*additions, build.run_env)]
    listed = (folder for path in (*build.library_folders, *paths) for folder in path.split(":"))
    return {"LD_LIBRARY_PATH": ":".join(filter(None, dict.fromkeys(listed)))} if any(paths) else {}
