"""Two things that make a reply easy to draft: copying its prompt, and repeating itself."""

from collections.abc import Sequence

# Shorter runs are names and stock phrases, which any honest answer shares with its question.
_SHORTEST_COPY_TOKENS = 8
# Code and lists do say a thing twice, and rule lines or rows of zeros run for dozens of tokens.
_FEWEST_REPEATS = 3
_SHORTEST_LOOP_TOKENS = 64


def copied_share(prompt: Sequence[int], reply: Sequence[int]) -> float | None:
    """The share of the reply's tokens that lie in a run which the prompt holds too."""
    if not reply:
        return None
    size = _SHORTEST_COPY_TOKENS
    runs = [tuple(reply[at : at + size]) for at in range(len(reply) - size + 1)]
    # The prompt may be a whole context long, so its runs are looked at and not kept.
    shared = set(runs).intersection(zip(*(prompt[at:] for at in range(size)), strict=False))
    copied = {at + step for at, run in enumerate(runs) if run in shared for step in range(size)}
    return len(copied) / len(reply)


def ends_in_a_loop(reply: Sequence[int]) -> bool:
    """Whether it was still repeating itself exactly when it was cut off.

    A reply that repeats for a while and then moves on, as a table does, is no loop.
    """
    backwards = reply[::-1]
    # The Z-algorithm: matched[p] is how far back from the end the reply equals itself p earlier.
    matched = [0] * len(backwards)
    left = right = 0
    for period in range(1, len(backwards) // _FEWEST_REPEATS + 1):
        run = min(right - period, matched[period - left]) if period < right else 0
        while period + run < len(backwards) and backwards[run] == backwards[period + run]:
            run += 1
        if period + run >= max(_FEWEST_REPEATS * period, _SHORTEST_LOOP_TOKENS):
            return True
        matched[period] = run
        if period + run > right:
            left, right = period, period + run
    return False
