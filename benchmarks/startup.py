"""From `paddock run` with warm caches to its first server's start, beside a bare `ray.init()`.

Both are timed from the start of the interpreter.
"""

from statistics import median

from benchmarks.bare_ray import bare_ray
from benchmarks.server_lives import server_lives
from benchmarks.workbench import now, options_parser, verdict, workbench

TARGET_S = 2.0


def main(arguments: list[str] | None = None) -> None:
    parser = options_parser(__doc__, tokens=2, prompts=1)
    parser.add_argument("--pairs", type=int, default=7)
    options = parser.parse_args(arguments)
    ours, theirs = [], []
    with workbench(options) as bench:
        spec = bench.spec(rounds=1)
        for _ in range(options.pairs):
            with server_lives() as lives:
                run = bench.run(spec)
            ours.append(lives[0].began_s - run.began_s)
            began_s = now()
            with bare_ray("init"):
                theirs.append(now() - began_s)
    more_s = sorted(a - b for a, b in zip(ours, theirs, strict=True))
    print(f"to the first server {median(ours):6.2f} s")
    print(f"bare ray.init()     {median(theirs):6.2f} s")
    print(
        f"{median(more_s):+.2f} s ({more_s[0]:+.2f} to {more_s[-1]:+.2f}, {len(more_s)} pairs); "
        f"at most {TARGET_S:g} s more: {verdict(median(more_s) <= TARGET_S)}"
    )


if __name__ == "__main__":
    main()
