"""Screens configs one short trial at a time, then hands a few to the race.

A probe enters no lane. So however long this looks, and whatever luck it meets, it proves nothing.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, product

from agents.protocol.config import Config
from orchestrator.decide.evidence import Situation
from orchestrator.decide.strategies import grid
from orchestrator.decide.strategies.sampling import next_choices, short_list
from orchestrator.decide.strategies.search_space import SearchSpace
from orchestrator.decide.strategies.space import Probe
from orchestrator.model.metrics import METRICS
from orchestrator.model.plan import suffix_of
from orchestrator.model.proposals import ConfigOrigin, Proposal

FAMILY = "tuned"
# The race, the check, the confirmation and the filling of the context need the rest.
SHARE_OF_BUDGET = 0.4
# Each costs two trials at the least, and the race tells them apart better than screening does.
SHORT_LIST = 3
# In screening trials: what a race and its confirmation take for each config on the list.
_COST_OF_A_PLACE = 20
MOST_LOSSY = 8


def propose(situation: Situation) -> list[Proposal]:
    plan, search = situation.plan, situation.plan.search
    assert search
    if not all(config.origin.is_probe for config in situation.configs):
        return []
    if search.start not in {config.name for config in plan.configs_on(situation.device)}:
        return grid.propose(situation)
    space = SearchSpace(plan, situation.device, situation.facts)
    if not situation.configs:
        return [_probe(situation, space, 1, {})]
    probes, tried = probes_of(situation, space), len(situation.configs)
    # A guard's rejection costs no trial, unless nearly all are rejected.
    left = min(search.trials - len(probes), 2 * search.trials - tried)
    is_broken = bool(probes) and probes[0].score is None and not probes[0].out_of_memory
    if left > 0 and space.dials and not is_broken and has_time(situation):
        count = min(situation.cards, left)
        if choices := next_choices(space.space, probes, count, left, seed=0):
            return [
                _probe(situation, space, number, space.labels_of(choice))
                for number, choice in enumerate(choices, start=tried + 1)
            ]
    return _for_the_race(situation, space, probes)


def probes_of(situation: Situation, space: SearchSpace) -> list[Probe]:
    """Those that have ended, and that no guard rejected."""
    assert situation.plan.search
    evidence, metric = situation.evidence, METRICS[situation.plan.search.screen.metric]
    rounds = (round_ for round_ in evidence.rounds if round_.phase == "screen")
    attempts = {attempt.config: attempt for round_ in rounds for attempt in round_.attempts}
    probes = []
    for config in (config for config in situation.configs if config.origin.is_probe):
        choice, attempt = space.choice_of(config.origin.swept), attempts.get(config.name)
        if choice is None:
            continue
        if attempt and attempt.outcome != "rejected":
            values = [m.value for m in attempt.measurements if m.invalid is None and m.value > 0]
            score = metric.score(values[0]) if values else None
            probes.append(Probe(choice, score, attempt.out_of_memory, attempt.card))
        elif config.name in situation.refused:
            probes.append(Probe(choice, None))
    return probes


def best_so_far(situation: Situation) -> str | None:
    """What it would change if screening ended now, in words."""
    space = SearchSpace(situation.plan, situation.device, situation.facts)
    best = _short_list(space, probes_of(situation, space), 1)
    return ", ".join(f"{key} {label}" for key, label in best[0].items()) if best else None


def _short_list(space: SearchSpace, probes: Sequence[Probe], most: int) -> list[dict[str, str]]:
    if not space.dials or all(probe.score is None for probe in probes):
        return []
    return [space.labels_of(choice) for choice in short_list(space.space, probes, most)]


def has_time(situation: Situation) -> bool:
    """Its share is of what it has had and could still have: other cards may have begun first."""
    if situation.budget_left_s is None:
        return True
    budget_s = situation.own_s + situation.budget_left_s
    return situation.own_s + situation.trial_s <= SHARE_OF_BUDGET * budget_s


def _probe(
    situation: Situation, space: SearchSpace, number: int, labels: dict[str, str]
) -> Proposal:
    assert situation.plan.search
    return Proposal(
        name=f"probe-{number}{suffix_of(labels)}",
        config=space.config_of(labels),
        baseline=space.start.name,
        points=(situation.plan.search.screen.name,),
        origin=ConfigOrigin(swept=labels, is_probe=True),
    )


def _for_the_race(
    situation: Situation, space: SearchSpace, probes: Sequence[Probe]
) -> list[Proposal]:
    most, left_s = SHORT_LIST, situation.budget_left_s
    if left_s is not None and situation.trial_s:
        most = max(1, min(most, int(left_s / situation.trial_s / _COST_OF_A_PLACE)))
    has_run = any(probe.score is not None for probe in probes)
    best = _short_list(space, probes, most)
    # With the placement that it was screened with.
    screened = {suffix_of(probe.origin.swept): probe.config for probe in situation.configs}
    configs: list[tuple[dict[str, str], Config]] = [
        (x, screened.get(suffix_of(x)) or space.config_of(x)) for x in best
    ]
    for lossy in islice(_lossy_labels(space), MOST_LOSSY if has_run else 0):
        labels = {**(best[0] if best else {}), **lossy}
        configs.append((labels, space.config_of(labels)))
    own = grid.propose(replace(situation, configs=()))
    start = next(proposal for proposal in own if proposal.name == space.start.name)
    return [
        *own,
        *(
            start.model_copy(
                update={
                    "name": FAMILY + suffix_of(labels),
                    "config": config,
                    "origin": ConfigOrigin(family=FAMILY, swept=labels),
                }
            )
            for labels, config in configs
        ),
    ]


def _lossy_labels(space: SearchSpace) -> Iterator[Mapping[str, str]]:
    """One change before two, so that a limit cuts the least telling."""
    ways = [
        {
            dial.row.key: dial.labels[at]
            for dial, at in zip(space.lossy, choice, strict=True)
            if at != dial.start
        }
        for choice in product(*(range(len(dial.labels)) for dial in space.lossy))
    ]
    return iter(sorted(filter(None, ways), key=len))
