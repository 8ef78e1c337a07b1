"""What the failures so far say about the chance that a choice runs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from orchestrator.decide.strategies.space import Choice, Probe, Space

Indices = NDArray[np.int_]
Flags = NDArray[np.bool_]

# Beside one value that never ran: how likely a cause is two values together, or nothing in common.
TOGETHER, FLUKE = 0.1, 0.05
# A cause weighs more by this power of the number of failures that it would explain.
RECURRING = 3


def chance_to_run(
    space: Space, probes: Sequence[Probe], choices: Sequence[Choice]
) -> NDArray[np.float64]:
    chance = np.ones(len(choices))
    failures = {(p.choice, p.out_of_memory) for p in probes if p.score is None}
    if not failures or not choices:
        return chance
    asked = np.array(choices)
    ran = np.array([p.choice for p in probes if p.score is not None], dtype=int)
    ran = ran.reshape(-1, len(space.axes))
    failed = np.array(sorted({choice for choice, _ in failures}))
    for choice, out_of_memory in sorted(failures):
        chance *= (asked != choice).any(axis=1)
        if out_of_memory and not _is_hungrier(space, choice, ran, ran).any():
            chance *= ~_is_hungrier(space, choice, ran, asked)
        chance *= 1 - _blame(space, choice, ran, failed, asked)
    return chance


def _is_hungrier(space: Space, failure: Choice, ran: Indices, asked: Indices) -> Flags:
    """No knob saves memory, and none differs that might: a build, or a value that never ran."""
    hungrier = np.array([axis.hungrier for axis in space.axes])
    suspect = np.array([axis.major and not axis.ordered for axis in space.axes])
    suspect |= ~(ran == failure).any(axis=0)
    same = (asked == failure) | ~suspect
    result: Flags = np.where(hungrier, (asked - failure) * hungrier >= 0, same).all(axis=1)
    return result


def _blame(
    space: Space, failure: Choice, ran: Indices, failed: Indices, asked: Indices
) -> NDArray[np.float64]:
    """The chance that each choice shares the failure's cause.

    A cause is one trait of the failure or two together, unless a choice that ran had it too.
    A trait is a value, or on an ordered axis a value and all beyond it, seen from the start.
    """
    away = np.sign(np.subtract(failure, space.start)) * [axis.ordered for axis in space.axes]

    def traits(choices: Indices) -> NDArray[np.float64]:
        beyond = ((choices - failure) * away >= 0)[:, away != 0]
        return np.hstack([choices == failure, beyond]).astype(float)

    fine, broken, own = traits(ran), traits(failed), traits(asked)
    cleared = fine.T @ fine > 0
    alone = ~cleared.diagonal()
    # A pair adds nothing to a trait that is suspect by itself.
    causes = np.diag(alone) + TOGETHER / 2 * (~cleared & ~alone & ~alone[:, None])
    explained = broken.T @ broken
    weights = causes * explained**RECURRING
    blame: NDArray[np.float64] = ((own @ weights) * own).sum(axis=1) / (weights.sum() + FLUKE)
    return blame
