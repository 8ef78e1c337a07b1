"""The SQL views against what `show` prints. Every speed is the stand-in's, and synthetic."""

import json
import re
from collections import Counter
from pathlib import Path
from statistics import geometric_mean
from typing import get_args

import pytest
from sqlalchemy import insert, inspect, text

from agents.protocol.config import Metric, Point
from benchmarks import synthetic_store
from orchestrator import api
from orchestrator.exchange.writers.samples import as_jsonl
from orchestrator.model.lanes import lane_of
from orchestrator.model.metrics import figure
from orchestrator.model.plan import PointOrigin
from orchestrator.store import attempts, contests, records
from orchestrator.store.database import Store
from orchestrator.store.reply_tables import SampleRow
from orchestrator.store.tables import AssignmentRow, AttemptRow, MeasurementRow
from tests.orchestrator.results.studies.replay import Replay, Reply
from tests.support import samples


def rows(query):
    with Store.open().read() as tx:
        return [dict(row) for row in tx.execute(text(query)).mappings()]


def shared_fields(row, model, but=()):
    """What a row and a model both have, from each of them."""
    names = row.keys() & type(model).model_fields.keys() - set(but)
    return {n: row[n] for n in names}, pytest.approx({n: getattr(model, n) for n in names})


def test_the_views_say_what_show_and_the_leaderboard_say(any_database, lab):
    (lab.folder / "dips").write_text("1 1 0.6")
    report = lab.run(
        f"""
        rounds: 4
        configs:
          plain: {{}}
          dips: {{draft: drafter, env: {{STAND_IN_TPS: 900, STAND_IN_DIPS: {lab.folder}/dips}}}}
          lazy: {{draft: drafter, env: {{STAND_IN_FAULT: never_drafts}}}}
        """
    )
    assert "superseded" in {attempt.state for attempt in report.attempts}

    results = {row["config"]: row for row in rows("SELECT * FROM results_view")}
    counting = rows("SELECT * FROM measurements_view")
    requests = rows("SELECT * FROM samples_view")
    assert results["dips"]["acceptance"] and results["lazy"]["verdict"] == "invalid"
    for result in report.results:
        seen, shown = shared_fields(results[result.config], result)
        assert seen == shown and {"value", "trials", "acceptance", "gain", "lane"} <= seen.keys()
        own = [row for row in counting if row["config"] == result.config]
        assert len(own) == result.trials
        assert len([row for row in requests if row["config"] == result.config]) == 2 * len(own)
        if in_figure := [row["value"] for row in own if row["in_figure"]]:
            assert geometric_mean(in_figure) == pytest.approx(result.value)
    assert min(row["decode_tps"] for row in requests) > 890

    tried = {row["id"]: row for row in rows("SELECT * FROM attempts_view")}
    assert len(tried) == len(report.attempts)
    for attempt in report.attempts:
        seen, shown = shared_fields(tried[attempt.id], attempt, but=("device", "started_at"))
        assert seen == shown and tried[attempt.id]["device_id"] == attempt.device

    [record], [row] = lab.records(), rows("SELECT * FROM leaderboard_view")
    seen, shown = shared_fields(row, record, but=("set_at", "recipe"))
    assert seen == shown and {"record_id", "value", "model", "arch", "depth"} <= seen.keys()

    late = counting[0]["attempt_id"]
    with Store.open().write() as tx:
        attempts.rule(tx, late, "lost", "its host went silent, and then delivered it")
        records.retract(tx, records.find(tx, record.record_id).record, "a bad cable")
    assert late not in {row["attempt_id"] for row in rows("SELECT attempt_id FROM samples_view")}
    assert rows(f"SELECT state FROM attempts_view WHERE id = '{late}'") == [{"state": "lost"}]
    assert rows("SELECT * FROM leaderboard_view") == []
    assert rows("SELECT retraction FROM records_view") == [{"retraction": "a bad cable"}]


def test_prompts_that_loop_are_left_out_of_views_and_exports_as_of_show(any_database, lab):
    loops_at = {
        "one": lambda asked: asked.prompt.text == "b" and asked.round == 1,
        "waves": lambda asked: asked.prompt.text == "b",
        "void": lambda asked: asked.round == 1,
        "late": lambda asked: asked.prompt.text == "b" and asked.round == 3,
        "first": lambda asked: asked.prompt.text == "a",
    }

    def reply(asked):
        easy = asked.prompt.text == "b" or asked.round == 1
        looped = loops_at[asked.point.name](asked)
        return Reply(52.0 if easy else 50.0, acceptance=0.9 if easy else 0.5, looped=looped)

    report = Replay(lab, reply).run("""
        rounds: 4
        promotion: off
        configs: {plain: {}, drafts: {draft: drafter, flags: {spec-type: draft-simple}}}
        workloads:
          one: {prompts: [a, b, c], tokens: 64}
          waves: {prompts: [a, b, c, d], tokens: 64, concurrency: 2}
          void: {prompt_tokens: 32, tokens: 64, limit: 1}
          late: {prompts: [a, b], tokens: 64}
          first: {prompts: [a, b], tokens: 64, metric: first_request_tps}
    """)

    decided, counting, requests = (
        rows(f"SELECT * FROM {name}_view") for name in ("results", "measurements", "samples")
    )
    for result in report.results:
        own = {"config": result.config, "workload": result.workload}.items()
        [row] = [row for row in decided if own <= row.items()]
        seen, shown = shared_fields(row, result)
        assert seen == shown
        values = [row["value"] for row in counting if own <= row.items()]
        assert (len(values), geometric_mean(values)) == (result.trials, pytest.approx(result.value))
    kept = {(row["attempt_id"], row["workload"], row["position"]) for row in requests}
    # Of 8 trials: 2 of 3 prompts, 1 of 2 waves, 3 of 4 rounds; a late loop from its own round
    # alone; and all, where none would be left.
    by_workload = Counter(workload for _, workload, _ in kept)
    assert by_workload == {"one": 16, "waves": 16, "void": 6, "late": 14, "first": 16}
    lines = map(json.loads, as_jsonl(api.raw_samples(None)).splitlines())
    why_not = {(s["attempt"], s["workload"], s["position"]): s["why_not"] for s in lines}
    assert {key for key, why in why_not.items() if not why} == kept
    assert sum("looped" in (why or "") for why in why_not.values()) == 8 + 16 + 2 + 2


def uneven(count, **more):
    return [
        samples.sample(
            started_s=1 + 3 * (n // 2) + 0.01 * n,
            prompt_tokens=20 + n,
            output_tokens=(64, 1, 50, 7)[n],
            decode_ms=2000 - 300 * n,
            ttft_ms=105 + 40 * n,
            last_token_ms=2106 - 200 * n,
            wall_ms=2150 - 190 * n,
            **{name: value(n) for name, value in more.items()},
        )
        for n in range(count)
    ]


def test_sql_and_python_give_every_metric_alike(any_database):
    kinds = {
        "one-by-one": uneven(4),
        "waves": uneven(4, wave=lambda n: n // 2),
        "bench": uneven(3, tool=lambda n: "llama-bench"),
    }
    expected = {}
    with Store.open().write() as tx:
        synthetic_store.fill(tx, 1)
        attempt = tx.query(AssignmentRow).filter_by(trial_id=1).one()
        for tokens, (kind, own) in enumerate(kinds.items()):
            for metric in filter(lambda metric: figure(metric, own), get_args(Metric)):
                point = Point(name=f"{kind} {metric}", suite="s", tokens=tokens, metric=metric)
                card = synthetic_store.CARDS[0]
                lane = lane_of(samples.config(), samples.prepared(), point, card, 1)
                contests.enter(tx, 1, point.name, PointOrigin(workload=point.name), lane)
                expected[point.name] = figure(metric, own)
                measure(tx, 1000 + len(expected), attempt.id, point.name, own)

    found = rows("SELECT workload, value FROM measurements_view WHERE measurement_id > 1000")
    assert {row["workload"]: row["value"] for row in found} == pytest.approx(expected)
    assert len(expected) == 14
    for kind in ("one-by-one", "bench"):
        query = f"SELECT * FROM samples_view WHERE workload = '{kind} decode_tps' ORDER BY position"
        for row, sample in zip(rows(query), kinds[kind], strict=True):
            for metric in ("decode_tps", "prefill_tps", "after_ttft_tps", "wall_tps", "ttft_ms"):
                assert row[metric] == pytest.approx(figure(metric, [sample]))


def measure(tx, measurement_id, attempt_id, point, own):
    tx.execute(insert(MeasurementRow).values(id=measurement_id, attempt_id=attempt_id, point=point))
    values = [
        {"measurement_id": measurement_id, "position": n, **dict(s)} for n, s in enumerate(own)
    ]
    tx.execute(insert(SampleRow), values)


def test_a_rerun_that_is_not_ruled_on_yet_does_not_count_beside_the_first(any_database):
    with Store.open().write() as tx:
        synthetic_store.fill(tx, 1)
        first = tx.query(AssignmentRow).filter_by(trial_id=1).one().id
        tx.execute(insert(AssignmentRow).values(id="a2", trial_id=1, position=9, rerun_of=first))
        columns = {c.key: getattr(tx.get(AttemptRow, first), c.key) for c in AttemptRow.__table__.c}
        tx.execute(insert(AttemptRow).values(columns | {"id": "a2"}))
        measure(tx, 1000, "a2", "mixed", uneven(1))
    query = "SELECT attempt_id FROM measurements_view WHERE measurement_id IN (1, 1000)"
    assert rows(query) == [{"attempt_id": first}]

    with Store.open().write() as tx:
        attempts.rule(tx, first, "superseded", "a dip", measurement_id=1, by_attempt_id="a2")
    assert rows(query) == [{"attempt_id": "a2"}]


def test_the_manual_names_every_column_and_its_queries_run(any_database):
    manual = (Path(__file__).parents[3] / "docs/reference/python.md").read_text()
    with Store.open().write() as tx:
        synthetic_store.fill(tx, 1)
        inspector = inspect(tx.connection())
        views = inspector.get_view_names()
        names = {column["name"] for view in views for column in inspector.get_columns(view)}
    assert len(views) == 6
    assert {name for name in [*views, *names] if f"`{name}`" not in manual} == set()
    queries = re.findall(r"```sql\n(.*?)```", manual, re.DOTALL)
    assert queries and all(map(rows, queries))
