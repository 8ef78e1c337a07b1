"""Views for notebooks, described in docs/notebooks.md.

A later migration that rebuilds a table, or drops or retypes a column, must drop and remake them.
"""

import re

from alembic import op

revision = "0005"
down_revision = "0004"

# The queries write a key inside a JSON column as {column:key.key}: the databases differ on it.
_JSON_KEY = re.compile(r"\{([\w.]+):([\w.]+)\}")

_WHAT = """
    x.id AS experiment, x.name AS experiment_name, c.name AS config, c.fingerprint,
    {l.fields:card} AS device, {c.prepared:model.label} AS model,
    {c.prepared:model.quantisation} AS quantisation, {c.prepared:build.backend} AS backend,
    {c.prepared:build.commit} AS build_commit, e.point AS workload,
    CAST({l.fields:depth} AS INTEGER) AS depth, l.id AS lane, {l.fields:metric} AS metric
"""
_DECIDED = """
    JOIN configs c ON c.id = d.config_id
    JOIN entries e ON e.config_id = c.id AND e.lane_id = d.lane_id
    JOIN lanes l ON l.id = d.lane_id
    JOIN contests k ON k.id = d.contest_id
    JOIN experiments x ON x.id = k.experiment_id
"""
_ATTEMPTED = """
    JOIN assignments n ON n.id = a.id
    JOIN trials t ON t.id = n.trial_id
    JOIN rounds r ON r.id = t.round_id
    JOIN configs c ON c.id = t.config_id
    JOIN contests k ON k.id = c.contest_id
    JOIN experiments x ON x.id = k.experiment_id
"""

_RECORDS = f"""
SELECT r.id AS record_id, r.state, r.supersedes, {_WHAT}, {{r.device:arch}} AS arch,
    d.value, d.low, d.high, d.opponent, d.gain, d.gain_low, d.gain_high,
    r.set_at, r.retracted_at, r.retraction, c.config AS recipe
FROM records r JOIN decisions d ON d.id = r.decision_id {_DECIDED}
"""

_LEADERBOARD = "SELECT * FROM records_view WHERE state = 'current'"

# As orchestrator/reports/attempts.py has it. A rerun for one point is a spare at the others.
_ATTEMPTS = f"""
SELECT a.id, x.id AS experiment, x.name AS experiment_name, c.name AS config,
    a.device_id, {{k.device:model}} AS device, r.number AS round, r.phase,
    COALESCE(lost.kind, superseded.kind, a.outcome) AS state,
    COALESCE(lost.reason, superseded.reason, invalid.reason, a.reason) AS reason,
    a.cause, n.rerun_of, a.started_at, a.duration_s, a.peak_memory_bytes
FROM attempts a {_ATTEMPTED}
LEFT JOIN rulings lost ON lost.attempt_id = a.id AND lost.kind = 'lost'
LEFT JOIN rulings superseded ON superseded.id = (
    SELECT COALESCE(
        MIN(CASE WHEN u.is_dip THEN u.id END),
        CASE WHEN COUNT(*) = (SELECT COUNT(*) FROM measurements m WHERE m.attempt_id = a.id)
            THEN MIN(u.id) END
    ) FROM rulings u WHERE u.attempt_id = a.id AND u.kind = 'superseded'
)
LEFT JOIN rulings invalid ON invalid.id = (
    SELECT MIN(u.id) FROM rulings u WHERE u.attempt_id = a.id AND u.kind = 'invalid'
)
"""

# As orchestrator/decide/loops.py has it: `dropped` are the samples that looping prompts take out.
_WITH_DROPPED = """
WITH sound AS (
    SELECT m.id, m.point, t.round_id, t.config_id, c.contest_id
    FROM measurements m
    JOIN attempts a ON a.id = m.attempt_id
    JOIN assignments n ON n.id = a.id
    JOIN trials t ON t.id = n.trial_id
    JOIN configs c ON c.id = t.config_id
    WHERE a.outcome = 'ok'
        AND NOT EXISTS (SELECT 1 FROM rulings u WHERE u.attempt_id = a.id AND u.kind = 'lost')
), loops AS (
    SELECT DISTINCT o.contest_id, o.point, s.prompt_sha256
    FROM samples s JOIN sound o ON o.id = s.measurement_id WHERE s.looped
), spoilt AS (
    SELECT DISTINCT o.id, s.position
    FROM loops p
    JOIN sound o ON o.contest_id = p.contest_id AND o.point = p.point
    JOIN entries e ON e.config_id = o.config_id AND e.point = o.point
    JOIN lanes l ON l.id = e.lane_id
    JOIN samples f ON f.measurement_id = o.id AND f.position = 0
    JOIN samples x ON x.measurement_id = o.id AND x.prompt_sha256 = p.prompt_sha256
    JOIN samples s ON s.measurement_id = o.id
    WHERE s.position = x.position OR s.wave = x.wave
        OR ({l.fields:metric} = 'first_request_tps' AND (x.position = 0 OR x.wave = f.wave))
), emptied AS (
    SELECT id FROM spoilt GROUP BY id
    HAVING COUNT(*) = (SELECT COUNT(*) FROM samples s WHERE s.measurement_id = spoilt.id)
), unavoidable AS (
    SELECT contest_id, point FROM sound GROUP BY contest_id, point
    HAVING 2 * COUNT(DISTINCT CASE WHEN id NOT IN (SELECT id FROM emptied) THEN round_id END)
        <= COUNT(DISTINCT round_id)
), kept_whole AS (
    SELECT o.id FROM sound o JOIN unavoidable USING (contest_id, point)
    WHERE o.id IN (SELECT id FROM emptied)
), void AS (
    SELECT id FROM emptied WHERE id NOT IN (SELECT id FROM kept_whole)
), dropped AS (
    SELECT id * 4294967296 + position AS sample FROM spoilt
    WHERE id NOT IN (SELECT id FROM kept_whole)
)"""
# One number for both parts of a sample's key: SQLite looks up no pair by an index in NOT IN.
_KEPT = "s.measurement_id * 4294967296 + s.position NOT IN (SELECT sample FROM dropped)"

# As orchestrator/decide/metrics.py has it. Requests that were sent together are one group, timed
# by the client's clock; any other request is a group by itself.
_FIGURE = """
SELECT CASE
    WHEN {l.fields:metric} = 'ttft_ms' THEN SUM(ttft_ms) / SUM(requests)
    WHEN MAX(tool) = 'llama-bench' THEN AVG(1000 * tokens / NULLIF(ms, 0))
    ELSE 1000 * SUM(tokens) / NULLIF(SUM(ms), 0) END
FROM (
    SELECT MAX(s.tool) AS tool, COUNT(*) AS requests, SUM(s.ttft_ms) AS ttft_ms,
        CAST(SUM(CASE
            WHEN {l.fields:metric} = 'prefill_tps' THEN s.prompt_tokens
            WHEN {l.fields:metric} = 'wall_tps' OR s.tool = 'llama-bench' THEN s.output_tokens
            WHEN s.output_tokens > 0 THEN s.output_tokens - 1 ELSE 0
        END) AS DOUBLE PRECISION) AS tokens,
        CASE WHEN MAX(s.wave) IS NULL THEN SUM(CASE {l.fields:metric}
            WHEN 'prefill_tps' THEN s.prompt_ms
            WHEN 'wall_tps' THEN s.wall_ms
            WHEN 'decode_tps' THEN
                CASE WHEN s.output_tokens > 1 OR s.tool = 'llama-bench' THEN s.decode_ms ELSE 0 END
            ELSE s.wall_ms - s.ttft_ms END
        ) ELSE MAX(1000 * s.started_s + CASE {l.fields:metric}
            WHEN 'prefill_tps' THEN s.ttft_ms
            WHEN 'decode_tps' THEN s.last_token_ms
            ELSE s.wall_ms END
        ) - MIN(1000 * s.started_s + CASE
            WHEN {l.fields:metric} IN ('prefill_tps', 'wall_tps') THEN 0 ELSE s.ttft_ms END
        ) END AS ms
    FROM samples s
    WHERE s.measurement_id = m.id AND KEPT AND (
        {l.fields:metric} <> 'first_request_tps' OR s.position = 0 OR s.wave = (
            SELECT f.wave FROM samples f WHERE f.measurement_id = m.id AND f.position = 0
        )
    )
    GROUP BY COALESCE(s.wave, -1 - s.position)
) grouped
""".replace("KEPT", _KEPT)


def _stands(attempt: str, measurement: str) -> str:
    return f"""{attempt}.outcome = 'ok' AND NOT EXISTS (
        SELECT 1 FROM rulings u WHERE u.attempt_id = {attempt}.id
            AND (u.kind = 'lost' OR u.measurement_id = {measurement}.id)
    )"""


# Until a rerun has been ruled on, its trial has two measurements, and the first one counts.
_COUNTS = f"""{_stands("a", "m")} AND m.id NOT IN (SELECT id FROM void)
AND (n.rerun_of IS NULL OR NOT EXISTS (
    SELECT 1 FROM assignments n0
    JOIN attempts a0 ON a0.id = n0.id
    JOIN measurements m0 ON m0.attempt_id = a0.id AND m0.point = m.point
    WHERE n0.trial_id = n.trial_id AND n0.position < n.position AND {_stands("a0", "m0")}
))"""
_NAMED_IN_DECISION = """CAST(d.figure_attempts AS TEXT) LIKE '%"' || a.id || '"%'"""

_COUNTING = f"""
SELECT m.id AS measurement_id, a.id AS attempt_id, {_WHAT}, a.device_id, r.number AS round, r.phase,
    a.started_at, ({_FIGURE}) AS value,
    EXISTS (
        SELECT 1 FROM decisions d WHERE d.contest_id = k.id AND d.decided_at = k.concluded_at
            AND d.config_id = c.id AND d.lane_id = l.id AND {_NAMED_IN_DECISION}
    ) AS in_figure
FROM measurements m JOIN attempts a ON a.id = m.attempt_id {_ATTEMPTED}
JOIN entries e ON e.config_id = c.id AND e.point = m.point
JOIN lanes l ON l.id = e.lane_id
WHERE {_COUNTS}
"""

_SAMPLES = f"""{_WITH_DROPPED}
SELECT v.measurement_id, s.position, v.attempt_id, v.experiment, v.experiment_name, v.config,
    v.device, v.model, v.quantisation, v.workload, v.depth, v.lane, v.round, v.phase,
    s.tool, s.prompt_class, s.problem_id, s.seed, s.wave, s.started_s,
    s.prompt_tokens, s.cached_tokens, s.output_tokens, s.drafted_tokens, s.accepted_tokens,
    s.prompt_ms, s.decode_ms, s.wall_ms,
    CASE WHEN s.tool = 'llama-server' THEN s.ttft_ms END AS ttft_ms,
    CASE
        WHEN s.tool = 'llama-bench' THEN NULLIF(s.output_tokens, 0)
        WHEN s.output_tokens > 1 THEN s.output_tokens - 1
    END / NULLIF(s.decode_ms, 0) * 1000 AS decode_tps,
    NULLIF(s.prompt_tokens, 0) / NULLIF(s.prompt_ms, 0) * 1000 AS prefill_tps,
    CASE WHEN s.tool = 'llama-server' AND s.output_tokens > 1
        THEN (s.output_tokens - 1) / NULLIF(s.wall_ms - s.ttft_ms, 0) * 1000 END AS after_ttft_tps,
    CASE WHEN s.tool = 'llama-server'
        THEN NULLIF(s.output_tokens, 0) / NULLIF(s.wall_ms, 0) * 1000 END AS wall_tps
FROM ({_COUNTING}) v JOIN samples s ON s.measurement_id = v.measurement_id
WHERE {_KEPT}
"""

_OWN_MEASUREMENTS = """
    FROM trials t
    JOIN assignments n ON n.trial_id = t.id
    JOIN attempts a ON a.id = n.id
    JOIN measurements m ON m.attempt_id = a.id AND m.point = e.point
"""
_RESULTS = f"""{_WITH_DROPPED}
SELECT {_WHAT}, d.value, d.low, d.high,
    CASE WHEN d.value IS NULL THEN 0 ELSE (
        SELECT COUNT(*) {_OWN_MEASUREMENTS} WHERE t.config_id = c.id AND {_COUNTS}
    ) END AS trials,
    (
        SELECT CAST(SUM(COALESCE(s.accepted_tokens, 0)) AS DOUBLE PRECISION) / SUM(s.drafted_tokens)
        {_OWN_MEASUREMENTS} JOIN samples s ON s.measurement_id = m.id
        WHERE t.config_id = c.id AND {_NAMED_IN_DECISION} AND s.drafted_tokens > 0 AND {_KEPT}
    ) AS acceptance,
    c.baseline, d.opponent, d.gain, d.gain_low, d.gain_high, d.verdict, d.reason, d.decided_at
FROM decisions d {_DECIDED}
WHERE d.decided_at = k.concluded_at
"""

_VIEWS = {
    "records_view": _RECORDS,
    "leaderboard_view": _LEADERBOARD,
    "results_view": _RESULTS,
    "attempts_view": _ATTEMPTS,
    "measurements_view": _WITH_DROPPED + _COUNTING,
    "samples_view": _SAMPLES,
}


def upgrade() -> None:
    for name, query in _VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {_JSON_KEY.sub(_json_text, query)}")


def _json_text(written: re.Match[str]) -> str:
    column, path = written.groups()
    if op.get_bind().dialect.name == "postgresql":
        return f"({column} #>> '{{{path.replace('.', ',')}}}')"
    return f"json_extract({column}, '$.{path}')"
