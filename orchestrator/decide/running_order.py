"""The order of configs within a round."""

from collections.abc import Sequence


def mirrored(configs: Sequence[str], turn: int) -> tuple[str, ...]:
    """Forwards, then backwards (ABBA): a steady slide cancels over every two rounds."""
    return tuple(reversed(configs)) if turn % 2 else tuple(configs)


def balanced(configs: Sequence[str], turn: int) -> tuple[str, ...]:
    """Mirrored, and rotated every two rounds, so that each config visits every position."""
    shift = turn // 2 % len(configs)
    return mirrored([*configs[shift:], *configs[:shift]], turn)
