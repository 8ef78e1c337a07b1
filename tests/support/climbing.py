"""A strategy for tests: it tries ever higher synthetic speeds, for as long as each is a gain.

Run as a module, it is `paddock` with this strategy added.
"""

from orchestrator.cli.main import main
from orchestrator.decide.standings import standings
from orchestrator.decide.strategies import STRATEGIES, grid

SPEEDS = (1300, 1700, 2200, 1500, 9000)


def propose(situation):
    first, *tried = situation.configs or grid.propose(situation)
    if len(tried) > 1:
        [lane] = standings(situation.evidence, situation.plan.policy)
        gains = {row.config: row.gain and row.gain.value for row in lane.standings}
        if gains[tried[-1].name] < gains[tried[-2].name]:
            return []
    speed = str(SPEEDS[len(tried)])
    config = first.config.model_copy(update={"env": {"STAND_IN_TPS": speed}})
    return [first, first.model_copy(update={"name": f"at-{speed}", "config": config})]


if __name__ == "__main__":
    STRATEGIES["climbing"] = propose
    main()
