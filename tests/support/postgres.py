"""A throwaway PostgreSQL server on a Unix socket."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest


@contextmanager
def throwaway_server():
    """Gives a function that makes an empty database and returns its URL."""
    psycopg = pytest.importorskip("psycopg", reason="the [postgres] extra is not installed")
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    initdb = next(filter(None, found), None)
    if initdb is None:
        pytest.skip("no PostgreSQL server is installed")
    pg_ctl = Path(initdb).resolve().with_name("pg_ctl")
    # It refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="pg-", dir="/tmp") as folder:
        if user:
            shutil.chown(folder, user)

        def run(*argv):
            subprocess.run(argv, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run(initdb, "-D", "data", "-U", "paddock", "-A", "trust", "-E", "UTF8", "--no-sync")
        options = f"-c listen_addresses= -c unix_socket_directories={folder} -c fsync=off"
        run(pg_ctl, "-D", "data", "-l", "log", "-o", options, "-w", "start")
        names = (f"test_{number}" for number in range(10**6))

        def new_database():
            name = next(names)
            address = {"host": folder, "user": "paddock", "dbname": "postgres"}
            with psycopg.connect(**address, autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {name}")
            return f"postgresql://paddock@/{name}?host={folder}"

        try:
            yield new_database
        finally:
            run(pg_ctl, "-D", "data", "-m", "immediate", "stop")
