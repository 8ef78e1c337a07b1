"""What chooses an experiment's configs. Each strategy is one file, and one line here.

A strategy is a pure function. It is asked when a contest is placed, and again whenever the race is
over, until it proposes nothing new. Only then does a confirmation begin, so a strategy may look at
the evidence as often as it likes without making a false record any likelier.
"""

from collections.abc import Callable, Iterable

from agents.system.errors import InputError
from orchestrator.decide.evidence import Situation
from orchestrator.decide.strategies import grid
from orchestrator.model.plan import Proposal

STRATEGIES: dict[str, Callable[[Situation], Iterable[Proposal]]] = {"grid": grid.propose}


def new_proposals(situation: Situation) -> tuple[Proposal, ...]:
    """Without those whose names the contest already has."""
    plan = situation.plan
    if plan.strategy not in STRATEGIES:
        raise InputError(
            f'This Paddock has no strategy "{plan.strategy}". It has: {", ".join(STRATEGIES)}.'
        )
    known = {config.name for config in situation.configs}
    new = {p.name: p for p in STRATEGIES[plan.strategy](situation) if p.name not in known}
    points = {point.name for point in plan.points}
    for name, proposal in new.items():
        if not proposal.points or not points.issuperset(proposal.points):
            raise InputError(f"{name} must run at some of these points: {', '.join(points)}.")
    return tuple(new.values())
