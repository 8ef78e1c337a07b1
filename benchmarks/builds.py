"""The same build again, and a build with one file changed, beside a cold build of a source tree.

Run it from the repository's root: python -m benchmarks.builds ~/llama.cpp
It works on a copy and in an empty cache, so it takes as long as one whole CPU build.
"""

import argparse
import os
import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from unittest import mock

from agents.builds.cache import ensure_build
from agents.builds.options import native_target
from agents.builds.pinning import pin_tree
from agents.builds.snapshots import snapshot_path
from agents.builds.unpacking import unpack
from agents.protocol.builds import BuildRequest
from agents.protocol.host_settings import BuildSettings
from agents.system.progress import Progress

AGAIN_TARGET_S = 1.0
CHANGE_TARGET = 0.10


@dataclass(frozen=True)
class Times:
    """Each includes taking the tree's snapshot, as a submission does."""

    cold_s: float
    again_s: list[float]
    changed_s: list[float]


def measure(source: Path, changed_file: str, repeats: int) -> Times:
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder) / "tree"

        def build() -> tuple[float, str]:
            began = time.perf_counter()
            request = BuildRequest(source=pin_tree(tree, Progress()))
            built = ensure_build(request, native_target("cpu"), BuildSettings(), Progress())
            return time.perf_counter() - began, built.binary_sha256

        with mock.patch.dict(os.environ, PADDOCK_CACHE=f"{folder}/for-the-copy"):
            snapshot = snapshot_path(pin_tree(source, Progress()).sha256)
            unpack(snapshot, tree, str(source), Progress())
        original = (tree / changed_file).read_text()
        with mock.patch.dict(os.environ, PADDOCK_CACHE=f"{folder}/cache"):
            cold_s, binaries = build()
            again_s, changed_s = [], []
            for number in range(repeats):
                seconds, same = build()
                assert same == binaries
                again_s.append(seconds)
                # Code, since ccache sees through a comment.
                added = f"\n__attribute__((used)) static const int changed = {number};\n"
                (tree / changed_file).write_text(original + added)
                seconds, binaries = build()
                assert binaries != same, f"{changed_file} is not part of the build"
                changed_s.append(seconds)
    return Times(cold_s, again_s, changed_s)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="llama.cpp's source")
    parser.add_argument("--file", default="src/llama-batch.cpp", help="the one to change")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args(arguments)
    if not (options.tree / options.file).is_file():
        parser.error(f"{options.tree} has no {options.file}. Name a C or C++ file with --file.")
    if not shutil.which("ccache"):
        parser.error("without ccache, every change is a cold build. Install it.")
    times = measure(options.tree, options.file, options.repeats)
    again_s, changed_s = median(times.again_s), median(times.changed_s)
    share = changed_s / times.cold_s
    verdicts = {True: "met", False: "missed"}
    print(f"cold              {times.cold_s:8.2f} s")
    print(
        f"the same again    {again_s:8.2f} s; under {AGAIN_TARGET_S:g} s: "
        f"{verdicts[again_s < AGAIN_TARGET_S]}"
    )
    print(
        f"one file changed  {changed_s:8.2f} s, {share:.1%} of cold; under {CHANGE_TARGET:.0%}: "
        f"{verdicts[share < CHANGE_TARGET]}"
    )


if __name__ == "__main__":
    main()
