"""What this machine is to a cluster: its head, a joined host, a client, or nothing."""

import os
import secrets
from pathlib import Path
from typing import Literal

from agents.service.head import Head, checked_address
from agents.system import folders
from agents.system.frozen import Frozen, content_hash
from agents.system.locks import is_held


class Membership(Frozen):
    """Written by `paddock up` or `paddock join`, and true only while that holds the lock."""

    role: Literal["head", "host"]
    pid: int
    head: Head
    store: str | None = None
    """A hash of the head's PADDOCK_DB, which may hold a password."""


def cluster_folder() -> Path:
    return folders.home() / "cluster"


def lock_file() -> Path:
    return cluster_folder() / "running.lock"


def announce(membership: Membership) -> None:
    draft = cluster_folder() / "running.partial"
    draft.write_text(membership.model_dump_json())
    draft.replace(draft.with_suffix(".json"))


def withdraw() -> None:
    (cluster_folder() / "running.json").unlink(missing_ok=True)


def running() -> Membership | None:
    if not is_held(lock_file()):
        return None
    try:
        return Membership.model_validate_json((cluster_folder() / "running.json").read_bytes())
    except FileNotFoundError:
        return None


def current_head() -> Head | None:
    """The one at PADDOCK_ADDRESS, else this machine's, unless PADDOCK_DB looks elsewhere."""
    if address := os.environ.get("PADDOCK_ADDRESS"):
        return Head(address=checked_address(address), token_file=token_file())
    member = running()
    return member.head if member and store_in_use() in (None, member.store) else None


def store_in_use() -> str | None:
    written = os.environ.get("PADDOCK_DB")
    return content_hash(written) if written else None


def token_file() -> Path:
    chosen = os.environ.get("PADDOCK_TOKEN_FILE")
    return folders.expand_home(chosen).absolute() if chosen else cluster_folder() / "token"


def secret_in(file: Path, digits: int) -> str:
    """Made at first use, and readable by its owner alone from the start."""
    if not file.exists() or not file.stat().st_size:
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT, 0o600), "w") as opened:
            opened.write(secrets.token_hex(digits // 2))
    return file.read_text(errors="replace").strip()
