"""Lanes that had a record and have none now. They stay in sight, with what became of it."""

from agents.frozen import Frozen
from orchestrator.questions import question
from orchestrator.reports.filters import LeaderboardFilter
from orchestrator.reports.leaderboard import admitted, words_of_lanes
from orchestrator.reports.record_fates import fate_of
from orchestrator.store import records
from orchestrator.store.database import Transaction


class VacantLane(Frozen):
    lane: str
    device: str
    model: str | None
    lane_words: str
    record_id: str
    """Its latest record."""
    config: str
    fate: str | None

    @property
    def in_words(self) -> str:
        lane = " · ".join(filter(None, [self.model, self.device, self.lane_words]))
        return f"No record holds {lane}. Record {self.record_id} ({self.config}): {self.fate}"


@question
def vacant_lanes(tx: Transaction, wanted: LeaderboardFilter | None = None) -> list[VacantLane]:
    if not (latest := records.latest_of_vacant_lanes(tx)):
        return []
    words = words_of_lanes([*records.current(tx), *latest])
    return [
        VacantLane(
            lane=holding.lane.id,
            device=holding.lane.fields.card,
            model=holding.model_label,
            lane_words=words[holding.lane.id],
            record_id=holding.record.id,
            config=holding.config.name,
            fate=fate_of(holding, ()),
        )
        for holding in latest
        if wanted is None or admitted(holding, wanted)
    ]
