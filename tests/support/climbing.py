"""A strategy for tests: it tries ever higher synthetic speeds, for as long as each is a gain.

Run as a module, it is `paddock` with this strategy added. With KILLED_AT set to a speed, it is
killed as soon as a timed attempt at that speed is stored.
"""

import os
import signal

from orchestrator.cli.main import main
from orchestrator.decide.standings import standings
from orchestrator.decide.strategies import STRATEGIES, grid
from orchestrator.render.terminal.live import LiveProgress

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


def die_at_that_speed(_, attempt):
    if attempt.measurements and attempt.setting.env.get("STAND_IN_TPS") == os.environ["KILLED_AT"]:
        os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    if "KILLED_AT" in os.environ:
        LiveProgress.attempted = die_at_that_speed
    STRATEGIES["climbing"] = propose
    main()
