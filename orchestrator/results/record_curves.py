"""Records whose lanes differ only in depth, which a leaderboard shows as one entry."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from orchestrator.results.leaderboard import RecordReport


@dataclass(frozen=True)
class Entry:
    records: tuple[RecordReport, ...]
    """Shallowest first. One alone, unless they are a depth curve."""

    @property
    def is_curve(self) -> bool:
        return len(self.records) > 1

    @property
    def workload(self) -> str:
        if not self.is_curve:
            return self.records[0].workload
        return " and ".join(dict.fromkeys(record.curve_name for record in self.records))

    @property
    def traits(self) -> tuple[str, ...]:
        """Those that hold at every depth."""
        first, *others = (record.lane_traits for record in self.records)
        return tuple(word for word in first if all(word in own for own in others))

    @property
    def stretches(self) -> list[tuple[RecordReport, ...]]:
        """Neighbouring depths that one config holds. Another experiment may reuse its name."""
        return [tuple(own) for _, own in groupby(self.records, lambda r: (r.config, r.recipe))]


def entries(records: Sequence[RecordReport]) -> list[Entry]:
    """In the order of their first records."""
    curves: dict[object, list[RecordReport]] = {}
    for record in records:
        # Depth 0 needs no filler, so it has no version of one.
        lane = record.lane_fields.model_copy(update={"depth": 0, "filler_version": None}).id
        curves.setdefault((lane, record.model), []).append(record)
    return [Entry(tuple(sorted(own, key=lambda r: r.depth))) for own in curves.values()]
