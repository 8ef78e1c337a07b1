"""What a server is asked before it is timed: requests of the timed shapes, in unrelated text.

GPU backends compile or load a kernel when a batch of its width first comes, and any backend grows
its buffers with the longest prompt so far.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice, takewhile

from agents.protocol.config import Config, Point
from agents.protocol.sizes import batch_sizes
from agents.protocol.speculation import remembers_requests, speculates

# Enough for a drafter to run a few times.
WARM_UP_TOKENS = 16
# One step of decoding, with no room for a draft. ngram-cache reads a context when it first drafts,
# and would then skip as many tokens of the timed prompt.
_WITHOUT_A_DRAFT = 2
# Drafts and waves that thin out are decoded in small batches, with a kernel for each width to 8.
_SMALL_WIDTHS = (2, 3, 4, 5, 6, 7, 8, 16, 32, 64)
# However often it is repeated, an n-gram table learns only these few runs from it.
PADDING = " Alfa Bravo Charlie Delta Echo Foxtrot Golf Hotel India Juliett Kilo Lima"

Lengths = tuple[int, ...]
"""Of the prompts of one wave, without their depth."""


@dataclass(frozen=True)
class Rehearsal:
    lengths: Lengths
    tokens: int
    at_depth: bool = False


def rehearsals(
    config: Config, point: Point, timed: Sequence[Lengths], *, on_card: bool
) -> list[Rehearsal]:
    """The largest wave comes last, in full. Of the others, only the last batch is another width."""
    largest = max(timed, key=sum)
    tokens = _WITHOUT_A_DRAFT if remembers_requests(config) else WARM_UP_TOKENS
    whole = Rehearsal(largest, min(tokens, point.tokens), at_depth=True)
    if not on_card:
        return [whole]
    ubatch = min(batch_sizes(config.flags))
    others = [tuple(n % ubatch or ubatch for n in wave) for wave in timed if wave != largest]
    if speculates(config) or point.concurrency > 1:
        others += [(width,) for width in _SMALL_WIDTHS]
    return [*(Rehearsal(lengths, 1) for lengths in dict.fromkeys(others)), whole]


def of_length(
    length: int, prompt: Sequence[int], padding: Sequence[int], timed: Sequence[int]
) -> list[int]:
    """It ends as `prompt` does, so that the reply is ordinary text.

    What `prompt` shares with the start of a `timed` one stays in front. Some drafters would find
    it further on, move it in their cache, and draft badly from then on.
    """
    pairs = zip(prompt[: min(length, len(prompt)) - 1], timed, strict=False)
    opening = [token for token, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
    rest, room = prompt[len(opening) :], length - len(opening)
    return [*opening, *islice(cycle(padding), max(0, room - len(rest))), *rest[-room:]]
