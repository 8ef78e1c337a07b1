"""What chooses an experiment's configs. Each strategy is one file, and one line here.

A strategy is a pure function. It is asked when a contest is placed, and again whenever the race is
over, until it proposes nothing new. Only then does a confirmation begin, so a strategy may look at
the evidence as often as it likes without making a false record any likelier.
"""

from collections.abc import Callable, Iterable

from agents.system.errors import InputError
from orchestrator.decide.evidence import Situation
from orchestrator.decide.strategies import bisect, grid, search
from orchestrator.model.plan import MOST_CONFIGS, Plan
from orchestrator.model.proposals import Proposal

# Twelve pairs, which prove most gains that can be proved, and the output check before them.
TRIALS_FOR_THE_PROOF = 28
# Of the budget. The race of the last newcomers comes out of this too.
SHARE_FOR_THE_PROOF = 0.25


Strategy = Callable[[Situation], Iterable[Proposal]]

STRATEGIES: dict[str, Strategy] = {
    "grid": grid.propose,
    "search": search.propose,
    "bisect": bisect.propose,
}


def strategy_of(plan: Plan) -> Strategy:
    if plan.strategy not in STRATEGIES:
        raise InputError(
            f'This Paddock has no strategy "{plan.strategy}". It has: {", ".join(STRATEGIES)}.'
        )
    return STRATEGIES[plan.strategy]


def new_proposals(situation: Situation) -> tuple[Proposal, ...]:
    """Without those whose names the contest already has."""
    plan = situation.plan
    strategy = strategy_of(plan)
    # A search that is still screening has yet to hand over its short list.
    if situation.evidence.lanes and not _leaves_time_for_the_proof(situation):
        return ()
    known = {config.name for config in situation.configs}
    new = {p.name: p for p in strategy(situation) if p.name not in known}
    return tuple(new.values())[: MOST_CONFIGS - len(known)]


def _leaves_time_for_the_proof(situation: Situation) -> bool:
    """A search that spent the whole budget would leave its best config unconfirmed."""
    budget_s, left_s = situation.plan.budget_s, situation.budget_left_s
    if budget_s is None or left_s is None or not situation.plan.policy.promote:
        return True
    return left_s > max(SHARE_FOR_THE_PROOF * budget_s, TRIALS_FOR_THE_PROOF * situation.trial_s)
