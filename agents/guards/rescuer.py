"""A process that restores the stopped services if we die without having done so."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

# Double-forked into a session of its own, it reads a pipe that only we hold: a line dismisses it,
# and the pipe's end means that we died. It then gives the server's watchdog
# its two seconds to clear the card.
_RESCUER = """exec 3<&0 </dev/null
( (read _ <&3 && exit; sleep 3; exec "$@" 3<&-) & )"""


def start_rescuer(home: Path, log: Path) -> int:
    """Returns the pipe for `dismiss_rescuer`."""
    command = [sys.executable, "-m", "agents.guards.services"]
    watched, held = os.pipe()
    with os.fdopen(watched) as pipe, log.open("ab") as output:
        subprocess.run(
            ["/bin/sh", "-c", _RESCUER, "paddock-rescuer", *command],
            stdin=pipe,
            stdout=output,
            stderr=subprocess.STDOUT,
            env={**os.environ, "PADDOCK_HOME": str(home)},
            # From the folder above the package, it finds this very copy of it.
            cwd=Path(__file__).parents[2],
            start_new_session=True,
            check=True,
        )
    return held


def dismiss_rescuer(held: int) -> None:
    with suppress(BrokenPipeError):
        os.write(held, b"\n")
    os.close(held)
