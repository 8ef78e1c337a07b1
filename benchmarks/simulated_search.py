"""A whole search on a simulated card: the product's strategy and ladder, with no store."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from agents.protocol.builds import GitSource
from agents.protocol.config import Config, Point, SearchFacts
from agents.protocol.devices import Device
from agents.protocol.models import ModelRequest
from benchmarks.simulated_card import perform
from orchestrator.decide.evidence import (
    SCREEN,
    Attempt,
    Contender,
    Evidence,
    Goal,
    Lane,
    Situation,
)
from orchestrator.decide.ladder import advance
from orchestrator.decide.lane_state import lane_states
from orchestrator.decide.recommending import Answer, Recommending
from orchestrator.decide.steps import Conclude, Propose, Rerun, RunRound, Supersede
from orchestrator.decide.strategies import new_proposals
from orchestrator.model.plan import (
    BuildLayer,
    Knob,
    Layer,
    Plan,
    PlannedBuild,
    PlannedConfig,
    Policy,
    Search,
)
from orchestrator.model.proposals import Proposal

START, LANE = "start", "goal"
DEVICE = Device(id="simulated", host="simulated", model="Simulated", backend="cuda", arch="sm_89")
GOAL = Point(name="goal", suite="mixed", tokens=256, metric="wall_tps")

Measure = Callable[[Config, int, Sequence[str]], Attempt]
"""Runs a config in a round. The attempt has a measurement for each of the lanes given."""


@dataclass(frozen=True)
class Ending:
    configs: dict[str, Config]
    evidence: Evidence
    answer: Answer | None
    promoted: str | None


def plan_of(start: Layer, knobs: Sequence[Knob], goal: Point = GOAL, **search: object) -> Plan:
    source = GitSource(url="https://example.org/llama.cpp", commit="c" * 40)
    layers = (Layer(build="main", model="target"), start)
    fields = {"start": START, "auto": False, "knobs": tuple(knobs), "screen": goal} | search
    return Plan(
        name="simulated",
        builds={"main": PlannedBuild(layers=(BuildLayer(source=source),))},
        models={"target": ModelRequest(path="/simulated.gguf")},
        configs=(PlannedConfig(name=START, baseline=START, layers=layers, points=(goal.name,)),),
        points=(goal,),
        policy=Policy(),
        strategy="search",
        search=Search.model_validate(fields),
    )


def search(
    plan: Plan, measure: Measure, facts: SearchFacts | None = None, *, to_the_end: bool = True
) -> Ending:
    """Without `to_the_end`, it stops once the short list is among `configs`, best first."""
    proposed: dict[str, Proposal] = {}
    evidence = Evidence((), (), may_grow=True)

    def execute(name: str, number: int, lanes: Sequence[str]) -> Attempt:
        proposal = proposed[name]
        attempt = measure(proposal.config, number, [SCREEN] if proposal.origin.is_probe else lanes)
        return replace(attempt, config=name)

    while to_the_end or not evidence.lanes:
        situation = Situation(plan, DEVICE, tuple(proposed.values()), evidence, facts=facts)
        step = advance(evidence, plan.policy, partial(new_proposals, situation))
        if isinstance(step, Propose):
            proposed |= {proposal.name: proposal for proposal in step.configs}
            evidence = _with(evidence, list(proposed.values()))
        elif isinstance(step, RunRound | Rerun | Supersede):
            evidence = perform(evidence, step, execute)
        else:
            break
    configs = {name: each.config for name, each in proposed.items() if not each.origin.is_probe}
    if not isinstance(step, Conclude):
        return Ending(configs, evidence, None, None)
    answer = Recommending(evidence, lane_states(evidence, plan.policy)).answer()
    return Ending(configs, evidence, answer, step.lanes[0].promoted)


def _with(evidence: Evidence, proposals: Sequence[Proposal]) -> Evidence:
    probes = tuple(each.name for each in proposals if each.origin.is_probe)
    if not (names := tuple(each.name for each in proposals if not each.origin.is_probe)):
        return replace(evidence, probes=probes)
    return replace(
        evidence,
        contenders=tuple(Contender(name, name, first_round=len(evidence.rounds)) for name in names),
        lanes=(Lane(LANE, "wall_tps", names, START),),
        goal=Goal(START, dict.fromkeys(names, LANE)),
    )
