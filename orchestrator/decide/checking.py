"""When output is checked: only where a record or a claim is at stake, or a price is asked."""

import re
from collections.abc import Iterable, Iterator, Sequence

from orchestrator.decide import standings
from orchestrator.decide.checks.replies import Replies
from orchestrator.decide.evidence import Duel, Evidence, Task
from orchestrator.decide.lane_state import LaneState
from orchestrator.decide.steps import Output, Retire, RunRound, Withdraw
from orchestrator.decide.verdicts import verdict_of
from orchestrator.model.lanes import LaneFields

_KV_TYPES = ("cache-type-k", "cache-type-v")
_CHANGE_THE_MODEL = (
    *("cache-type-", "control-vector", "lora", "override-kv", "rope-", "yarn-"),
    *("smart-expert-reduction", "dsa-top-k", "graph-reduce-type", "indexer-cache-", "grp-attn-"),
)


def withdrawal(states: Sequence[LaneState]) -> Withdraw | Retire | None:
    """A record goes once its output is shown to be wrong. One that had been right is stale."""
    for state in _defended_records(states):
        checks, lane = state.checks, state.lane
        holder = checks and checks.replies.holders[lane.id]
        if checks and holder and (holder.output is None or holder.is_rechecked):
            found = checks.output.finding("check", lane.incumbent, lane.id)
            if found and found.quality and found.alarm:
                reason = f"It failed the output check: it {found.alarm}."
                if holder.output:
                    return Retire(lane.id, reason)
                return Withdraw(lane.id, reason, Output("failed", found.quality, None))
    return None


def of_holders(evidence: Evidence, states: Sequence[LaneState]) -> RunRound | None:
    """Before the race, or a broken holder would put sound challengers out of it."""
    return round_of(evidence, map(_of_incumbent, _defended_records(states)))


def of_challengers(
    evidence: Evidence, states: Sequence[LaneState], duels: Sequence[Duel]
) -> RunRound | None:
    challengers = {duel.lane: duel.challenger for duel in duels}
    contested = (state for state in states if state.lane.id in challengers)
    return round_of(evidence, (of_challenger(c, challengers[c.lane.id]) for c in contested))


def before_concluding(evidence: Evidence, states: Sequence[LaneState]) -> RunRound | None:
    """These go past the budget, which must not be a way around the check."""
    if evidence.checks is None or evidence.commits:
        return None
    if evidence.checks.replies.holds_heads_to_bases:
        return round_of(evidence, (task for state in states for task in _of_heads(state)))
    claims = (task for state in states for task in _of_claims(state))
    return round_of(evidence, [*claims, *_of_prices(evidence, states)])


def _defended_records(states: Sequence[LaneState]) -> Iterator[LaneState]:
    return (c for c in states if c.record_is_at_stake)


def _of_incumbent(state: LaneState) -> Task | None:
    checks = state.checks
    return checks.output.owed_by_holder(state.lane.id, state.incumbent) if checks else None


def of_challenger(state: LaneState, config: str) -> Task | None:
    if state.checks is None:
        return None
    output, lane, incumbent = state.checks.output, state.lane.id, state.incumbent
    usual = output.owed("check", config, lane, lane, incumbent)
    return usual or output.owed_for_a_loop(config, lane, incumbent)


def _of_claims(state: LaneState) -> Iterator[Task | None]:
    """Against the lane's reference: is this output fit to be recommended?"""
    if state.policy.check_all and state.defended:
        ran = (c for c in state.challengers if state.raced[c] and not state.is_twin(c))
        yield from (of_challenger(state, config) for config in ran)
    if state.winner:
        yield of_challenger(state, state.winner)
    elif standings.claims_empty_lane(state) and standings.has_interval(state):
        yield _of_incumbent(state)
    elif not state.policy.promote and state.defended:
        # With no record at stake, "faster" is the answer that people act on.
        for config in state.challengers:
            is_faster = verdict_of(state, state.compare(config, state.incumbent)) == "faster"
            if is_faster and not state.is_twin(config):
                yield of_challenger(state, config)


def _of_heads(state: LaneState) -> Iterator[Task]:
    """Against each one's own base: did the new build change this output?"""
    assert state.checks
    for config in state.running:
        base = state.checks.replies.entrants[config].baseline
        if base and base != config and base in state.running:
            owed = state.checks.output.held_against(config, state.lane.id, base)
            if isinstance(owed, Task):
                yield owed


def _of_prices(evidence: Evidence, states: Sequence[LaneState]) -> Iterator[Task | None]:
    if not (checks := evidence.checks):
        return
    measured = {c.lane.id: c for c in states if c.defended and c.raced[c.incumbent]}
    for lane, exact in priced_lanes(checks.replies, set(measured)):
        by = measured[exact].incumbent
        yield checks.output.owed("price", by, exact, exact, by)
        own = measured[lane]
        for config in [own.incumbent] if evidence.out_of_budget else own.running:
            yield checks.output.owed("price", config, lane, exact, by)


def round_of(evidence: Evidence, wanted: Iterable[Task | None]) -> RunRound | None:
    tasks = list(dict.fromkeys(filter(None, wanted)))
    # A reference runs without its speculation, so it can't share a trial with its own check.
    tasks = [task for task in tasks if task.kind == "reference"] or tasks
    configs = tuple(dict.fromkeys(task.config for task in tasks))
    return RunRound(len(evidence.rounds), "check", configs, (), (), (*tasks,)) if tasks else None


def priced_lanes(replies: Replies, measured: set[str]) -> Iterator[tuple[str, str]]:
    """Each of the measured lanes that has a more exact one at its point, with that one."""
    # In a comparison of builds, models are cases to test the builds on, and no rivals.
    if replies.compares_builds or len(measured) < 2:
        return
    groups: dict[tuple[str, str], dict[str, int]] = {}
    for entrant in replies.entrants.values():
        for point, lane in entrant.lanes.items():
            if (model := entrant.model) and lane in measured:
                groups.setdefault((point, model.shape or model.sha256), {})[lane] = model.size_bytes
    fields = replies.lane_fields
    for sizes in groups.values():
        ranks = {lane: (size, *_exactness(fields[lane])) for lane, size in sizes.items()}
        exact = max(ranks, key=ranks.__getitem__)
        yield from ((x, exact) for x in sizes if _model_of(fields[x]) != _model_of(fields[exact]))


def _model_of(lane: LaneFields) -> dict[str, object]:
    changes = {name: v for name, v in lane.settings.items() if name.startswith(_CHANGE_THE_MODEL)}
    return {"weights": lane.weights_sha256, **changes}


def _exactness(lane: LaneFields) -> tuple[int, int]:
    """The bits of its KV cache, as in the 4 of q4_0; then the fewer changes, the better."""
    types = " ".join(str(lane.settings.get(name, "f16")) for name in _KV_TYPES)
    return sum(map(int, re.findall(r"[fq](\d+)", types))), -len(_model_of(lane))
