"""Whom output is held against, and what follows. All replies are synthetic."""

import pytest
from sqlalchemy import update

from orchestrator import api
from orchestrator.store.database import Store
from orchestrator.store.record_tables import RecordRow
from tests.orchestrator.results.studies.replay import Replay, Reply, tables
from tests.support.lab import result_of, verdicts

MIXED = "workloads: {mixed: {suite: mixed, tokens: 128}}\n"


def configs(**speeds):
    """A config's name is in its settings, so that it is the same config in another spec."""
    listed = (f"{name}: {{env: {{NAME: {name}, TPS: {tps}}}}}" for name, tps in speeds.items())
    return MIXED + f"configs: {{{', '.join(listed)}}}\n"


def replay(lab, speeds, offsets, **more):
    """Each config's KL from another is the difference of their offsets."""

    def reply(asked):
        return speeds[asked.config.rpartition(":")[2]]

    return Replay(lab, reply, offset=lambda config: offsets.get(config.env.get("NAME"), 0), **more)


def checked(report):
    return [attempt.config for attempt in report.attempts if attempt.phase == "check"]


def forget_checks():
    """As a record is that was set before there was a check."""
    with Store.open().write() as tx:
        tx.execute(update(RecordRow).values(output=None))


def test_a_wrong_leader_is_barred_before_its_confirmation_and_the_runner_up_has_its_turn(lab):
    speeds = {"base": 50, "wrong": 300, "sound": 60, "slow": 30}
    report = replay(lab, speeds, {"wrong": 2.0, "sound": 0.002}).run(configs(**speeds))
    assert [(r.config, r.output, r.quality.kl) for r in lab.records()] == [
        ("sound", "passed", 0.002)
    ]
    assert checked(report) == ["base", "wrong", "sound"]
    assert "wrong" not in {a.config for a in report.attempts if a.phase == "confirm"}
    [record] = api.leaderboard(runners_up=3)
    assert [other.config for other in record.runners_up] == ["base", "slow"]
    wrong = result_of(report, "wrong")
    assert wrong.value == pytest.approx(300, rel=0.01) and "by a KL of 2," in wrong.reason


@pytest.mark.parametrize(
    ("floor", "kl", "winner"), [(0.002, 0.03, "base"), (0.01, 0.03, "new"), (1.0, 3.0, "base")]
)
def test_the_limit_follows_the_references_own_rounding(lab, floor, kl, winner):
    speeds = {"base": 50, "new": 60}
    replay(lab, speeds, {"new": kl}, floor=floor).run(configs(**speeds))
    assert [record.config for record in lab.records()] == [winner]


def test_small_steps_cannot_drift_away_from_the_lanes_first_reference(lab):
    speeds, offsets = {"a": 50, "b": 60, "c": 70}, {"b": 0.008, "c": 0.016}
    steps = replay(lab, speeds, offsets)
    first = steps.run(configs(a=50))
    assert checked(first) == [] and "first holder" in result_of(first, "a").reason
    assert [record.output for record in lab.records()] == ["first"]
    assert verdicts(steps.run(configs(b=60)))["b"] == "record"
    third = steps.run(configs(c=70))
    assert "output of a at" in result_of(third, "c").alarm and checked(third) == ["c"]
    assert [record.config for record in lab.records()] == ["b"]


def test_an_older_record_says_that_it_is_unchecked_until_it_is_defended(lab, command):
    speeds = {"base": 50, "fast": 60, "slow": 40}
    steps = replay(lab, speeds, {"fast": 0.001})
    first = steps.run(configs(base=50, fast=60))
    forget_checks()
    [record] = lab.records()
    for shown in (("leaderboard",), ("history", record.lane), ("show", first.id)):
        assert "output was not checked" in " ".join(command(*shown).split())

    report = steps.run(configs(slow=40))

    assert checked(report) == ["reference:base", "record:fast"]
    assert verdicts(report) == {"slow": "slower", "record:fast": "record"}
    assert [(r.record_id, r.output) for r in lab.records()] == [(record.record_id, "passed")]
    assert "not checked" not in command("leaderboard")
    assert checked(steps.run(configs(slow=40))) == []


def test_an_older_record_with_wrong_output_is_retracted_when_it_is_defended(lab):
    speeds, offsets = {"base": 50, "broken": 320, "sound": 60}, {}
    steps = replay(lab, speeds, offsets)
    steps.run(configs(base=50))
    steps.run(configs(broken=320))
    forget_checks()
    offsets["broken"] = 3.0

    report = steps.run(configs(sound=60))

    assert "(broken) is retracted" in report.conclusion
    chain = api.lane_history(lab.records()[0].lane).records
    states = [(step.config, step.state) for step in chain]
    assert states == [("base", "superseded"), ("broken", "retracted"), ("sound", "current")]
    assert "failed the output check" in chain[1].retraction and not chain[1].caveats


def test_the_budget_is_no_way_around_the_check(lab):
    spec = MIXED + "configs: {drafts: {draft: drafter, env: {NAME: drafts}}}\nbudget: 45s"
    report = Replay(lab, lambda asked: 50, splits=lambda *_: 3, gap_nats=4).run(spec)
    assert "drafts without speculation" in result_of(report, "drafts").alarm
    assert lab.records() == []


def test_a_server_that_gives_no_probabilities_takes_no_lane_from_another(lab):
    mute = "{STAND_IN_FAULT: no_probabilities, STAND_IN_TPS: %d}"
    report = lab.run(f"rounds: 2\nconfigs: {{plain: {{}}, mute: {{env: {mute % 2000}}}}}")
    assert "could not have its output checked" in result_of(report, "mute").alarm
    other_lane = "workloads: {mixed: {suite: mixed, tokens: 9, limit: 1}}\nrounds: 2\n"
    report = lab.run(other_lane + f"configs: {{mute: {{env: {mute % 500}}}, fast: {{}}}}")
    assert verdicts(report) == {"mute": "record", "fast": "faster"}
    assert "mute gave no reference output" in result_of(report, "fast").reason


def test_quantisations_are_priced_against_the_largest(lab):
    for name in ("m-Q2_K", "m-Q8_0"):
        (lab.folder / f"{name}.gguf").write_bytes((lab.folder / "target.gguf").read_bytes())
    report = replay(lab, {"q2": 64.5, "q8": 50}, {"q2": 0.9}, shape="one").run(
        MIXED
        + "models: {q2: {path: m-Q2_K.gguf}, q8: {path: m-Q8_0.gguf}}\nbase: {}\n"
        + "configs: {q2: {model: q2, env: {NAME: q2}}, q8: {model: q8}}"
    )
    assert result_of(report, "q2").quality.kl == 0.9 and not result_of(report, "q2").alarm
    [table] = tables(report, "Speed, memory and quality")
    assert (table["q8"][2], table["q2"][2]) == ("reference", "0.9000")
    assert "Against q8 at mixed, q2 has a KL of 0.9 and changes speed by +2" in report.conclusion


@pytest.mark.parametrize(
    ("loops", "barred"),
    [
        (lambda asked: asked.config == "new", True),
        (lambda asked: asked.config == "new" and asked.prompt.kind == "code", True),
        (lambda asked: (asked.config, asked.prompt.kind, asked.round) == ("new", "code", 0), False),
        (lambda asked: asked.prompt.kind == "code", False),
    ],
    ids=["always", "in every round", "once", "like its opponent"],
)
def test_a_config_that_loops_where_its_opponent_does_not_is_barred(lab, loops, barred):
    def reply(asked):
        return Reply(60 if asked.config == "new" else 50, looped=loops(asked))

    report = Replay(lab, reply).run(configs(base=50, new=60))
    assert ("where base does not" in (result_of(report, "new").alarm or "")) == barred
    assert [record.config for record in lab.records()] == ["base" if barred else "new"]


@pytest.mark.parametrize(("fault", "winner"), [("STAND_IN_WRONG_ON", "base"), ("UNUSED", "new")])
def test_a_lone_loop_bars_a_config_if_its_output_on_that_prompt_is_wrong(lab, fault, winner):
    """The usual check never asks this prompt, which is the last and among the shortest."""
    report = lab.run(f"""
        rounds: 2
        configs:
          base: {{env: {{STAND_IN_TPS: 10000}}}}
          new: {{env: {{STAND_IN_TPS: 20000, STAND_IN_LOOPS: "#", {fault}: "#"}}}}
        workloads: {{own: {{prompts: [A, B, "#"], tokens: 80}}}}
    """)
    assert checked(report) == ["base", "new"] * 2
    assert [record.config for record in lab.records()] == [winner]
    assert ("where it alone loops" in result_of(report, "new").reason) == (winner == "base")


def test_a_lane_that_a_wrong_record_left_empty_goes_to_no_config_like_it(lab):
    speeds, offsets = {"base": 50, "broken": 320, "twin": 310, "sound": 60}, {}
    steps = replay(lab, speeds, offsets)
    steps.run(configs(base=50, broken=320))
    forget_checks()
    offsets |= {"broken": 3.0, "twin": 3.0}
    steps.run(configs(broken=320, twin=310, sound=60))
    assert [(record.config, record.output) for record in lab.records()] == [("sound", "passed")]


def test_a_card_that_is_taken_during_a_check_raises_no_alarm_and_crowns_no_runner_up(lab):
    class Taken(Replay):
        def attempt(self, run, trial, card):
            made = super().attempt(run, trial, card)
            taken = {"outcome": "rejected", "cause": "shared", "reason": "Shared.", "outputs": ()}
            is_hit = trial.output_tasks and run.config.name == "best"
            return made.model_copy(update=taken) if is_hit else made

    speeds = {"base": 50, "best": 90, "second": 60}
    report = Taken(lab, lambda asked: speeds[asked.config]).run(configs(**speeds))
    assert [record.config for record in lab.records()] == ["base"]
    best = result_of(report, "best")
    assert not best.alarm and "rejected 3 times: Shared" in best.reason


def test_a_price_is_not_confused_by_the_name_that_its_reference_had_earlier(lab):
    for name in ("m-Q2_K", "m-Q8_0"):
        (lab.folder / f"{name}.gguf").write_bytes((lab.folder / "target.gguf").read_bytes())
    models = MIXED + "models: {q2: {path: m-Q2_K.gguf}, q8: {path: m-Q8_0.gguf}}\nbase: {}\n"
    speeds = {"a": 50, "fast": 60}
    steps = replay(lab, speeds, {"q2": 0.9}, shape="one")
    fast = "fast: {model: q8, env: {NAME: fast}}"
    steps.run(models + f"configs: {{a: {{model: q8}}, {fast}}}")
    speeds["a"] = 90
    report = steps.run(models + f"configs: {{a: {{model: q2, env: {{NAME: q2}}}}, {fast}}}")
    prices = {price.config: (price.reference, price.kl) for price in report.studies.quality}
    assert prices == {"fast": ("fast", 0), "a": ("fast", 0.9)}


def test_positions_inside_a_character_are_skipped_where_the_server_refuses_them(lab):
    env = "{STAND_IN_FAULT: splits_characters, STAND_IN_TPS: 2000}"
    lab.run(f"rounds: 2\nconfigs: {{plain: {{}}, older: {{env: {env}}}}}")
    [record] = lab.records()
    assert (record.config, record.output, record.quality.positions) == ("older", "passed", 28)
