"""A lane's record holder is run again beside its challengers: stored numbers never oppose."""

from agents.protocol.builds import source_identity
from agents.protocol.config import Config
from agents.system.secrecy import Secrets
from orchestrator.model.proposals import Role
from orchestrator.store import contests
from orchestrator.store.database import Transaction
from orchestrator.store.history import History
from orchestrator.store.tables import NAME_PREFIXES, ConfigRow


def bring_in_holders(tx: Transaction, history: History) -> bool:
    """Enter each holder that is not in its lane yet. True if there was one."""
    plan = history.experiment.plan
    if not plan.meets_records:
        return False
    configs = list(history.configs)
    changed = False

    def row_for(other: ConfigRow, role: Role, record_id: str) -> ConfigRow:
        if twin := next(
            (
                row
                for row in configs
                if row.fingerprint == other.fingerprint and row.role != "probe"
            ),
            None,
        ):
            return twin
        name = NAME_PREFIXES[role] + other.own_name
        # Releases up to 0.3 named a config after a swept secret.
        name = Secrets(other.config).in_names(name)
        if any(config.name == name for config in configs):
            name += f"@{record_id}"
        config = _with_local_parts(other.config, history.configs)
        contest_id, fingerprint = history.contest.id, other.fingerprint
        configs.append(contests.bring_in(tx, contest_id, role, name, config, fingerprint))
        return configs[-1]

    for lane_id, holding in history.holders.items():
        points = {c: point for c in history.configs if (point := history.point_in(c, lane_id))}
        if all(config.fingerprint != holding.config.fingerprint for config in points):
            row = row_for(holding.config, "holder", holding.record.id)
            point = next(iter(points.values()))
            contests.enter(tx, row.id, point, plan.origins[point], history.lanes[lane_id])
            changed = True
    # What an unchecked record is to be checked against enters no lane, and so is never timed.
    for lane_id, origin in history.origins.items() if plan.policy.promote else ():
        row_for(origin, "reference", history.holders[lane_id].record.id)
    return changed or len(configs) > len(history.configs)


def _with_local_parts(holder: Config, ours: list[ConfigRow]) -> Config:
    """Files move. Where this spec names the same content, its address is the fresher one."""
    models = {m.sha256: m for row in ours for m in (row.config.model, row.config.draft) if m}
    source = holder.build.source
    for row in ours:
        if source_identity(row.config.build) == source_identity(holder.build):
            source = row.config.build.source
    return holder.model_copy(
        update={
            "build": holder.build.model_copy(update={"source": source}),
            "model": models.get(holder.model.sha256, holder.model),
            "draft": holder.draft and models.get(holder.draft.sha256, holder.draft),
        }
    )
