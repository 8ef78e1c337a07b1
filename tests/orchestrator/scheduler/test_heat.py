"""A card that cooling does not help. The card and its speeds are synthetic."""

from types import SimpleNamespace

import pytest

from agents.guards.readiness import soak
from agents.protocol.host_settings import GuardSettings
from orchestrator.render.studies.answer import answer_sections
from tests.support.lab import result_of, verdicts
from tests.support.one_trial import attempt
from tests.support.synthetic_cards import INTRUDER, THERMAL, SyntheticCard, at

SPEC = "configs: {plain: {}, fast: {env: {STAND_IN_TPS: 1500}}}\n"


def test_a_card_that_always_throttles_gives_an_answer_in_a_sustained_lane(
    any_database, lab, command
):
    lab.readers = [card] = [SyntheticCard("gfx906")]
    lab.run(SPEC)
    card.set(slowdowns=(THERMAL,), temperatures=at(91))

    report = lab.run(SPEC)

    assert verdicts(report) == {"plain": "reference", "fast": "record"}
    assert result_of(report, "fast").gain == pytest.approx(0.5, abs=0.01)
    assert report.conclusion.startswith("Synthetic MI50 slows down for heat")
    assert answer_sections(report)[0].blocks[0].items == (report.conclusion,)
    # One round and its two reruns showed that cooling does not help.
    assert sum(attempt.state == "rejected" for attempt in report.attempts) == 6
    assert "B over A" in command("diff", "plain", "fast")
    cool, hot = sorted(lab.records(), key=lambda record: record.lane_fields.sustained)
    assert "sustained" in hot.lane_words and "sustained" not in cool.lane_words
    assert (hot.lane, hot.output) == (result_of(report, "fast").lane, "passed")


def test_a_sustained_trial_is_still_rejected_for_anything_but_heat(lab):
    lab.readers = [card] = [SyntheticCard("gfx906")]
    card.set(slowdowns=(THERMAL,), temperatures=at(91))
    hot = attempt(lab, asked={"sustained": True})
    assert (hot.outcome, hot.slowed_by_heat) == ("ok", True)
    card.others = (INTRUDER,)
    assert attempt(lab, asked={"sustained": True}).cause == "shared"


@pytest.mark.parametrize(("thorough", "requests"), [(False, 3), (True, 11)])
def test_a_soak_works_the_card_until_it_throttles_and_at_first_until_it_settles(
    monkeypatch, thorough, requests
):
    card, clock = SyntheticCard("gfx906"), [0.0]
    # It throttles from the third request on, and is as slow as it gets by the sixth.
    durations_s = iter([4, 4, 4, 5, 6, 7, *[7] * 100])
    monkeypatch.setattr(
        "agents.guards.readiness.time", SimpleNamespace(monotonic=lambda: clock[-1])
    )

    def work():
        clock.append(clock[-1] + next(durations_s))
        celsius = min(50 + 10 * len(clock), 90)
        card.set(temperatures=at(celsius), slowdowns=(THERMAL,) if celsius == 90 else ())

    soak([card], GuardSettings(), work, thorough=thorough)
    assert len(clock) - 1 == requests
