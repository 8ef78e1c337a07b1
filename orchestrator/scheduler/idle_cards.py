"""Which cards a watch may use."""

from agents.protocol.selectors import select
from orchestrator.scheduler.fleet import Fleet, answers_lately, read_fleet
from orchestrator.store import contests, experiments
from orchestrator.store.database import Transaction


def working_cards(fleet: Fleet) -> set[str]:
    """Those that can take work."""
    known = (card for card in fleet.cards.values() if card.host not in fleet.drained)
    answering = {card.id for card in known if answers_lately(fleet.hosts[card.host])}
    return answering - fleet.quarantines.keys()


def idle_cards(tx: Transaction) -> set[str]:
    """Those that can take work, and that nobody's experiment has work for. Watches take turns."""
    fleet = read_fleet(tx, present=())
    known = [card for card in fleet.cards.values() if card.host not in fleet.drained]
    idle = working_cards(fleet)
    for experiment_id, state in experiments.unfinished_states(tx, None).items():
        if (plan := experiments.get(tx, experiment_id).plan).watch:
            continue
        if state == "queued":
            idle -= {card.id for card in select(plan.devices, known)}
        for contest in contests.of_experiment(tx, experiment_id):
            idle -= set(() if contest.concluded_at else contest.device_ids)
    return idle
