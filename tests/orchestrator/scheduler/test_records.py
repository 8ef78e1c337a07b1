"""The real scheduler, agent and store, with the stand-in server: every speed is synthetic."""

import pytest

from agents.system.errors import InputError
from orchestrator.scheduler.observer import Observer
from orchestrator.store import records
from orchestrator.store.database import Store
from tests.support.lab import in_this_process, result_of, verdicts
from tests.support.synthetic_cards import SyntheticCard


def speeds(**tps):
    configs = ", ".join(
        f"{name}: {{env: {{STAND_IN_TPS: {value}}}}}" for name, value in tps.items()
    )
    return f"rounds: 2\nconfigs: {{{configs}}}\n"


def retract(record_id):
    with Store.open().write() as tx:
        records.retract(tx, records.find(tx, record_id).record, "a bad cable")


def test_a_real_gain_is_confirmed_on_new_rounds_and_promoted(any_database, lab):
    report = lab.run(speeds(plain=1000, fast=1200, slow=700))

    assert verdicts(report) == {"plain": "reference", "fast": "record", "slow": "slower"}
    fast = result_of(report, "fast")
    assert fast.gain_low < fast.gain < fast.gain_high
    assert (fast.gain, fast.value) == (
        pytest.approx(0.2, abs=0.003),
        pytest.approx(1200, rel=0.002),
    )
    phases = {attempt.id: attempt.phase for attempt in report.attempts}
    assert {phases[attempt] for attempt in fast.evidence.figure_attempts} == {"confirm"}
    assert [a.config for a in report.attempts if a.phase == "confirm"][:4] in (
        ["plain", "fast", "fast", "plain"],
        ["fast", "plain", "plain", "fast"],
    )
    [record] = lab.records()
    assert (record.config, record.value, record.experiment) == ("fast", fast.value, report.id)


def test_a_larger_number_under_the_margin_takes_no_record(lab):
    report = lab.run(speeds(plain=1000, barely=1004))
    assert result_of(report, "barely").value > result_of(report, "plain").value
    assert [record.config for record in lab.records()] == ["plain"]


def test_a_round_gives_all_configs_the_same_prompts_and_the_next_round_new_ones(lab):
    lab.run(speeds(a=1000, b=900))
    asked = [
        (
            log["round"],
            tuple((s["prompt_sha256"], s["seed"]) for s in log["measurements"][0]["samples"]),
        )
        for log in lab.ask("logs")
    ]
    assert len(asked) == 4
    assert len(set(asked)) == len({prompts for _, prompts in asked}) == 2


def test_a_holder_that_is_not_in_the_spec_is_run_again_as_the_opponent(lab):
    lab.run(speeds(champion=1200))
    [first] = lab.records()

    report = lab.run(speeds(plain=1000, better=1100))

    assert verdicts(report) == {"plain": "slower", "better": "slower", "record:champion": "record"}
    better = result_of(report, "better")
    assert (better.opponent, round(better.vs_baseline, 2)) == ("record:champion", 0.1)
    assert sum(attempt.config == "record:champion" for attempt in report.attempts) == 2
    assert [(r.record_id, r.value) for r in lab.records()] == [(first.record_id, first.value)]


def test_a_holder_under_another_name_is_known_by_its_fingerprint(lab):
    lab.run(speeds(champion=1200))
    [first] = lab.records()
    report = lab.run(speeds(plain=1000, renamed=1200))
    assert verdicts(report) == {"plain": "slower", "renamed": "record"}
    assert [(r.record_id, r.value) for r in lab.records()] == [(first.record_id, first.value)]


def test_retracting_a_record_restores_the_one_before(any_database, lab):
    lab.run(speeds(first=1000))
    [first] = lab.records()
    lab.run(speeds(second=1500))
    [second] = lab.records()
    assert (second.config, second.supersedes) == ("second", first.record_id)

    retract(second.record_id[:6])

    assert [(r.record_id, r.value) for r in lab.records()] == [(first.record_id, first.value)]
    with pytest.raises(InputError, match="already retracted: a bad cable"):
        retract(second.record_id)
    retract(first.record_id)
    assert lab.records() == []


def test_a_rerun_can_not_bring_back_a_retracted_record(lab):
    report = lab.run(speeds(only=1000))
    retract(lab.records()[0].record_id)
    assert "set or retracted since" in lab.paddock("rerun", report.attempts[0].id, status=2).stderr
    assert lab.records() == []


def test_a_lane_that_changes_hands_during_a_confirmation_is_contested_afresh(lab):
    lab.run(speeds(first=1100))
    lab.run(speeds(second=1300))
    [second] = lab.records()

    class Retractor(Observer):
        def assigned(self, work):
            if (
                len(work.history.rounds) == 4
                and work.history.holders[second.lane].record.supersedes
            ):
                retract(second.record_id)

    report = lab.run(speeds(third=1600), Retractor())

    third = result_of(report, "third")
    assert (third.verdict, third.opponent) == ("record", "record:first")
    assert third.gain == pytest.approx(1600 / 1100 - 1, abs=0.005)


def test_a_holder_that_is_retracted_while_it_defends_can_not_take_the_lane_back(lab):
    lab.run(speeds(bad=2000))
    [bad] = lab.records()

    class Retractor(Observer):
        def assigned(self, work):
            if len(work.history.rounds) == 2 and work.history.holders:
                retract(bad.record_id)

    lab.run(speeds(honest=1000), Retractor())

    assert [record.config for record in lab.records()] == ["honest"]


def test_opponents_come_to_a_point_after_the_same_work(lab):
    """The server slows with every request, and only one config has a workload before `mine`."""
    report = lab.run(
        """
        rounds: 3
        base: {model: target, env: {STAND_IN_SLIDE: 0.99}}
        configs: {plain: {}, same: {env: {STAND_IN_NAME: other}}}
        workloads:
          long: {suite: mixed, tokens: 4, configs: plain}
          mine: {prompts: [hello], tokens: 8}
        """
    )
    assert result_of(report, "same").gain == pytest.approx(0, abs=0.003)
    assert {record.config for record in lab.records()} == {"plain"}


def test_with_promotion_off_the_holder_is_still_the_opponent(lab):
    lab.run(speeds(champion=1200))
    report = lab.run(speeds(new=1500).replace("rounds: 2", "rounds: 3\npromotion: off"))
    assert verdicts(report) == {"new": "faster", "record:champion": "record"}
    assert [record.config for record in lab.records()] == ["champion"]


def test_a_quantised_cache_competes_in_a_lane_of_its_own(lab):
    report = lab.run(
        "rounds: 2\nconfigs: {f16: {}, q4: {flags: {ctk: q4_0}, env: {STAND_IN_TPS: 2000}}}"
    )
    q4 = result_of(report, "q4")
    assert (q4.opponent, q4.same_lane_as_baseline, round(q4.vs_baseline, 1)) == (None, False, 1.0)
    assert sorted(record.config for record in lab.records()) == ["f16", "q4"]


def test_with_promotion_off_nothing_is_confirmed_or_promoted(lab):
    report = lab.run(
        speeds(plain=1000, fast=1500).replace("rounds: 2", "rounds: 3\npromotion: off")
    )
    assert verdicts(report) == {"plain": "reference", "fast": "faster"}
    assert [attempt.phase for attempt in report.attempts] == ["race"] * 6 + ["check"] * 2
    assert lab.records() == []


def test_a_config_that_keeps_its_history_holds_no_record(lab):
    remembering = "{flags: {spec-type: ngram-mod}, keep_history: on, env: {STAND_IN_TPS: 2000}}"
    report = lab.run(f"rounds: 3\nconfigs: {{plain: {{}}, ngram: {remembering}}}")
    assert verdicts(report) == {"plain": "record", "ngram": "faster"}
    assert result_of(report, "ngram").depends_on_history


def test_each_model_of_card_gets_its_own_overrides_and_lane(lab):
    lab.readers = [SyntheticCard("gfx906"), SyntheticCard("sm_89"), SyntheticCard("bmg-g31")]
    lab.run("rounds: 2\nbase: {model: target, for: {sycl: {env: {STAND_IN_TPS: 500}}}}")
    held = {record.device: round(record.value, -1) for record in lab.records()}
    assert held == {"Synthetic MI50": 1000, "Synthetic L4": 1000, "Synthetic B70": 500}


def test_a_new_driver_or_power_limit_is_shown_beside_the_record(lab):
    lab.readers = [card := SyntheticCard("sm_89")]
    card.device = card.device.model_copy(update={"power_limit_w": 72})
    lab.run(speeds(plain=1000))
    assert lab.records()[0].changed_since == ()

    card.device = card.device.model_copy(update={"driver": "newer", "power_limit_w": 60})
    lab.run(speeds(plain=1000))

    shown = in_this_process("leaderboard")
    assert "driver was synthetic, now newer; power limit (W) was 72.0, now 60" in shown


def test_each_point_shows_the_memory_of_its_own_server(real_lab):
    report = real_lab.run(
        "rounds: 1\npromotion: off\nworkloads: {own: {depths: [0, 7000], tokens: 4, limit: 1}}"
    )
    shallow, deep = (result.memory_bytes for result in report.results)
    assert 0 < shallow < deep


def test_a_record_with_experts_on_the_cpu_names_that_cpu(lab, command):
    lab.readers = [SyntheticCard("gfx906")]
    lab.run("rounds: 2\nconfigs: {split: {flags: {n-gpu-layers: 1}}}")
    [record] = lab.records()
    assert record.host_cpu and f"also computes on {record.host_cpu}" in command("leaderboard")
