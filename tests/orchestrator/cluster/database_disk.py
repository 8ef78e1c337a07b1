"""PostgreSQL with its data on a disk of its own, which can be filled."""

import shutil
import subprocess
from contextlib import suppress

from tests.orchestrator.cluster.machines import fill
from tests.support.postgres import Server

# Memory is taken only for what is written.
_ROOMY_BYTES = 4 << 30
_MOST_JOURNAL_FILES = 100


class ServerOnItsOwnDisk(Server):
    def __enter__(self):
        super().__enter__()
        self._run("pg_ctl", "-m", "fast", "stop")
        self._running = False
        self._disk = self.folder / "disk"
        self._disk.mkdir()
        self._mount("defaults", _ROOMY_BYTES)
        subprocess.run(["mv", self.folder / "data", self._disk], check=True)
        (self.folder / "data").symlink_to(self._disk / "data")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        subprocess.run(["umount", "--lazy", self._disk], check=True)
        shutil.rmtree(self.folder)

    def stop(self):
        # A full disk may have ended it already.
        with suppress(subprocess.CalledProcessError):
            super().stop()
        self._running = False

    def fill_disk(self, *, journal_too):
        """With `journal_too`, the files that it has ready for its journal are used up."""
        self._read_to = len(self.log())
        # The first connection after a start needs room for a file.
        self._execute("SELECT 1")
        self._mount("remount", shutil.disk_usage(self._disk).used + (32 << 20))
        fill(self._disk)
        if journal_too:
            import psycopg

            with suppress(psycopg.Error):
                for _ in range(_MOST_JOURNAL_FILES):
                    self._execute("SELECT pg_logical_emit_message(true, '', ''), pg_switch_wal()")

    def free_disk(self):
        """And start it again if it has stopped, as a service manager would."""
        self._mount("remount", _ROOMY_BYTES)
        (self._disk / "filler").unlink()
        if "PANIC" in self.log()[self._read_to :]:
            self.stop()
            self.start()

    def failed_writes(self):
        return self.log().count("No space left on device")

    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def _mount(self, how, size):
        options = f"{how},size={size}"
        subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", self._disk], check=True)
