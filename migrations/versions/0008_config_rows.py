"""Config rows say what a contest runs, and reasons have kinds.

What earlier releases held only in a plan, a name or a sentence is worked out here, once.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

# As each ruling's reason began. A later one overrides an earlier one.
_LOSSES = {
    "moved": "Its round began again on another card, since",
    "all_failed": "Its round began again on another card, since every trial of it failed on",
    "quarantined": "Its card was quarantined.",
}
_OF_EXPERIMENT = "SELECT id FROM contests WHERE experiment_id = :experiment"


def upgrade() -> None:
    # A scheduler of the old release would write rows without the new values. This stops it.
    _run("UPDATE seat SET term = term + 1")
    # Plain ADD COLUMN, since rebuilding a table would drop its triggers.
    for table, column in (
        ("contests", sa.Column("version", sa.Integer(), nullable=False, server_default="0")),
        ("configs", sa.Column("role", sa.Text(), nullable=False, server_default="challenger")),
        ("configs", sa.Column("points", sa.JSON(), nullable=False, server_default="[]")),
        ("configs", sa.Column("origin", sa.JSON(), nullable=False, server_default="{}")),
        ("configs", sa.Column("first_round", sa.Integer(), nullable=False, server_default="0")),
        ("entries", sa.Column("origin", sa.JSON(), nullable=False, server_default="{}")),
        (
            "assignments",
            sa.Column("by_hand", sa.Boolean(), nullable=False, server_default=sa.false()),
        ),
        ("rulings", sa.Column("loss", sa.Text(), nullable=True)),
    ):
        op.add_column(table, column)
    with _append_only_lifted():
        for loss, start in _LOSSES.items():
            begins = "kind = 'lost' AND substr(reason, 1, :length) = :start"
            _run(
                f"UPDATE rulings SET loss = :loss WHERE {begins}",
                loss=loss,
                start=start,
                length=len(start),
            )
        if op.get_bind().dialect.name == "sqlite":
            _quote_bare_nan()
    _run("UPDATE assignments SET by_hand = :yes WHERE rerun_reason = 'Rerun by hand.'", yes=True)
    _run("""
        UPDATE configs SET role = CASE
            WHEN baseline = name THEN 'baseline'
            WHEN baseline IS NOT NULL THEN 'challenger'
            WHEN substr(name, 1, 9) = 'reference' THEN 'reference'
            ELSE 'holder' END""")
    for experiment, release in _run("SELECT id, paddock_version FROM experiments").all():
        plan = _json(_run("SELECT plan FROM experiments WHERE id = :id", id=experiment).scalar())
        _fill_points(experiment, plan)
        _fill_configs(experiment, plan)
        if release == "0.1.0":
            _rule_on_unfinished(experiment, plan)


def _run(statement: str, **values: object) -> Any:
    return op.get_bind().execute(sa.text(statement), values)


def _json(stored: Any) -> Any:
    """SQLite gives the text, and PostgreSQL what it holds."""
    return json.loads(stored) if isinstance(stored, str) else stored


@contextmanager
def _append_only_lifted() -> Iterator[None]:
    """Within the upgrade's one transaction, so nobody else ever sees it lifted."""
    if op.get_bind().dialect.name == "postgresql":
        _run("ALTER TABLE rulings DISABLE TRIGGER rulings_append_only")
        yield
        _run("ALTER TABLE rulings ENABLE TRIGGER rulings_append_only")
        return
    ours = "type = 'trigger' AND name = tbl_name || '_no_update'"
    triggers = _run(f"SELECT name, sql FROM sqlite_master WHERE {ours}").all()
    for name, _ in triggers:
        _run(f"DROP TRIGGER {name}")
    yield
    for _, statement in triggers:
        op.get_bind().exec_driver_sql(statement)


def _quote_bare_nan() -> None:
    """Release 0.1.0 let SQLite keep NaN and Infinity bare, which is not JSON."""
    documents = _run(
        "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
        "WHERE t.type = 'table' AND c.type = 'JSON'"
    )
    for table, column in documents.all():
        odd = f"(\"{column}\" GLOB '*NaN*' OR \"{column}\" GLOB '*Infinity*')"
        for rowid, text in _run(f'SELECT rowid, "{column}" FROM "{table}" WHERE {odd}').all():
            strict = json.dumps(json.loads(text, parse_constant=str))
            _run(
                f'UPDATE "{table}" SET "{column}" = :strict WHERE rowid = :id',
                strict=strict,
                id=rowid,
            )


def _fill_points(experiment: str, plan: dict[str, Any]) -> None:
    origins = dict(plan.get("origins", {}))
    for name in (point["name"] for point in plan["points"]):
        workload, *labels = name.split("/")
        swept = {axis: value for axis, _, value in (label.partition("=") for label in labels)}
        origins.setdefault(name, {"workload": workload, "swept": swept})
        _run(
            "UPDATE entries SET origin = :origin WHERE point = :point AND config_id IN "
            f"(SELECT id FROM configs WHERE contest_id IN ({_OF_EXPERIMENT}))",
            origin=json.dumps(origins[name]),
            point=name,
            experiment=experiment,
        )
    if origins != plan.get("origins"):
        whole = json.dumps(plan | {"origins": origins})
        _run("UPDATE experiments SET plan = :plan WHERE id = :id", plan=whole, id=experiment)


def _fill_configs(experiment: str, plan: Mapping[str, Any]) -> None:
    planned = {config["name"]: config for config in plan["configs"]}
    rows = _run(
        "SELECT c.id, c.name, k.device FROM configs c JOIN contests k ON k.id = c.contest_id "
        "WHERE k.experiment_id = :experiment AND c.baseline IS NOT NULL",
        experiment=experiment,
    )
    selects = op.get_context().opts["selects"]
    for config_id, name, device in rows.all():
        config = planned.get(name, {"points": [], "layers": []})
        origin = {
            key: config[key] for key in ("family", "swept", "matrix", "side") if key in config
        }
        for layer in config["layers"]:
            if layer.get("starts_over") and selects(layer["selector"], _json(device)):
                origin["record"] = layer["record"]
        _run(
            "UPDATE configs SET points = :points, origin = :origin WHERE id = :id",
            points=json.dumps(config["points"]),
            origin=json.dumps(origin),
            id=config_id,
        )


def _rule_on_unfinished(experiment: str, plan: Mapping[str, Any]) -> None:
    """Release 0.1.0 ruled a measurement invalid only once its round had ended."""
    attempts = _run(
        "SELECT a.id, c.config FROM attempts a JOIN assignments s ON s.id = a.id "
        "JOIN trials t ON t.id = s.trial_id JOIN configs c ON c.id = t.config_id "
        f"WHERE c.contest_id IN ({_OF_EXPERIMENT} AND concluded_at IS NULL) AND a.outcome = 'ok' "
        "AND NOT EXISTS (SELECT 1 FROM rulings WHERE attempt_id = a.id AND kind <> 'superseded')",
        experiment=experiment,
    )
    faults_of = op.get_context().opts["faults_of"]
    for attempt, config in attempts.all():
        ids: dict[str, int] = {}
        samples: dict[str, list[dict[str, Any]]] = {}
        for row in _run(
            "SELECT m.point, s.* FROM measurements m JOIN samples s ON s.measurement_id = m.id "
            "WHERE m.attempt_id = :attempt ORDER BY m.id, s.position",
            attempt=attempt,
        ).mappings():
            ids[row["point"]] = row["measurement_id"]
            samples.setdefault(row["point"], []).append(dict(row))
        for point, reason in faults_of(plan["points"], _json(config), samples).items():
            _run(
                "INSERT INTO rulings (attempt_id, measurement_id, kind, reason, is_dip, ruled_at) "
                "VALUES (:attempt, :id, 'invalid', :reason, :no, CURRENT_TIMESTAMP)",
                attempt=attempt,
                id=ids[point],
                reason=reason,
                no=False,
            )
