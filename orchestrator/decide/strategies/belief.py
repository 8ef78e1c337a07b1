"""Which choices look best, given their speed, their chance to run and how much they change."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from orchestrator.decide.intervals import TAIL, t_quantile
from orchestrator.decide.strategies.failure_model import chance_to_run
from orchestrator.decide.strategies.space import Choice, Probe, Space
from orchestrator.decide.strategies.speed_model import Floats, SpeedModel

# Users read the command, so a change must gain this much. On a knob that seems to do little it
# must gain this share of the noise too, since the best of several idle values is ahead by luck.
LEAST_GAIN, LUCK_IN_NOISES = 0.005, 0.5
# A knob does little if its values lie this close together.
LITTLE = 0.02
# A gain that a confirmation could prove is worth a race, however much it changes.
WORTH_A_RACE = 0.01
UNKNOWN = (0.0, math.inf)


class Belief:
    def __init__(self, space: Space, probes: Sequence[Probe]) -> None:
        """At least one of the probes must have a score."""
        self.space, self._probes = space, probes
        self.model = SpeedModel(space, probes)
        self._failed = {probe.choice for probe in probes if probe.score is None}
        self.ran = unique(probe.choice for probe in probes if probe.score is not None)
        self.slight = (self.model.spreads < LITTLE) | [not axis.major for axis in space.axes]
        """For each axis, whether it does little."""
        self._costs = LEAST_GAIN + self.slight * LUCK_IN_NOISES * self.model.noise

    def chance(self, choices: Sequence[Choice]) -> Floats:
        return chance_to_run(self.space, self._probes, choices)

    def likely_to_run(self, choices: Sequence[Choice]) -> list[Choice]:
        return [c for c, chance in zip(choices, self.chance(choices), strict=True) if chance > 0.5]

    def worth(self, choices: Sequence[Choice]) -> Floats:
        """Log speed, less a cost for each change."""
        changes = np.array(choices) != self.space.start
        worth: Floats = self.model.mean(choices) - changes @ self._costs
        return worth

    def favourite(self) -> tuple[Choice, list[Choice]]:
        """Climbs from the best that ran. Gives the top, and all that one knob leads to from it."""
        sound = [choice for choice in self.ran if choice not in self._failed] or self.ran
        best = sound[int(self.worth(sound).argmax())]
        while True:
            near = [other for axis in range(len(best)) for other in self.space.along(best, axis)]
            steps = [best, *self.likely_to_run(near)]
            worth = self.worth(steps)
            if worth.max() <= worth[0] + 1e-9:
                return best, near
            best = steps[int(worth.argmax())]

    def ahead_of_the_start(self, choices: Iterable[Choice], most: int) -> list[Choice]:
        """Best first, without those that only add idle changes to a better one."""
        start = self.space.start
        rivals = [start, *(c for c in choices if c != start and c not in self._failed)]
        worth, mean = self.worth(rivals), self.model.mean(rivals)
        is_ahead = (worth > worth[0]) | (mean > mean[0] + WORTH_A_RACE) | (start not in self.ran)
        listed: list[Choice] = []
        for number in np.argsort(-worth, kind="stable"):
            if len(listed) >= most:
                break
            if number and is_ahead[number] and not self._adds_nothing(rivals[number], listed):
                listed.append(rivals[number])
        return listed

    def effect(self, choice: Choice, axis: int) -> tuple[float, float]:
        # Until a trial is spare, the noise is only assumed, and all of it is put down to knobs.
        if (spare := int(self.model.spare)) < 1:
            return UNKNOWN
        given = self.space.start[axis]
        if choice[axis] != given:
            turned, back = choice, self.space.moved(choice, axis, given)
        elif others := self.likely_to_run(self.space.along(choice, axis)):
            turned, back = others[int(self.model.mean(others).argmax())], choice
        else:
            return UNKNOWN
        if back is None or (back not in self.ran and not self.likely_to_run([back])):
            return UNKNOWN
        mean, covariance = self.model.mean([turned, back]), self.model.covariance([turned, back])
        variance = covariance[0, 0] + covariance[1, 1] - 2 * covariance[0, 1]
        return float(mean[0] - mean[1]), t_quantile(spare, TAIL) * math.sqrt(max(variance, 0))

    def _adds_nothing(self, choice: Choice, listed: Sequence[Choice]) -> bool:
        if not listed:
            return False
        own, start = np.array(choice), self.space.start
        has_an_idle_change = (self.slight & (own != start) & (own != listed[0])).any()
        extends_another = ((own == listed) | np.equal(listed, start)).all(axis=1).any()
        return bool(has_an_idle_change or extends_another)


def unique(choices: Iterable[Choice | None]) -> list[Choice]:
    return [choice for choice in dict.fromkeys(choices) if choice is not None]
