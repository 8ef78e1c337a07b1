"""What the leaderboard's page needs beside its records: the filters' rules, and commands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agents.protocol.config import Metric
from agents.system.secrecy import SECRET
from orchestrator.exchange.record_commands import RecordCommand
from orchestrator.results.filter_names import LISTS
from orchestrator.results.leaderboard import RecordReport, VacantLane
from orchestrator.results.record_curves import Entry, entries
from orchestrator.results.serving import Serving

# What most people want comes first.
_BEST_AT: dict[Metric, str] = {
    "decode_tps": "Fastest at generating text",
    "after_ttft_tps": "Fastest after the first token",
    "wall_tps": "Fastest over whole requests",
    "prefill_tps": "Fastest at reading a prompt",
    "ttft_ms": "Soonest to its first token",
    "first_request_tps": "Fastest on a new server's first request",
}


def in_order(records: Sequence[RecordReport]) -> list[Entry]:
    """Each model's entries, from everyday use to special cases."""

    def place(entry: Entry) -> tuple[object, ...]:
        record = entry.records[0]
        lane = record.lane_fields
        is_special = (lane.concurrency > 1, bool(lane.prompt_tokens), lane.depth > 0)
        kind = (lane.prompts == "llama-bench", list(_BEST_AT).index(lane.metric), is_special)
        return record.device, record.model or "", kind, len(entry.traits)

    return sorted(entries(records), key=place)


def purpose(record: RecordReport) -> str:
    lane = record.lane_fields
    at_once = f", with {lane.concurrency} requests at once" * (lane.concurrency > 1)
    return _BEST_AT[lane.metric] + at_once


def facets(shown: RecordReport | VacantLane) -> dict[str, object]:
    return {"names": shown.names, "at": shown.set_at.timestamp()}


def choices(records: Sequence[RecordReport]) -> dict[str, list[str]]:
    fields = {name: name for name in (*LISTS, "metric")} | {"workload": "workload_name"}
    return {
        name: sorted({value for record in records if (value := getattr(record, field))})
        for name, field in fields.items()
    }


def warnings(records: Sequence[RecordReport]) -> list[str]:
    """Of one record, or of a stretch of a curve, for which each is said once."""
    depths: dict[str, list[str]] = {}
    for record in records:
        since = record.since_in_words and f"Since it was set: {record.since_in_words}."
        for said in filter(None, [*record.caveats, since]):
            depths.setdefault(said, []).append(str(record.depth))
    return [
        said if len(own) == len(records) else f"At depth {', '.join(own)}: {said}"
        for said, own in depths.items()
    ]


@dataclass(frozen=True)
class ShownCommand:
    line: str
    notes: tuple[str, ...]
    serves: bool


def shown_commands(commands: Mapping[str, RecordCommand]) -> dict[str, ShownCommand]:
    return {record_id: _shown(command) for record_id, command in commands.items()}


def _shown(command: RecordCommand) -> ShownCommand:
    line = Serving(command.words[0], command.words[1:], command.env).line
    notes = [f"The paths are those of {command.host}, where it was measured.", *command.notes]
    if SECRET in line:
        notes.insert(0, f"Its secrets read {SECRET}. Put your own in before you run it.")
    return ShownCommand(line, tuple(notes), command.serves)
