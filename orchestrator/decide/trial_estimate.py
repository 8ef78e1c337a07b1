"""How many trials an experiment still needs."""

import math
from collections import Counter
from collections.abc import Sequence

from orchestrator.decide import confirm, extending, ladder, race
from orchestrator.decide.bisection.locating import MOST_ROUNDS_FOR_A_GAP
from orchestrator.decide.evidence import Evidence
from orchestrator.decide.lane_state import LaneState, lane_states
from orchestrator.decide.strategies.search import SHORT_LIST
from orchestrator.model.plan import Policy

# In simulation a clear gain takes 3 to 10 pairs to confirm, and no gain about as many to give up.
LIKELY_PAIRS = 8
# Simulated races with a clear best end after two rounds; flat and noisy ones halve a few times.
LIKELY_HALVINGS = 1
# Of a simulated bisection whose change is some four times the noise.
LIKELY_PAIRS_FOR_A_STEP = 2


def expected_trials(evidence: Evidence, policy: Policy) -> tuple[int, int]:
    """The likely and the greatest number of trials still to run, reruns and lost rounds aside."""
    if evidence.out_of_budget and not evidence.extensions:
        return 0, 0
    if evidence.commits:
        # Each commit that has been built has halved what is left.
        built = max(map(len, evidence.commits.names.values())) - 2
        return of_a_bisection(max(1, evidence.commits.last >> built))
    states = lane_states(evidence, policy)
    unfinished = sum(
        len(set(round_.configs) - {attempt.config for attempt in round_.attempts})
        for round_ in evidence.rounds
    )
    if evidence.extensions:
        duels = extending.next_duels(evidence, states)
        configs = {config for duel in duels for config in (duel.challenger, duel.incumbent)}
        trials = unfinished + len(configs) * extending.rounds_left(evidence)
        return trials, trials
    likely, most = (
        unfinished + _race(states, policy, worst=worst) + _confirmation(states, worst=worst)
        for worst in (False, True)
    )
    return likely, max(likely, most)


def of_a_search(screenings_left: int) -> tuple[int, int]:
    """As `expected_trials`, for what a search that is still screening will add."""
    racing = SHORT_LIST * race.FULL_ROUNDS
    likely = screenings_left + racing + 2 * LIKELY_PAIRS
    return likely, screenings_left + SHORT_LIST * race.MOST_AFTER_SCREENING + 2 * confirm.LOOKS[-1]


def of_a_bisection(commits: int) -> tuple[int, int]:
    """As `expected_trials`, for the whole of one that finds a single commit."""
    steps = math.ceil(math.log2(commits))
    likely = 2 * LIKELY_PAIRS + 2 * LIKELY_PAIRS_FOR_A_STEP * steps
    return likely, 2 * (2 * confirm.LOOKS[-1] + 2 * MOST_ROUNDS_FOR_A_GAP * steps)


def _race(states: Sequence[LaneState], policy: Policy, *, worst: bool) -> int:
    racing = [(state, names) for state in states if (names := race.entrants(state))]
    top_ups = len({name for state in states for name in ladder.top_up(state)})
    if not racing:
        return top_ups
    configs = len({name for _, names in racing for name in names})
    done = min(len(state.latest_races) for state, _ in racing)
    if policy.rounds:
        return configs * (policy.rounds - done) + (top_ups if policy.rounds == 1 else 0)
    trials = configs * max(race.FULL_ROUNDS - done, 1)
    done = max(race.FULL_ROUNDS, done + 1)
    contested = [state for state, _ in racing if _may_race_on(state)]
    if not contested:
        return trials
    if worst:  # Lanes may each keep a different half, and outsiders are not halved at all.
        halves = len(racing) == 1 and not any(
            contender.history_dependent for contender in contested[0].contenders.values()
        )
        for number in range(done, race.MOST_ROUNDS):
            if halves and number > race.FULL_ROUNDS:
                configs = min(configs, 1 + max(2, math.ceil((configs - 1) / 2)))
            trials += configs
        return trials
    more = min(LIKELY_HALVINGS, race.MOST_ROUNDS - done)
    return trials + more * (1 + math.ceil((configs - 1) / 2))


def _may_race_on(state: LaneState) -> bool:
    if not state.defended:
        return False
    rivals = [config for config in state.challengers if not state.is_twin(config)]
    return len(rivals) > 1 or not all(map(state.may_take, rivals))


def _confirmation(states: Sequence[LaneState], *, worst: bool) -> int:
    """Lanes share trials, so each config runs as often as its longest duel needs."""
    needs: Counter[str] = Counter()
    for index, state in enumerate(states):
        done = len(state.duel_pairs(state.duel)) if state.duel else 0
        if race.entrants(state):
            hopefuls = [c for c in state.challengers if state.defended and state.may_take(c)]
            # The leader is unknown: at worst each lane has its own, more likely they share one.
            names = [hopefuls[index % len(hopefuls) if worst else 0]] if hopefuls else []
        else:
            names = [duel.challenger] if (duel := ladder.open_duel(state)) else []
        ends = (look for look in confirm.LOOKS if look > done and look >= LIKELY_PAIRS)
        pairs = (confirm.LOOKS[-1] if worst else next(ends, done)) - done
        if names:
            needs |= Counter(dict.fromkeys([*names, state.incumbent], pairs))
    return needs.total()
