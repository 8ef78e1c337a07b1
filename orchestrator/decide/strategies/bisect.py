"""The two ends of a bisection, and then each commit that `decide.bisection` asks for."""

from agents.system.short_hash import short_hash
from orchestrator.decide.bisection.course import course_of
from orchestrator.decide.bisection.line import NextCommit
from orchestrator.decide.evidence import Situation
from orchestrator.decide.lane_state import lane_states
from orchestrator.decide.strategies import grid
from orchestrator.model.proposals import Proposal


def propose(situation: Situation) -> list[Proposal]:
    if not situation.configs:
        return grid.propose(situation)
    plan, evidence = situation.plan, situation.evidence
    assert plan.bisect
    wanted = course_of(evidence, lane_states(evidence, plan.policy)).next
    if not isinstance(wanted, NextCommit):
        return []
    own = (config for config in situation.configs if config.baseline == wanted.baseline)
    head = next(config for config in own if config.origin.side == "head")
    commit, build = plan.bisect.commits[wanted.commit].id, head.config.build
    source = build.source.model_copy(update={"commit": commit, "ref": None})
    build = build.model_copy(update={"source": source})
    changes = {
        "name": head.name.removesuffix("head") + short_hash(commit),
        "config": head.config.model_copy(update={"build": build}),
        "origin": head.origin.model_copy(update={"side": None, "commit": wanted.commit}),
    }
    return [head.model_copy(update=changes)]
