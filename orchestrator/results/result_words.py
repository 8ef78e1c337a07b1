"""What both an experiment's answer and its details say of a result."""

from collections.abc import Sequence

from orchestrator.model.refusals import could_not_run
from orchestrator.results.result import Result
from orchestrator.store.tables import ExperimentState

_UNFINISHED: dict[ExperimentState, str] = {
    "done": "",
    "cancelled": "It was cancelled before its end. ",
    "failed": "It failed before its end. ",
}


def unfinished_notice(state: ExperimentState) -> str:
    """It goes before a conclusion."""
    return _UNFINISHED.get(state, "It is not finished yet. ")


def place_among(result: Result, results: Sequence[Result]) -> str:
    """As " at chat on gfx906", but only what tells it from the others."""
    at = f" at {result.workload}" * any(r.workload != result.workload for r in results)
    return at + f" on {result.device}" * any(r.device != result.device for r in results)


def alarm_sentences(results: Sequence[Result]) -> list[str]:
    return [f"{result.config} {result.alarm}." for result in results if result.alarm]


def refusal_sentences(results: Sequence[Result], *, name_card: bool) -> list[str]:
    refused = ((r.config + f" on {r.device}" * name_card, r.refusal) for r in results if r.refusal)
    return could_not_run(refused)
