"""Ray's own script for a worker, but for one thing: each would open the node's folders to all.

It imports nothing of Paddock's: on an existing Ray, it also starts other people's workers.
"""

import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    # Our neighbours in this folder must not hide other modules.
    sys.path[:] = [folder for folder in sys.path if Path(folder) != Path(__file__).resolve().parent]
    from ray._common import utils

    utils.try_make_directory_shared = lambda directory_path: None
    runpy.run_module("ray._private.workers.default_worker", run_name="__main__", alter_sys=True)
