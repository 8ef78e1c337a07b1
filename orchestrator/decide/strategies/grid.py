"""Every config that the spec spells out, all from the first round."""

from orchestrator.decide.evidence import Situation
from orchestrator.model.proposals import ConfigOrigin, Proposal


def propose(situation: Situation) -> list[Proposal]:
    if situation.configs:
        return []
    plan, device = situation.plan, situation.device
    return [
        Proposal(
            name=planned.name,
            config=plan.resolve(planned, device),
            baseline=planned.baseline,
            points=planned.points,
            origin=ConfigOrigin(
                family=planned.family,
                swept=planned.swept,
                matrix=planned.matrix,
                side=planned.side,
                record=planned.settle(device).record,
            ),
        )
        for planned in plan.configs_on(device)
    ]
