"""Which lanes were contested, and who won them."""

from collections.abc import Sequence

from orchestrator.model.grouping import grouped
from orchestrator.results.result import Result


def contested_lanes(results: Sequence[Result]) -> list[list[Result]]:
    """Those in which a challenger is still in, whether or not it has met its opponent."""
    lanes = grouped(results, lambda result: (result.device, result.lane)).values()
    return [lane for lane in lanes if challengers_in(lane)]


def winner_of(lane: Sequence[Result]) -> Result | None:
    """A new holder; else the fastest that is proven faster and whose output is sound."""
    proven = [r for r in lane if r.gain is not None and (won_record(r) or r.verdict == "faster")]
    sound = [result for result in proven if not result.alarm]
    return max(sound, key=lambda r: (won_record(r), r.gain), default=None)


def challengers_in(lane: Sequence[Result]) -> list[Result]:
    """The most promising first."""
    still_in = (r for r in lane if r.opponent and r.verdict != "invalid")
    return sorted(still_in, key=lambda r: (r.gain is None, -(r.gain or 0)))


def won_record(result: Result) -> bool:
    return result.verdict == "record" or result.record_id is not None


def winners_of(results: Sequence[Result]) -> list[Result]:
    return list(filter(None, map(winner_of, contested_lanes(results))))
