"""The second lab report's figures go in, as synthetic replies."""

import json

import pytest

from tests.orchestrator.results.studies.replay import Replay, Reply, said, tables
from tests.support.lab import result_of, verdicts
from tests.support.tiny_models import write_tiny_model

PAIR = """
configs:
  plain: {}
  dflash: {draft: drafter, flags: {spec-type: draft-simple}}
"""
FIXED = PAIR + "workloads: {own: {prompts: [first, second, third], tokens: 64}}\n"


def write_problems(lab, name, count=100):
    rows = ({"id": f"q{n}", "prompt": f"{name} {n}?", "answer": str(n)} for n in range(count))
    (lab.folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))


def problems(*numbers):
    return [f"q{number}" for number in numbers]


def test_speed_is_against_the_fastest_plain_and_accuracy_against_the_same_weights(lab, on_terminal):
    for name in ("gsm", "humaneval"):
        write_problems(lab, name)
    write_tiny_model(lab.folder / "bonsai-PTQ1_0.gguf")

    def reply(asked):
        copies = asked.point.name.startswith("humaneval")
        gain = 1.25 if asked.point.thinking else 2.66 if copies else 2.15
        tps = {"plain": 28.0, "ptq": 31.4, "dflash": 31.4 * gain}[asked.config]
        return Reply(tps, copied=0.64 if copies else 0.1)

    def wrong(config, point):
        return {"plain": problems(*range(6)), "dflash": problems(*range(1, 8))}.get(
            config, problems(*range(30))
        )

    replay = Replay(lab, reply, wrong=wrong, noise=0.0005)
    report = replay.run(
        PAIR
        + """  ptq: {model: other}
models:
  target: {path: target.gguf}
  drafter: {path: drafter.gguf}
  other: {path: bonsai-PTQ1_0.gguf}
baseline: fastest-plain
workloads:
  gsm: {dataset: gsm.jsonl, sweep: {thinking: [off, on]}}
  humaneval: {dataset: humaneval.jsonl, thinking: off}
rounds: 2
"""
    )
    on_terminal(report)

    off, on = tables(report, "Datasets · dflash")
    count, base, speed, speedup, accuracy, copied = off["gsm"]
    assert (count, base, accuracy, copied) == ("100", "31.4", "0.94 → 0.93", "10%")
    assert float(speed.removeprefix("≈")) == pytest.approx(67.6, abs=0.15)
    assert speedup.startswith("2.15×") and speedup.endswith("*")
    assert on["gsm"][3].startswith("1.25×")
    assert "against plain: loses q6 and q7; gains q0" in said(report, "Datasets · dflash")
    assert "At humaneval, 64% of the timed text is copied" in said(report, "Copied text")
    assert "gsm" not in said(report, "Copied text")
    assert "2.15–2.66× with thinking off and 1.25× with thinking on" in report.conclusion
    assert "at most 1 problem a set" in report.conclusion
    # Other weights may fairly know less.
    assert not any(result.alarm for result in report.results)
    assert {r.verdict for r in report.results if r.config != "plain"} == {"record"}
    scored = [(name, point) for name, trial in replay.trials for point in trial.score_at]
    assert len(scored) == len(set(scored)) == 9


@pytest.mark.parametrize(("lost", "verdict"), [(4, "record"), (5, "faster")])
def test_a_significant_loss_of_accuracy_blocks_a_record(lab, lost, verdict):
    write_problems(lab, "gsm", 20)
    replay = Replay(
        lab,
        lambda asked: 60.0 if asked.config == "dflash" else 30.0,
        wrong=lambda config, point: problems(*range(lost)) if config == "dflash" else (),
    )
    report = replay.run(PAIR + "workloads: {gsm: {dataset: gsm.jsonl}}")
    assert verdicts(report)["dflash"] == verdict
    assert ("loses 5 and gains 0 (p = 0.031)" in result_of(report, "dflash").reason) == (lost == 5)


def test_a_challenger_must_be_as_accurate_as_the_holder_that_its_spec_does_not_name(lab):
    write_problems(lab, "gsm", 20)
    replay = Replay(
        lab,
        lambda asked: 60.0 if asked.config == "broken" else 30.0,
        wrong=lambda config, point: problems(*range(8)) if config == "broken" else (),
    )
    workload = "\nworkloads: {gsm: {dataset: gsm.jsonl}}"
    replay.run("configs: {sound: {}}" + workload)
    report = replay.run("configs: {broken: {flags: {threads: 2}}}" + workload)
    assert verdicts(report) == {"broken": "faster", "record:sound": "record"}


def test_a_prompt_that_loops_late_under_one_config_leaves_every_config_and_round(lab, on_terminal):
    def reply(asked):
        easy = asked.config == "dflash" and asked.prompt.text == "second"
        return Reply(300.0 if easy else 50.0, looped=easy and asked.round == 1)

    report = Replay(lab, reply).run(FIXED + "rounds: 2")
    on_terminal(report)

    result = result_of(report, "dflash")
    assert result.verdict != "record" and result.value == pytest.approx(50, rel=0.01)
    assert result.metrics["decode_tps"] == pytest.approx(result.value)
    assert [pair.value for pair in result.evidence.pairs] == pytest.approx([50, 50], rel=0.01)
    [loop] = report.studies.loops
    assert (loop.prompt, loop.configs, loop.dropped) == ("custom: second", ("dflash",), True)


def test_where_every_prompt_loops_they_are_kept_with_a_warning(lab):
    report = Replay(lab, lambda asked: Reply(50.0, looped=True)).run(FIXED + "rounds: 2")
    assert result_of(report, "plain").trials == 2
    assert not any(loop.dropped for loop in report.studies.loops)
    assert "Loops are still in the figures of own" in said(report, "Prompts that looped")
    assert any("The text at own is copied or loops" in caveat for caveat in report.caveats)


def test_one_round_of_nothing_but_loops_is_void_among_sound_ones(lab):
    def reply(asked):
        easy = asked.config == "dflash" and asked.round == 1
        return Reply(300.0 if easy else 50.0, looped=easy)

    report = Replay(lab, reply).run(PAIR + "rounds: 3\npromotion: off")
    for result in report.results:
        assert (result.trials, result.value) == (2, pytest.approx(50, rel=0.01))


def test_tokens_per_joule_count_timed_tokens_in_a_trial_with_untimed_checks_too(lab):
    replay = Replay(lab, lambda asked: 50.0, energy_j=96.0)
    report = replay.run(FIXED + "rounds: 1\npromotion: off")
    assert all(trial.transcribe_at for _, trial in replay.trials)
    assert [result.tokens_per_joule for result in report.results] == [3 * 64 / 96] * 2
