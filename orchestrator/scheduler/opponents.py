"""A lane's record holder is run again beside its challengers: stored numbers never oppose."""

from agents.builds.identity import source_identity
from agents.contract import Config
from orchestrator.store import contests
from orchestrator.store.database import Transaction
from orchestrator.store.history import History
from orchestrator.store.tables import ConfigRow


def bring_in_holders(tx: Transaction, history: History) -> bool:
    """Enter each holder that is not in its lane yet. True if there was one."""
    if history.experiment.plan.is_calibration:
        return False
    configs = list(history.configs)
    changed = False
    for lane_id, holding in history.holders.items():
        fingerprint = holding.config.fingerprint
        points = {c.id: point for c in history.configs if (point := history.point_in(c, lane_id))}
        twins = [config for config in configs if config.fingerprint == fingerprint]
        if any(config.id in points for config in twins):
            continue
        if not twins:
            name = f"record:{holding.config.name.removeprefix('record:')}"
            if any(config.name == name for config in configs):
                name += f"@{holding.record.id}"
            config = _with_local_parts(holding.config.config, history.configs)
            twins = [
                contests.add_config(tx, history.contest.id, name, config, fingerprint=fingerprint)
            ]
            configs += twins
        contests.enter(tx, twins[0].id, next(iter(points.values())), history.lanes[lane_id])
        changed = True
    return changed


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
