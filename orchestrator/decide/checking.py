"""When output is checked: only where a record or a claim is at stake, or a price is asked."""

from collections.abc import Iterable, Iterator, Sequence

from orchestrator.decide import standings
from orchestrator.decide.checks.pricing import priced_lanes
from orchestrator.decide.evidence import Duel, Evidence, Task
from orchestrator.decide.lane_state import LaneState
from orchestrator.decide.steps import Output, Retire, RunRound, Withdraw
from orchestrator.decide.verdicts import verdict_of


def withdrawal(contests: Sequence[LaneState]) -> Withdraw | Retire | None:
    """A record goes once its output is shown to be wrong. One that had been right is stale."""
    for contest in _defended_records(contests):
        checks, lane = contest.checks, contest.lane
        holder = checks and checks.replies.holders[lane.id]
        if checks and holder and (holder.output is None or holder.is_rechecked):
            found = checks.output.finding("check", lane.incumbent, lane.id)
            if found and found.quality and found.alarm:
                reason = f"It failed the output check: it {found.alarm}."
                if holder.output:
                    return Retire(lane.id, reason)
                return Withdraw(lane.id, reason, Output("failed", found.quality, None))
    return None


def of_holders(evidence: Evidence, contests: Sequence[LaneState]) -> RunRound | None:
    """Before the race, or a broken holder would put sound challengers out of it."""
    return round_of(evidence, map(_of_incumbent, _defended_records(contests)))


def of_challengers(
    evidence: Evidence, contests: Sequence[LaneState], duels: Sequence[Duel]
) -> RunRound | None:
    challengers = {duel.lane: duel.challenger for duel in duels}
    contested = (contest for contest in contests if contest.lane.id in challengers)
    return round_of(evidence, (_of_challenger(c, challengers[c.lane.id]) for c in contested))


def before_concluding(evidence: Evidence, contests: Sequence[LaneState]) -> RunRound | None:
    """These go past the budget, which must not be a way around the check."""
    if evidence.checks is None:
        return None
    claims = (task for contest in contests for task in _of_claims(contest))
    return round_of(evidence, [*claims, *_of_prices(evidence, contests)])


def _defended_records(contests: Sequence[LaneState]) -> Iterator[LaneState]:
    return (c for c in contests if c.policy.promote and c.lane.held and c.defended and not c.taken)


def _of_incumbent(contest: LaneState) -> Task | None:
    checks = contest.checks
    return checks.output.owed_by_holder(contest.lane.id, contest.incumbent) if checks else None


def _of_challenger(contest: LaneState, config: str) -> Task | None:
    if contest.checks is None:
        return None
    output, lane, incumbent = contest.checks.output, contest.lane.id, contest.incumbent
    usual = output.owed("check", config, lane, lane, incumbent)
    return usual or output.owed_for_a_loop(config, lane, incumbent)


def _of_claims(contest: LaneState) -> Iterator[Task | None]:
    if contest.duel and contest.result(contest.duel) == "won":
        yield _of_challenger(contest, contest.duel.challenger)
    elif standings.claims_empty_lane(contest) and standings.has_interval(contest):
        yield _of_incumbent(contest)
    elif not contest.policy.promote and contest.defended:
        # With no record at stake, "faster" is the answer that people act on.
        for config in contest.challengers:
            is_faster = verdict_of(contest, contest.compare(config, contest.incumbent)) == "faster"
            if is_faster and not contest.is_twin(config):
                yield _of_challenger(contest, config)


def _of_prices(evidence: Evidence, contests: Sequence[LaneState]) -> Iterator[Task | None]:
    if not (checks := evidence.checks):
        return
    measured = {c.lane.id: c for c in contests if c.defended and c.raced[c.incumbent]}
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
