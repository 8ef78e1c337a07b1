"""A watch's plan, and the plan of each experiment that it queues."""

from dataclasses import replace

from agents.protocol.builds import GitSource
from orchestrator.model.plan import Bisect, Plan, PlannedBuild

# Under any that a spec may give, so that everyone else goes first.
PRIORITY = -1_000_001
MORE_ROUNDS = 2


def source_of(plan: Plan, side: str = "head") -> GitSource:
    """In a watch's own plan: the branch, at the commit that it had when the watch was added."""
    source = plan.builds[side].layers[0].source
    assert isinstance(source, GitSource)
    return source


def source_at(plan: Plan, commit: str) -> GitSource:
    return source_of(plan).model_copy(update={"commit": commit, "ref": None})


def between(plan: Plan, base: str, head: str) -> Plan:
    def at(commit: str) -> PlannedBuild:
        first, *others = plan.builds["head"].layers
        first = first.model_copy(update={"source": source_at(plan, commit)})
        return plan.builds["head"].model_copy(update={"layers": (first, *others)})

    builds = {"base": at(base), "head": at(head)}
    return plan.model_copy(update={"builds": builds, "priority": PRIORITY})


def with_nothing_at_stake(plan: Plan) -> Plan:
    """Output is then judged by the output check alone, as it is in a bisection."""
    policy = replace(plan.policy, promote=False)
    return plan.model_copy(update={"policy": policy, "canary_repeats": 0, "wide_gap_nats": None})


def with_more_rounds(plan: Plan) -> Plan:
    """For what is asked seldom, and only once."""
    rounds = MORE_ROUNDS * (plan.policy.rounds or 1)
    return plan.model_copy(update={"policy": replace(plan.policy, rounds=rounds)})


def as_bisection(plan: Plan, bisect: Bisect) -> Plan:
    """The spec's rounds and budget are for a check, and would cut a bisection short."""
    policy = replace(plan.policy, rounds=None)
    changes = {"strategy": "bisect", "bisect": bisect, "policy": policy, "budget_s": None}
    return with_nothing_at_stake(plan.model_copy(update=changes))
