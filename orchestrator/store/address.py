"""Where the store is: PADDOCK_DB, or else the file in the home."""

import os
import re
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from agents.system import folders
from agents.system.errors import InputError
from agents.system.folders import expand_home


def home_file() -> Path:
    return folders.home() / "paddock.db"


def configured_url() -> URL:
    if written := os.environ.get("PADDOCK_DB"):
        return parse_url(written, "PADDOCK_DB")
    return sqlite_url(home_file())


def parse_url(written: str, origin: str) -> URL:
    """No message quotes `written`, and the URL keeps its password where `repr` hides it."""
    try:
        url = make_url(re.sub("^postgres://", "postgresql://", written))
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() == "sqlite" and url.database and url.database != ":memory:":
        return sqlite_url(expand_home(url.database))
    if url.get_backend_name() != "postgresql":
        raise InputError(
            f"{origin} must be a URL like sqlite:////path/to/paddock.db or postgresql://host/name."
        )
    # The rest of such a password would be taken for the host, and shown.
    if url.password is not None and written.partition("//")[2].partition(":")[2].count("@") > 1:
        raise InputError(f"{origin} has an @ within its password. Write that one as %40.")
    if passwords := url.normalized_query.get("password"):
        url = url.difference_update_query(["password"]).set(password=passwords[-1])
    return url.set(drivername="postgresql+psycopg")


def sqlite_url(file: Path) -> URL:
    return URL.create("sqlite", database=str(file.absolute()))


def sqlite_file(url: URL) -> Path | None:
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None
