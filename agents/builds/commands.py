"""Long commands, whose output goes to a log and is followed line by line."""

import re
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from agents.system.children import supervised
from agents.system.progress import Activity, Progress

# Often enough for a progress bar, and for Ctrl-C to feel immediate.
_POLL_S = 0.1


def follow(
    argv: Sequence[str],
    env: Mapping[str, str],
    log: Path,
    label: str,
    progress: Progress,
    *,
    steps: re.Pattern[bytes] | None = None,
) -> tuple[int, str]:
    """Run `argv`, appending to `log`, and return its exit status and what it printed.

    The two groups of `steps` read the steps done and their total from the output.
    """
    progress.report(Activity(label=label))
    with log.open("ab") as output, log.open("rb") as reader:
        start = reader.seek(output.tell())
        with supervised(argv, env=env, output=output) as child:
            status = None
            while status is None:
                with suppress(subprocess.TimeoutExpired):
                    status = child.wait(_POLL_S)
                progress.check()
                if steps and (seen := steps.findall(reader.read())):
                    done, total = seen[-1]
                    progress.report(Activity(label=label, done=int(done), total=int(total)))
        reader.seek(start)
        return status, reader.read().decode(errors="replace")
