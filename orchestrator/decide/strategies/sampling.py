"""Which config a search screens next, and which it hands to the race.

Pure and seeded: all is worked out again from the probes, so a search resumes from its evidence.
The models are imported late, since they need numpy, which is slow to import.
"""

from collections.abc import Sequence

from orchestrator.decide.strategies.space import Axis, Choice, Probe, Space

__all__ = ["Axis", "Choice", "Probe", "Space", "effects", "next_choices", "short_list"]


def next_choices(
    space: Space, probes: Sequence[Probe], count: int, trials_left: int, seed: int | str
) -> list[Choice]:
    """Up to `count` choices to screen, perhaps again; none when more trials can't matter."""
    from orchestrator.decide.strategies import screening

    if (count := min(count, trials_left)) <= 0:
        return []
    if not probes:
        return [space.start]
    rng = screening.generator(f"{seed}/{len(probes)}")
    if all(probe.score is None for probe in probes):
        return screening.likeliest_to_run(space, probes, count, rng)
    return screening.most_telling(space, probes, count, trials_left, rng)


def short_list(space: Space, probes: Sequence[Probe], most: int) -> list[Choice]:
    """The choices worth racing against the start, best first. Each has run."""
    from orchestrator.decide.strategies.belief import Belief

    if all(probe.score is None for probe in probes):
        return []
    belief = Belief(space, probes)
    # A choice whose only trials look like dips may simply be slow.
    return belief.ahead_of_the_start(dict.fromkeys(belief.model.steady), most)


def effects(
    space: Space, probes: Sequence[Probe], choice: Choice
) -> dict[str, tuple[float, float]]:
    """For each axis, the log gain of `choice`'s value over the start's, and its 95% margin.

    For an axis that `choice` leaves alone, those of its best other value. Where nothing can be
    compared, the gain is 0 and the margin has no end.
    """
    from orchestrator.decide.strategies.belief import UNKNOWN, Belief

    if all(probe.score is None for probe in probes):
        return {axis.name: UNKNOWN for axis in space.axes}
    belief = Belief(space, probes)
    return {axis.name: belief.effect(choice, number) for number, axis in enumerate(space.axes)}
