"""The first lab report's figures go in, as synthetic replies, and its conclusions must come out."""

import pytest

from tests.orchestrator.results.studies.replay import Replay, Reply, charts, said, tables, titles
from tests.support.lab import result_of, verdicts

SWEEP = """
configs:
  plain: {}
  dflash:
    draft: drafter
    flags: {spec-type: draft-simple}
    sweep: {spec-draft-n-max: %s}
workloads: {mixed: {suite: mixed, tokens: 256}}
"""
REPORTED = {2: (72.5, 0.68), 3: (72.2, 0.57), 4: (57.8, 0.51), 7: (52.4, 0.36)}
SPLITS = {"reasoning": 143, "code": 10, "factual": 313}


def n_max(config):
    return int(config.rpartition("=")[2]) if "=" in config else None


def length(n):
    return f"dflash/spec-draft-n-max={n}"


def as_reported(asked):
    tps, acceptance = REPORTED.get(n_max(asked.config), (63.9, 0))
    return Reply(tps, acceptance=acceptance)


def splits_at_three(config, prompt):
    return SPLITS.get(prompt.kind) if n_max(config) == 3 else None


def test_the_sweep_concludes_as_its_report_did(lab, on_terminal):
    replay = Replay(lab, as_reported, splits=splits_at_three)
    report = replay.run(SWEEP % [2, 3, 4, 7] + f"baseline: {length(3)}\nrounds: 3")
    assert "near-tie: benign" in on_terminal(report)

    assert report.conclusion.startswith(f"No change: {length(3)} stays.")
    assert f"{length(2)}, is +0." in report.conclusion
    assert "only at near-ties, which is benign" in report.conclusion
    overall = {r.config: r for r in report.studies.speculation if r.prompt_class is None}
    for n, gain, per_step in ((2, 0.135, 1.35), (3, 0.13, 1.68), (4, -0.095, 2.01)):
        row = overall[length(n)]
        assert row.plain == "plain" and row.over_plain.low < gain < row.over_plain.high
        assert row.accepted_per_step == pytest.approx(per_step, abs=0.04)
        assert row.mean_draft_length == pytest.approx(1 + per_step, abs=0.04)
    assert len(tables(report, "Speculation")) == 1 + 6

    check = next(c for c in report.studies.determinism if c.config == length(3))
    assert {p.prompt: p.char for p in check.prompts if p.finding == "near-tie"} == SPLITS
    assert "identical to plain on 3 of 6 prompts" in said(report, "Greedy")
    assert verdicts(report)[length(3)] == "record"

    speed = charts(report, "mixed")["decode t/s against spec-draft-n-max"]
    assert [mark.x for mark in speed.series[0].marks] == [2, 3, 4, 7]
    assert speed.series[0].marks[3].y == pytest.approx(52.4, rel=0.01)


def test_each_config_is_transcribed_once_and_only_if_there_is_a_comparison(lab):
    replay = Replay(lab, as_reported)
    warm = "workloads: {mixed: {suite: mixed, limit: 1, sweep: {temperature: [0.7, 0]}}}\nrounds: 2"
    replay.run((SWEEP % [4]).partition("workloads")[0] + warm)
    asked = [(name, trial.transcribe_at) for name, trial in replay.trials if trial.transcribe_at]
    assert asked == [(name, ("mixed/temperature=0",)) for name in ("plain", length(4))]

    for spec in ("configs: {a: {}, b: {flags: {threads: 2}}}", SWEEP % [4] + "determinism: off"):
        replay.trials.clear()
        report = replay.run(spec + "\nrounds: 1\npromotion: off")
        assert not any(trial.transcribe_at for _, trial in replay.trials)
        assert not report.studies.determinism


def test_a_wide_gap_blocks_the_record_which_goes_to_the_next_best(lab, on_terminal):
    def reply(asked):
        return {2: 70.0, 3: 90.0}.get(n_max(asked.config), 60.0)

    report = Replay(lab, reply, splits=splits_at_three, gap_nats=2.5).run(SWEEP % [2, 3])
    assert "wide gap: ALARM" in on_terminal(report)

    assert verdicts(report) == {"plain": "reference", length(2): "record", length(3): "faster"}
    assert "2.50 nats less likely, so it can't hold" in result_of(report, length(3)).reason
    assert f"Correctness alarm for {length(3)}" in report.conclusion
    assert not report.studies.best_draft_lengths
    assert [record.config for record in lab.records()] == [length(2)]


def test_a_plain_record_holder_is_the_control_of_a_spec_that_has_none(lab):
    replay = Replay(lab, as_reported, noise=0.0002, splits=splits_at_three, gap_nats=2.5)
    replay.run("configs: {plain: {}}\nworkloads: {mixed: {suite: mixed, tokens: 256}}")
    report = replay.run((SWEEP % [3]).replace("plain: {}", ""))
    assert verdicts(report) == {length(3): "faster", "record:plain": "record"}
    assert "greedy output of record:plain" in result_of(report, length(3)).alarm


def test_a_sweep_that_its_budget_cut_short_says_so_and_concludes_nothing(lab):
    report = Replay(lab, as_reported).run(SWEEP % [2, 3] + "budget: 1s")
    assert any("`budget` ran out" in note for note in report.notes)
    assert report.conclusion.startswith("Undecided: plain stays.")


def test_without_a_plain_config_the_output_is_held_against_one_that_paddock_supplies(lab):
    report = Replay(lab, as_reported).run((SWEEP % [4, 7]).replace("plain: {}", ""))
    assert "Greedy" not in report.conclusion
    assert result_of(report, length(4)).quality.reference == f"{length(4)} without speculation"


def test_the_best_draft_length_follows_the_content_and_a_tie_goes_to_the_shorter(lab):
    def reply(asked):
        by_class = {"code": {3: 58.0, 7: 68.4}, "creative": {3: 39.4, 7: 30.7}}
        speeds = by_class.get(asked.prompt.kind, {3: 50.0, 7: 50.1})
        return speeds.get(n_max(asked.config), 31.3)

    report = Replay(lab, reply).run(SWEEP % [3, 7] + "rounds: 3\npromotion: off")
    best = {row.prompt_class: row for row in report.studies.best_draft_lengths}
    assert [best[kind].n_max for kind in ("code", "creative", "chat")] == [7, 3, 3]
    assert best["creative"].over_plain.value == pytest.approx(0.26, abs=0.01)
    assert (best["code"].finding, best["chat"].finding) == ("clear", "a tie")
    assert "depends on the content: 3 for creative; 7 for code." in report.conclusion


def test_an_experiment_without_speculation_has_only_its_verdicts(lab):
    report = Replay(lab, lambda asked: 50.0).run("configs: {a: {}, b: {flags: {threads: 2}}}")
    assert titles(report) == ["mixed · target · Synthetic MI50"]


def test_an_agent_is_asked_for_the_checks_and_its_answers_raise_the_alarm(lab):
    """With the stand-in server, in place of dictated replies."""
    report = lab.run("""
        configs:
          plain: {env: {STAND_IN_GAP: 2}}
          broken: {draft: drafter, env: {STAND_IN_DIVERGES: 5}}
        workloads: {own: {prompts: [hello], tokens: 16}}
        rounds: 1
        promotion: off
    """)
    [prompt] = report.studies.determinism[0].prompts
    assert (prompt.finding, prompt.token, prompt.top2_gap_nats) == ("wide gap", 5, 2)
    assert result_of(report, "broken").alarm
