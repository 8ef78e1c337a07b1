"""Synthetic races whose configs meet different prompts, and whose tables must still agree."""

import math
import random

import pytest

from orchestrator import api
from orchestrator.render import leaderboard
from orchestrator.render.studies.main_table import main_sections
from orchestrator.render.studies.outline import sections_of
from orchestrator.render.tables import SCALED, Table
from orchestrator.results.redaction import redacted
from tests.orchestrator.results.studies.replay import Replay, Reply, said, tables
from tests.support import stand_in_server
from tests.support.lab import result_of

SWEEP = """
configs:
  plain: {}
  draft: {draft: drafter, flags: {spec-type: draft-simple}, sweep: {spec-draft-n-max: [2, 3, 5]}}
workloads: {mixed: {suite: mixed, tokens: 256, limit: 2}}
baseline: %s
"""


def race(lab, seed):
    """Each prompt has a pace and a share of copied text, which all configs meet alike."""

    def reply(asked):
        prompt = random.Random(f"{seed} {asked.prompt.text}")
        pace, copied, ease = prompt.uniform(30, 90), prompt.random(), prompt.uniform(0.9, 1.1)
        if asked.config == "plain":
            return Reply(pace, copied=copied)
        own = random.Random(f"{seed} {asked.config}").uniform(0.7, 1.5)
        return Reply(pace * own * ease, copied=copied)

    baseline = "draft/spec-draft-n-max=3" if seed % 2 else "plain"
    return Replay(lab, reply, noise=0.01).run(SWEEP % baseline)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_figures_side_by_side_agree_although_configs_ran_other_rounds(lab, seed):
    report = race(lab, seed)
    results = {result.config: result for result in report.results}
    base = results[report.results[0].baseline]
    assert any(not math.isclose(r.value / base.value, 1 + r.vs_baseline) for r in report.results)

    for result in report.results:
        assert result.figure.value / base.figure.value == pytest.approx(
            1 + result.over_baseline.value
        )
        assert result.over_baseline.value == pytest.approx(result.gain or 0)
        assert result.shown.copied_share == pytest.approx(base.shown.copied_share)
        if result.verdict == "record":
            assert result.figure.value == pytest.approx(result.value)

    rows = {(row.config, row.prompt_class): row for row in report.studies.speculation}
    for (config, kind), row in rows.items():
        if row.over_plain:
            ratio = row.decode_tps.value / rows["plain", kind].decode_tps.value
            assert ratio == pytest.approx(1 + row.over_plain.value)
        if kind is None:
            assert row.decode_tps == results[config].figure
        if kind is None and row.plain == base.config:
            told = results[config].over_opponent
            assert (row.over_plain.low, row.over_plain.high) == pytest.approx((told.low, told.high))

    assert report.studies.best_draft_lengths
    for best in report.studies.best_draft_lengths:
        second = rows[f"draft/spec-draft-n-max={best.runner_up_n_max}", best.prompt_class]
        lead = best.decode_tps / second.decode_tps.value - 1
        assert (best.lead and best.lead.value) == (pytest.approx(lead) if lead > 0 else None)
    [sweep] = report.studies.sweeps
    assert all(value.figure == results[value.config].figure for value in sweep.values)


def test_an_estimate_is_marked_wherever_it_is_printed_and_its_measurements_are_listed(lab):
    sent = race(lab, 0)
    assert '{"scaled"' not in sent.model_dump_json()
    # As a head sends it, and as it is published.
    report = redacted(type(sent).model_validate_json(sent.model_dump_json(round_trip=True)))
    scaled = {r.config: r for r in report.results if not math.isclose(r.figure.value, r.value)}
    assert scaled
    for result in scaled.values():
        measured = result.shown.measured
        assert measured.figure.value == pytest.approx(result.value)
        assert measured.figure.value / measured.beside_figure.value == pytest.approx(
            1 + result.gain
        )
    sections = [*main_sections(report), *sections_of(report)]
    printed = [block for found in sections for block in found.blocks if isinstance(block, Table)]
    estimates = [result.figure.value for result in scaled.values()]
    for table in printed:
        cells = [cell for row in table.rows for cell in row]
        assert (SCALED in table.footnotes) == any("≈" in cell.text for cell in cells)
        for cell in cells:
            if getattr(cell.value, "value", cell.value) in estimates:
                assert cell.text.startswith("≈") and not cell.interval
    assert sum(SCALED in table.footnotes for table in printed) >= 4
    [listed] = tables(report, "Measured speeds")
    assert listed.keys() == scaled.keys() and "≈" not in str(listed)


@pytest.mark.parametrize("seed", [0, 1])
def test_the_leaderboard_gives_runners_up_the_speeds_that_their_experiment_does(lab, seed):
    shown = {result.config: result.figure for result in race(lab, seed).results}
    [record] = api.leaderboard(runners_up=3)
    speeds = [other.figure.value for other in record.runners_up]
    assert len(speeds) == 3 and speeds == sorted(speeds, reverse=True)
    for other in record.runners_up:
        expected = shown[other.config].value / shown[record.config].value
        assert other.figure.value / record.value == pytest.approx(expected)
    [found] = leaderboard.sections([record])
    marked = [row[2].text.startswith("≈") for row in found.blocks[0].rows[1:]]
    assert any(marked)
    assert marked == [not math.isclose(o.figure.value, o.value) for o in record.runners_up]


def test_a_curve_is_on_the_same_footing_at_each_depth(lab):
    def reply(asked):
        drift = 1 + 0.03 * asked.round
        return Reply(drift * {"a": 50, "b": 60, "c": 40}[asked.config], prefill_tps=900 * drift)

    report = Replay(lab, reply, noise=0).run("""
        configs: {a: {}, b: {flags: {threads: 2}}, c: {flags: {threads: 3}}}
        workloads: {deep: {depths: [0, 64], per_round: 1}}
    """)
    speeds = {(c.config, c.metric): c.points[1].figure.value for c in report.studies.curves}
    assert speeds["c", "decode_tps"] / speeds["a", "decode_tps"] == pytest.approx(0.8)
    assert speeds["c", "prefill_tps"] == pytest.approx(speeds["b", "prefill_tps"])


def test_no_length_is_called_best_when_all_lose_to_plain_decoding(lab):
    speeds = {"plain": 60.0, "draft/spec-draft-n-max=2": 50.0}
    report = Replay(lab, lambda asked: speeds.get(asked.config, 40.0)).run(SWEEP % "plain")
    assert result_of(report, "plain").verdict == "record"
    assert "No draft length ran faster than plain decoding." in report.conclusion
    assert said(report, "Best draft").startswith("None helps") and not tables(report, "Best draft")


def test_a_comparison_that_sets_a_record_prints_the_confirmed_gain(lab):
    new = stand_in_server.install(lab.folder / "new")
    with (new / "llama-server").open("a") as server:
        server.write("\n# Another build, and so no twin.\n")
    report = Replay(lab, lambda asked: 60 + asked.round if "head" in asked.config else 50).run(f"""
        builds: {{old: {{bin: {lab.bin}}}, new: {{bin: {new}}}}}
        compare: {{base: old, head: new}}
        configs: {{plain: {{}}}}
    """)
    [cell], head = report.studies.comparison.cells, report.results[-1]
    assert head.evidence.stage == "confirm" and cell.speed.gain.value == pytest.approx(head.gain)
