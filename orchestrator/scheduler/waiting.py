"""Why an experiment, or a part of it, is not being measured."""

from collections.abc import Iterator, Sequence

from agents.protocol.selectors import matches, select
from orchestrator.model.device_groups import device_groups
from orchestrator.scheduler.fleet import Fleet
from orchestrator.scheduler.placement import awaited_selectors
from orchestrator.store import contests, jobs
from orchestrator.store.cluster_tables import JobRow
from orchestrator.store.database import Transaction
from orchestrator.store.tables import ContestRow, ExperimentRow


def why_waiting(
    tx: Transaction, experiment: ExperimentRow, fleet: Fleet, *, awaits_cards: bool = False
) -> str | None:
    """None if all that is left of it is running, or is about to."""
    live = jobs.live(tx)
    reasons = list(_missing_cards(tx, experiment, fleet)) if awaits_cards else []
    for contest in contests.of_experiment(tx, experiment.id):
        if not contest.concluded_at:
            reasons += _held_up(tx, contest, fleet, live)
    return "; ".join(dict.fromkeys(reason.rstrip(".") for reason in reasons)) or None


def why_absent(fleet: Fleet, selector: str) -> str:
    """Of one of a spec's `devices` that no card answers to."""
    owners = [card.id for card in fleet.cards.values() if matches(selector, card)]
    why = " and ".join(_obstacles(fleet, owners, 0))
    return f"it needs {selector}, and {why}" if why else f"no host has {selector}"


def _missing_cards(tx: Transaction, experiment: ExperimentRow, fleet: Fleet) -> Iterator[str]:
    known = [card for card in fleet.cards.values() if card.host not in fleet.drained]
    here = {card.id for card in known if card.host not in fleet.away}
    awaited = awaited_selectors(tx, experiment.id, experiment.plan, known, here)
    yield from (why_absent(fleet, selector) for selector in awaited)
    if experiment.state == "queued" and not awaited:
        selected = select(experiment.plan.devices, known)
        if not any(experiment.plan.configs_on(card) for card in selected):
            fit = device_groups(experiment.plan, list(fleet.cards.values()))
            lacking = "a card that it can run on" if fleet.cards else "joined"
            ids = [card.id for group in fit for card in group if card.host in fleet.drained]
            yield from _obstacles(fleet, ids, 0) or [f"no host has {lacking}"]
        elif not any(card.id in here for card in selected):
            yield from (f"{card.host} is away" for card in selected)


def _obstacles(fleet: Fleet, card_ids: Sequence[str], contest_id: int) -> list[str]:
    found = dict.fromkeys(fleet.obstacle(card_id, contest_id) for card_id in card_ids)
    return [str(obstacle) for obstacle in found if obstacle]


def _held_up(
    tx: Transaction, contest: ContestRow, fleet: Fleet, live: Sequence[JobRow]
) -> Iterator[str]:
    own = [job for job in live if job.contest_id == contest.id]
    if any(job.host not in fleet.away for job in own):
        return
    usable = fleet.usable(contest.device_ids, contest.id)
    obstacles = _obstacles(fleet, contest.device_ids, contest.id)
    if not usable:
        yield f"it needs {contest.device.model}, and {' and '.join(obstacles)}"
        return
    for job in own:
        yield (
            f"{job.host} has gone silent with a round of it (if it is gone for good, say so with "
            f"`paddock drain {job.host}`)"
        )
    # Its round may be bound to one of these, or need more cards than the others make up.
    yield from obstacles
    preparations = jobs.preparations(tx, contest.id)
    for host in dict.fromkeys(card.host for card in usable):
        if pause := fleet.pause(contest.id, host):
            yield pause
        for job in live:
            if job.host == host:
                yield f"{host} is busy with {contests.get(tx, job.contest_id).experiment_id}"
        for config_id, by_host in preparations.items():
            config = contests.get_config(tx, config_id)
            if (row := by_host.get(host)) and row.refusal and not config.refusal:
                yield (
                    f"{host} can't run {config.name}: {row.refusal} (`paddock resume "
                    f"{contest.experiment_id}` tries it there again)"
                )
