"""When the ladder asks its strategy, and how it races what that adds. Speeds are synthetic."""

from dataclasses import replace

from benchmarks.simulated_card import Card, Field, climb, perform, with_first
from orchestrator.decide.ladder import advance, round_ahead
from orchestrator.decide.lane_state import lane_states
from orchestrator.decide.steps import Conclude, Propose
from orchestrator.decide.verdicts import tails
from orchestrator.model.plan import Policy


def raced(speeds, first):
    """All of the configs, and the first few of them once their race is over."""
    card = Card(Field(speeds, 0.001), "seed")
    whole = card.truth.evidence()
    evidence = with_first(whole, first, replace(whole, contenders=()))
    while not isinstance(step := advance(evidence, Policy(), lambda: ("more",)), Propose):
        evidence = perform(evidence, step, card.execute)
    return card, whole, evidence


def test_the_strategy_is_asked_once_the_race_is_over_and_before_any_confirmation():
    _, _, evidence = raced([100, 110, 90], 3)
    assert [round_.phase for round_ in evidence.rounds] == ["race", "race"]


def test_newcomers_meet_the_incumbent_and_the_survivors_twice():
    card, whole, evidence = raced([100, 110, 90, 80, 120], 3)
    evidence = with_first(whole, 5, evidence)
    for _ in range(2):
        step = advance(evidence, Policy())
        assert (step.phase, sorted(step.configs)) == ("race", ["0", "1", "3", "4"])
        assert round_ahead(evidence, Policy()) == step
        evidence = perform(evidence, step, card.execute)
    assert climb(evidence, Policy(), card.execute)[1].lanes[0].promoted == "4"


def test_an_earlier_leader_is_not_forgotten_when_the_newcomers_are_worse():
    card, whole, evidence = raced([100, 110, 90, 80], 2)
    _, conclusion = climb(with_first(whole, 4, evidence), Policy(), card.execute)
    assert conclusion.lanes[0].promoted == "1"


def test_nothing_joins_once_a_confirmation_has_begun():
    card, _, evidence = raced([100, 110], 2)
    evidence = perform(evidence, advance(evidence, Policy()), card.execute)
    while not isinstance(step := advance(evidence, Policy(), lambda: ("more",)), Conclude):
        assert step.phase == "confirm"
        evidence = perform(evidence, step, card.execute)


def test_nothing_joins_once_the_budget_is_spent():
    _, _, evidence = raced([100, 110], 2)
    spent = replace(evidence, out_of_budget=True)
    assert isinstance(advance(spent, Policy(), lambda: ("more",)), Conclude)


def test_all_the_intakes_of_a_search_share_the_chance_of_one_false_claim():
    card = Card(Field([100.0] * 9, 0.023), "seed")
    policy, whole = Policy(rounds=2, promote=False), card.truth.evidence()
    evidence, spent = replace(whole, contenders=(), may_grow=True), 0.0
    for count in range(2, 10):
        evidence, _ = climb(with_first(whole, count, evidence), policy, card.execute)
        [state] = lane_states(evidence, policy)
        spent += sum(tails(state, state.compare(name, "0"))[1] for name in state.challengers)
    assert 0.02 < spent <= 0.025
