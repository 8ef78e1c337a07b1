"""A throwaway PostgreSQL server on a Unix socket, which reaches into network namespaces too."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

# It survives a killed server, though not a power cut.
_OPTIONS = "-c listen_addresses= -c fsync=off -c autovacuum=off -c shared_buffers=16MB -c jit=off"
# "paddock" is trusted, and any other role needs its password.
_ACCESS = "local all paddock trust\nlocal all all scram-sha-256\n"


def _initdb():
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    return next(filter(None, found), None)


def is_installed():
    return bool(_initdb() and find_spec("psycopg"))


def _name_in(url):
    return url.partition("?")[0].rpartition("/")[2]


class Server:
    """Runs from entering its `with` block until leaving it. `url` is an empty database."""

    def __init__(self):
        if not is_installed():
            pytest.skip("PostgreSQL or the [postgres] extra is not installed")
        self.programs = Path(_initdb()).resolve().parent
        # It refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._numbers = itertools.count()
        self._running = False

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="pg-", dir="/tmp"))
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "-U", "paddock", "-A", "trust", "-E", "UTF8", "--no-sync")
        (self.folder / "data/pg_hba.conf").write_text(_ACCESS)
        self.start()
        self.url = self.new_database()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        if not self._running:
            options = f"{_OPTIONS} -c unix_socket_directories={self.folder}"
            self._run("pg_ctl", "-l", "log", "-o", options, "-w", "start")
            self._running = True

    def stop(self):
        """At once, as in a crash: connections break, and the next start recovers."""
        if self._running:
            self._run("pg_ctl", "-m", "immediate", "stop")
            self._running = False

    @contextmanager
    def frozen(self):
        """Its sockets stay open, and nothing answers on them."""
        pid = (self.folder / "data/postmaster.pid").read_text().split()[0]
        postmaster = psutil.Process(int(pid))
        postmaster.suspend()
        processes = [postmaster, *postmaster.children()]
        try:
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
            yield
        finally:
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.resume()

    def new_database(self, password=None, like=None):
        """Its URL. With a password, it belongs to an ordinary role that needs that password.

        Without one, it may be a copy of the database at the URL `like`.
        """
        name = f"test_{next(self._numbers)}"
        if password is None:
            self._execute(f"CREATE DATABASE {name} TEMPLATE {_name_in(like or 'template1')}")
            return f"postgresql://paddock@/{name}?host={self.folder}"
        self._execute(f"CREATE ROLE {name} LOGIN PASSWORD '{password}'")
        self._execute(f"CREATE DATABASE {name} OWNER {name}")
        return f"postgresql://{name}:{password}@/{name}?host={self.folder}"

    def drop_database(self, url):
        self._execute(f"DROP DATABASE {_name_in(url)} WITH (FORCE)")

    def _execute(self, statement):
        import psycopg

        address = {"host": str(self.folder), "user": "paddock", "dbname": "postgres"}
        with psycopg.connect(**address, autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, program, *arguments):
        subprocess.run(
            [self.programs / program, "-D", "data", *arguments],
            user=self._user,
            cwd=self.folder,
            check=True,
            stdout=subprocess.DEVNULL,
        )
