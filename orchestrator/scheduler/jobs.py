"""The next job of a contest, worked out from the store alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

from agents.protocol.orders import PrepareJob, RoundJob
from orchestrator.decide import cards
from orchestrator.decide.evidence import Evidence
from orchestrator.decide.ladder import advance, round_ahead
from orchestrator.decide.steps import Rerun, RunRound
from orchestrator.decide.strategies import new_proposals
from orchestrator.evidence.contest import evidence_of, situation_of
from orchestrator.model.proposals import Proposal
from orchestrator.scheduler import relocation
from orchestrator.scheduler.contest_cache import ContestCache
from orchestrator.scheduler.fleet import Fleet
from orchestrator.scheduler.holders import bring_in_holders
from orchestrator.scheduler.leadership import Leadership
from orchestrator.scheduler.poll_backoff import Occupied, Offer
from orchestrator.scheduler.recorder import settle_config
from orchestrator.scheduler.steps import carry_out
from orchestrator.scheduler.trials import trials_of, with_values
from orchestrator.store import devices, jobs, rounds
from orchestrator.store.cluster_tables import PreparationRow
from orchestrator.store.database import Transaction
from orchestrator.store.history import History
from orchestrator.store.runs import Run, pending_of
from orchestrator.store.tables import RoundRow
from orchestrator.store.troubles import Conflict

# Each conflict is another experiment taking a lane at the same moment; a run of them is a fault.
_MOST_CONFLICTS = 5

Preparations = Mapping[int, Mapping[str, PreparationRow]]


@dataclass(frozen=True)
class Work:
    id: str
    sent_at: datetime
    job: PrepareJob | RoundJob
    history: History


class _Again(Enum):
    """The contest has moved on, and is to be asked again."""

    FROM_THE_STORE = auto()
    WITH_NEW_RUNS = auto()
    """Attempts have been asked for and nothing else has changed, so the transaction goes on."""


def next_work(
    leadership: Leadership, cache: ContestCache, contest_id: int, offer: Offer | None, fleet: Fleet
) -> Work | Occupied | None:
    """Advance the contest until it needs a card, and lease one if the offer suits it."""
    conflicts = 0
    while True:
        try:
            with leadership.write() as tx:
                past = cache.load(tx, contest_id)
                known = jobs.preparations(tx, contest_id, offer.host if offer else None)
                answer = first = _advance(tx, past, known, offer, fleet)
                while answer is _Again.WITH_NEW_RUNS:
                    past = cache.with_rounds_as_now(tx, past)
                    answer = _advance(tx, past, known, offer, fleet)
                if isinstance(first, _Again | Work):
                    cache.touch(tx, contest_id)
        except BaseException as error:
            cache.forget(contest_id)
            if not isinstance(error, Conflict) or (conflicts := conflicts + 1) == _MOST_CONFLICTS:
                raise
        else:
            if not isinstance(answer, _Again):
                return answer


def _advance(
    tx: Transaction, past: History, known: Preparations, offer: Offer | None, fleet: Fleet
) -> Work | Occupied | _Again | None:
    if past.contest.concluded_at or past.experiment.state != "running":
        return None
    if _refuse_what_no_host_can_run(tx, past, known, fleet):
        return _Again.FROM_THE_STORE
    if offer and (work := _preparation(tx, past, known, offer, fleet)):
        return work
    if any(config.prepared is None and config.refusal is None for config in past.configs):
        return None
    if not past.pending:
        return _decide(tx, past, fleet)
    return _round(tx, past, known, offer, fleet) if offer else None


def _decide(tx: Transaction, past: History, fleet: Fleet) -> _Again:
    # A job's last result comes before its end, and a host that is away may never say more.
    for job in jobs.live_in(tx, past.contest.id):
        if job.round_id is not None:
            jobs.end(tx, job, "done")
    if bring_in_holders(tx, past) or relocation.seek_second_opinion(tx, past, fleet):
        return _Again.FROM_THE_STORE
    evidence = evidence_of(past)
    step = advance(evidence, past.experiment.plan.policy, lambda: _proposals(past, evidence))
    carry_out(tx, past, step, past.contest.device_ids)
    return _Again.WITH_NEW_RUNS if isinstance(step, RunRound | Rerun) else _Again.FROM_THE_STORE


def _proposals(past: History, evidence: Evidence) -> tuple[Proposal, ...]:
    # A rerun by hand reopens a contest that had ended, and must not start its search again.
    if any(run.assignment.by_hand for run in past.runs):
        return ()
    brought_in = {row.name for row in past.configs if row.is_brought_in}
    return tuple(p for p in new_proposals(situation_of(past, evidence)) if p.name not in brought_in)


def _refuse_what_no_host_can_run(
    tx: Transaction, past: History, known: Preparations, fleet: Fleet
) -> bool:
    # One that is away is waited for: it may be the only one with the model.
    owners = {fleet.cards[i].host for i in past.contest.device_ids if i in fleet.cards}
    hosts = sorted(owners - set(fleet.drained))
    refused = [
        known[config.id][hosts[0]]
        for config in past.configs
        if config.prepared is None and config.refusal is None and hosts
        if all(host in known.get(config.id, ()) for host in hosts)
    ]
    for row in refused:
        is_gone = all(known[row.config_id][host].answer.is_gone for host in hosts)
        settle_config(tx, row.answer.model_copy(update={"is_gone": is_gone}))
    return bool(refused)


def _preparation(
    tx: Transaction, past: History, known: Preparations, offer: Offer, fleet: Fleet
) -> Work | None:
    new = [c for c in past.configs if c.refusal is None and offer.host not in known.get(c.id, ())]
    if not new:
        return None
    own = [i for i in fleet.hosts[offer.host].device_ids if i in past.contest.device_ids]
    own.sort(key=lambda card_id: card_id not in offer.free_ids)
    job = PrepareJob(
        device_ids=tuple(own),
        configs={config.id: with_values(config.config) for config in new},
        points={
            config.id: tuple(
                map(past.experiment.plan.point, config.points or past.entries[config.id])
            )
            for config in new
        },
        unsettled=frozenset(c.id for c in new if c.prepared is None and not c.is_brought_in),
        described=frozenset(c.id for c in past.configs[:1] if c.role == "probe"),
    )
    row = jobs.add(tx, past.contest.id, None, offer.host, own)
    return Work(row.id, row.started_at, job, past)


def _round(
    tx: Transaction, past: History, known: Preparations, offer: Offer, fleet: Fleet
) -> Work | Occupied | _Again | None:
    live = {job.round_id: job for job in jobs.live_in(tx, past.contest.id)}
    by_round = {own.round.id: own.runs for own in past.by_round if own.pending}
    for runs in by_round.values():
        round_, job = runs[0].round, live.get(runs[0].round.id)
        chosen = _choose_cards(round_, offer)
        if (job and job.host not in fleet.away) or _refusal_on(offer.host, runs, known):
            continue
        if not job and not any(run.attempt or run.rulings for run in runs):
            if chosen:
                rounds.place(tx, round_, chosen)
                return _lease(tx, past, runs, offer.host)
        elif not job and set(round_.device_ids) <= set(offer.free_ids):
            return _lease(tx, past, runs, offer.host)
        elif chosen and (why := _why_it_must_move(round_, runs, known, fleet)):
            if not relocation.may_leave(tx, job, runs, fleet):
                continue
            if job:
                relocation.expire(tx, job, runs)
            relocation.move(tx, round_, runs, chosen, "moved", why, fleet)
            return _Again.FROM_THE_STORE
    is_able = not any(_refusal_on(offer.host, runs, known) for runs in by_round.values())
    if not is_able or not by_round.keys() <= live.keys():
        return None
    # Until a config has run once it may take its host down, so only one host gets it.
    tried = {r.config.name for r in past.runs if r.attempt and r.attempt.cause != "agent_died"}
    if tried and bring_in_holders(tx, past):
        return _Again.FROM_THE_STORE
    step = round_ahead(evidence_of(past), past.experiment.plan.policy) if tried else None
    if step is None or not (step.phase == "screen" or tried >= set(step.configs)):
        return Occupied(
            hosts=frozenset(live[round_id].host for round_id in by_round),
            ready_hosts=jobs.hosts_ready_for(tx, [c.id for c in past.configs if not c.refusal]),
            awaits_first_attempts=any(c.name not in tried and not c.refusal for c in past.configs),
        )
    if max(past.config(name).config.cards for name in step.configs) > len(offer.free_ids):
        return None
    carry_out(tx, past, step, offer.free_ids)
    return _Again.WITH_NEW_RUNS


def _choose_cards(round_: RoundRow, offer: Offer) -> tuple[str, ...]:
    """Cards take turns, two rounds each, so that each sees a pair of configs in both orders."""
    count, free = len(round_.device_ids), offer.free_ids
    if count > len(free):
        return ()
    first = round_.number // 2 % len(free) if count == 1 else 0
    return free[first : first + count]


def _refusal_on(host: str, runs: Sequence[Run], known: Preparations) -> str | None:
    for run in runs:
        row = known.get(run.config.id, {}).get(host)
        if row and row.refusal:
            return f"{host} can't run {run.config.name}"
    return None


def _why_it_must_move(
    round_: RoundRow, runs: Sequence[Run], known: Preparations, fleet: Fleet
) -> str | None:
    for card_id in round_.device_ids:
        if obstacle := fleet.obstacle(card_id, round_.contest_id):
            return obstacle.cause.rstrip(".")
    return _refusal_on(fleet.cards[round_.device_ids[0]].host, runs, known)


def _lease(tx: Transaction, past: History, runs: Sequence[Run], host: str) -> Work:
    round_ = runs[0].round
    pending = pending_of(runs)
    disturbed = devices.recently_disturbed(tx, round_.device_ids[0], cards.WINDOW)
    rests = past.contest.heat == "cooled" and not round_.tasks
    job = RoundJob(
        device_ids=round_.device_ids,
        trials=trials_of(tx, past, pending),
        is_rerun=pending[0].assignment.rerun_of is not None,
        rest_s=cards.rest_s(disturbed) if rests else 0.0,
    )
    row = jobs.add(tx, past.contest.id, round_.id, host, round_.device_ids)
    return Work(row.id, row.started_at, job, past)
