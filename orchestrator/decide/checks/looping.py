"""Whether a config falls into repetition loops where its opponent does not.

Once rounding has changed one word, two sound configs write different texts, and either may loop.
So a lone loop has the output check look at its prompt, and only many are an alarm by themselves.
"""

from collections.abc import Sequence

from agents.protocol.config import RoundPrompt
from orchestrator.decide.checks.accuracy import sign_test
from orchestrator.decide.checks.replies import Replies, RoundLoops

# Against an opponent that never loops, luck gives this many in a row 3 times in 100 at worst.
ENOUGH_ALONE = 5
# Against one that loops too. The test is repeated after every round, so its level is strict.
FALSE_ALARMS = 0.002


class Looping:
    def __init__(self, replies: Replies) -> None:
        self._replies = replies

    def alarm(self, config: str) -> str | None:
        own = self._replies.entrants[config].lanes
        for point, rounds in self._replies.loops.items():
            lane = self._replies.lanes.get(own.get(point, ""))
            if lane and (found := _alone(config, lane.incumbent, rounds)):
                return (
                    f"loops on {found[0]} of {found[1]} prompts at {point} "
                    f"where {lane.incumbent} does not"
                )
        return None


def first_lone_loop(replies: Replies, config: str, opponent: str, lane: str) -> RoundPrompt | None:
    point = next(at for at, own in replies.entrants[config].lanes.items() if own == lane)
    for round_ in replies.loops.get(point, ()):
        looped = round_.looped
        if config in looped and opponent in looped and (lone := looped[config] - looped[opponent]):
            return round_.number, min(lone)
    return None


def _alone(config: str, opponent: str, rounds: Sequence[RoundLoops]) -> tuple[int, int] | None:
    """As things stood when they first raised the alarm, so that no later round can lift it."""
    asked: set[str] = set()
    ours: set[str] = set()
    theirs: set[str] = set()
    shared = (each for each in rounds if config in each.looped and opponent in each.looped)
    for count, round_ in enumerate(shared, start=1):
        asked |= round_.asked
        ours |= round_.looped[config]
        theirs |= round_.looped[opponent]
        lone = len(ours - theirs)
        if theirs:
            wrong = sign_test(lone, len(theirs - ours)) <= FALSE_ALARMS
        else:
            wrong = lone >= ENOUGH_ALONE or (count > 1 and 2 * lone > len(asked))
        if lone and wrong:
            return lone, len(asked)
    return None
