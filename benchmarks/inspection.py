"""`paddock inspect` beside `gguf-dump`, on a synthetic header with a large vocabulary.

Run it from the repository's root: python -m benchmarks.inspection
"""

import argparse
import json
import math
import random
import resource
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import gguf
import numpy as np

TARGET = 10


def write_header(path: Path, token_count: int, *, merges: bool) -> None:
    """A dense model of 64 blocks with a BPE vocabulary. The weights are a hole in the file."""
    rng = random.Random(0)
    tokens = [
        "".join(rng.choices(string.ascii_letters, k=rng.randint(2, 12))) for _ in range(token_count)
    ]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(64)
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list(tokens)
    writer.add_token_types([1] * token_count)
    if merges:
        writer.add_token_merges([f"{token[:1]} {token[1:]}" for token in tokens[256:]])
    shape, names = (256, 256), [f"blk.{n // 9}.part_{n % 9}.weight" for n in range(64 * 9)]
    for name in names:
        writer.add_tensor_info(name, shape, np.dtype(np.float16), 2 * math.prod(shape))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    writer.close()
    with path.open("r+b") as file:
        file.truncate(path.stat().st_size + 32 + len(names) * 2 * math.prod(shape))


def timed(argv: list[str | Path]) -> tuple[float, float]:
    """Seconds on the clock, and of processor time."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(argv, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    wall_s, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall_s, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", type=int, default=250_000)
    parser.add_argument("--pairs", type=int, default=5)
    parser.add_argument("--no-merges", action="store_true", help="as for SentencePiece")
    options = parser.parse_args()
    programs = Path(sys.executable).parent
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "synthetic.gguf"
        write_header(model, options.tokens, merges=not options.no_merges)
        commands: dict[str, list[str | Path]] = {
            "paddock inspect": [programs / "paddock", "inspect", model],
            "gguf-dump": [sys.executable, "-m", "gguf.scripts.gguf_dump", model],
        }
        read = json.loads(subprocess.check_output([*commands["paddock inspect"], "--json"]))
        assert read["vocabulary_size"] == options.tokens
        times: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
        for pair in range(options.pairs):
            for name in sorted(commands, reverse=pair % 2 == 1):
                times[name].append(timed(commands[name]))
    for name, runs in times.items():
        wall_s, cpu_s = map(median, zip(*runs, strict=True))
        print(f"{name:16} {wall_s:6.2f} s, {cpu_s:6.2f} s of CPU (medians of {len(runs)})")
    ratios = [theirs[0] / ours[0] for ours, theirs in zip(*times.values(), strict=True)]
    print(
        f"{median(ratios):.1f}× faster (pairs: {min(ratios):.1f} to {max(ratios):.1f}). "
        f"The target of {TARGET}× is {'met' if median(ratios) >= TARGET else 'missed'}."
    )


if __name__ == "__main__":
    main()
