"""Real llama-server with a synthetic model."""

from agents.trial import preflight
from tests.support.lab import result_of

BASE = "rounds: 1\nbase: {model: target, flags: -t 1 -b 64}\n"
SWEEP = BASE + "configs: {ub: {sweep: {ub: [32, 128]}}}"


def test_a_sweep_loses_only_the_value_that_would_be_clamped(real_lab):
    report = real_lab.run(SWEEP)
    assert "runs 128 as 64" in result_of(report, "ub/ub=128").reason
    assert {attempt.config for attempt in report.attempts} == {"ub/ub=32"}


def test_plan_says_which_config_will_be_refused(real_lab, command):
    said = " ".join(command("plan", real_lab.spec(SWEEP)).split())
    assert "ub/ub=128 will be refused" in said and "ub=32 will" not in said


def test_a_holder_whose_setting_is_clamped_still_defends_its_record(real_lab, monkeypatch):
    with monkeypatch.context() as released:
        released.setattr(preflight, "clamped_settings", lambda *_: ())
        real_lab.run(BASE + "configs: {old: {flags: -ub 128}}")
    for spec, holder in ((BASE, "record:old"), (SWEEP, "ub/ub=128")):
        report = real_lab.run(spec + "\npromotion: {margin: 90%}")
        assert holder in {attempt.config for attempt in report.attempts}
        assert any("runs 128 as 64" in note for note in report.notes)
