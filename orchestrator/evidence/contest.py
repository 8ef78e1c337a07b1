"""A contest's history as `decide` takes it."""

from collections.abc import Sequence

from agents.engine.command import context_tokens_for
from agents.protocol.config import Config
from agents.protocol.sizes import shares_cache, slots_for
from agents.protocol.speculation import remembers_requests, speculates
from agents.system.frozen import content_hash
from orchestrator.decide.checks.every import Checks
from orchestrator.decide.evidence import Commits, Contender, Evidence, Goal, Lane, Situation
from orchestrator.decide.loops import Asked, Loops
from orchestrator.evidence.replies import replies_of
from orchestrator.evidence.rounds import digest_of, ends_of_breaks
from orchestrator.model.lanes import LaneFields
from orchestrator.model.reasons import BROKEN_CAUSES
from orchestrator.store.history import History
from orchestrator.store.tables import ConfigRow


def evidence_of(history: History) -> Evidence:
    digests = [digest_of(own) for own in history.by_round]
    remembering = {name for digest in digests for name in digest.remembering}
    entered = [config for config in history.configs if history.entries[config.id]]
    budget_s = history.experiment.plan.budget_s
    lanes = tuple(_lane(history, lane_id) for lane_id in history.lanes)
    loops = loops_of(history)
    checks = Checks(replies_of(history, lanes, loops))
    breaks = ends_of_breaks(history.timeline)
    return Evidence(
        contenders=tuple(
            Contender(
                name=config.name,
                fingerprint=config.fingerprint or "",
                refused=config.refusal,
                is_gone=config.is_gone or _is_broken_holder(history, config),
                only_defends=config.is_brought_in,
                history_dependent=config.name in remembering
                or (config.config.keep_history and remembers_requests(config.config)),
                alarm=checks.alarm(config.name),
                first_round=config.first_round,
            )
            for config in entered
        ),
        lanes=lanes,
        rounds=tuple(
            digest.round(history, own, breaks, loops)
            for own, digest in zip(history.by_round, digests, strict=True)
        ),
        out_of_budget=budget_s is not None and history.spent_s >= budget_s,
        other_lanes=history.lanes_elsewhere,
        sustained=history.contest.heat == "sustained",
        may_grow=history.experiment.plan.strategy != "grid",
        probes=tuple(c.name for c in history.configs if c.role == "probe" and not c.refusal),
        goal=_goal_of(history),
        extensions=history.contest.extensions,
        commits=_commits_of(history),
        checks=checks,
    )


def situation_of(history: History, evidence: Evidence) -> Situation:
    plan, used_s = history.experiment.plan, history.spent_s
    return Situation(
        plan=plan,
        device=history.contest.device,
        configs=tuple(row.proposal for row in history.configs if not row.is_brought_in),
        evidence=evidence,
        budget_left_s=None if plan.budget_s is None else plan.budget_s - used_s,
        trial_s=used_s / max(len(history.timeline), 1),
        own_s=used_s - sum(seconds for _, seconds in history.timeline_elsewhere),
        cards=len(history.contest.device_ids),
        refused=frozenset(row.name for row in history.configs if row.refusal),
        facts=first.facts if (first := history.configs[0].prepared) else None,
    )


def _commits_of(history: History) -> Commits | None:
    if (bisect := history.experiment.plan.bisect) is None:
        return None
    last = len(bisect.commits) - 1
    names: dict[str, dict[int, str]] = {}
    for row in history.configs:
        commit = row.origin.commit or (last if row.origin.side == "head" else 0)
        names.setdefault(row.baseline or "", {})[commit] = row.name
    return Commits(last, names, bisect.only, bisect.drops_only)


def _goal_of(history: History) -> Goal | None:
    plan = history.experiment.plan
    if plan.strategy != "search" or plan.search is None:
        return None
    goal = plan.points[0]
    own = {
        row.name: (row.config, lane)
        for row in history.configs
        if not row.is_brought_in and (lane := history.entries[row.id].get(goal.name))
    }
    if plan.search.start not in own:
        return None

    def served(config: Config, lane: str) -> object:
        """What a user would notice, beside the speed and a loss that the KL measures."""
        fields = history.lanes[lane]
        settings = {k: v for k, v in fields.settings.items() if not k.startswith("cache-type-")}
        is_shared = shares_cache(config.flags)
        context = context_tokens_for(config, [goal], goal.concurrency)
        return settings, context // (1 if is_shared else slots_for(config, goal.concurrency))

    def exact(lane: str) -> LaneFields:
        return history.lanes[lane].model_copy(update={"cards": 1})

    start = own[plan.search.start]
    lanes = {name: each[1] for name, each in own.items() if served(*each) == served(*start)}
    lossy = frozenset(lane for lane in lanes.values() if exact(lane) != exact(start[1]))
    return Goal(plan.search.start, lanes, lossy, plan.search.max_kl)


def checks_of(history: History) -> Checks:
    lanes = [_lane(history, lane_id) for lane_id in history.lanes]
    return Checks(replies_of(history, lanes, loops_of(history)))


def loops_of(history: History) -> dict[str, Loops]:
    """By point."""
    points = history.experiment.plan.points
    seen: dict[str, list[Sequence[Asked]]] = {point.name: [] for point in points}
    for own in history.by_round:
        for point, asked in digest_of(own).asked.items():
            seen[point].append(asked)
    opening = history.contest.opening_rounds
    return {point.name: Loops.of(point, seen[point.name], opening) for point in points}


def _is_broken_holder(history: History, config: ConfigRow) -> bool:
    """It has failed again and again, and never once run."""
    if all(held.config.fingerprint != config.fingerprint for held in history.holders.values()):
        return False
    failures = 0
    for run in (run for own in history.by_round for run in own.runs if run.config.id == config.id):
        if run.attempt and run.attempt.cause != "stopped":
            # A server that is killed from outside was most likely short of memory.
            if run.attempt.killed or run.attempt.cause not in BROKEN_CAUSES:
                return False
            failures += 1
    return failures > 1


def _lane(history: History, lane_id: str) -> Lane:
    fields = history.lanes[lane_id]
    configs = [config for config in history.configs if history.point_in(config, lane_id)]
    names = [config.name for config in configs]
    # A lane without its baseline (other weights, another KV type) starts from its first config.
    firsts = [c.baseline for c in configs if c.baseline and c.baseline in names]
    if history.experiment.plan.fastest_plain:
        firsts += [c.name for c in configs if not speculates(c.config)]
    incumbent = (firsts or names)[0]
    holding = history.holders.get(lane_id)
    holders = [c.name for c in configs if holding and c.fingerprint == holding.config.fingerprint]
    if holders and incumbent not in holders and history.experiment.plan.meets_records:
        incumbent = holders[0]
    return Lane(
        id=lane_id,
        metric=fields.metric,
        contenders=tuple(names),
        incumbent=incumbent,
        held=incumbent in holders,
        fixed_prompts=fields.prompts.startswith("sha256:"),
        curve=content_hash(fields.model_dump(mode="json", exclude={"depth", "filler_version"})),
        depth=fields.depth,
    )
