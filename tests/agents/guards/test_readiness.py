import time

import pytest

from agents.devices.reader import CpuLoad, ProcessUse, Reading, Traits, read_in_time
from agents.guards.readiness import Readiness
from agents.protocol.host_settings import GuardSettings
from agents.system.errors import PaddockError
from agents.system.progress import Progress
from tests.support.synthetic_cards import INTRUDER, MIB, SyntheticCard, at


class Clock(Progress):
    """Time passes only when it is slept through."""

    def __init__(self):
        self.now, self.labels = 0.0, set()
        super().__init__(lambda activity: self.labels.add(activity.label))

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(time, "monotonic", lambda: clock.now)
    return clock


def waited_s(readiness, card, clock, thorough=False):
    started = clock.now
    readiness.wait([card], clock, thorough=thorough)
    return clock.now - started


def test_a_cool_card_with_a_desktop_on_it_is_ready_at_once(clock):
    card = SyntheticCard()
    card.others = (ProcessUse(pid=5, name="Xorg", memory_bytes=400 * MIB),)
    assert waited_s(Readiness(GuardSettings()), card, clock) == 0


@pytest.mark.parametrize(("leaves_at_s", "expected_s"), [(30, 30), (9999, 100)])
def test_a_holder_is_named_and_waited_for_up_to_the_limit(clock, leaves_at_s, expected_s):
    card = SyntheticCard()
    card.others = (INTRUDER,)
    card.script = lambda card: clock.now > leaves_at_s and card.heal()
    waited = waited_s(Readiness(GuardSettings(holder_wait_s=100)), card, clock)
    assert waited == pytest.approx(expected_s, abs=1)
    (label,) = clock.labels
    assert "held by intruder" in label


@pytest.mark.parametrize(
    ("fall_c_per_s", "thorough", "expected_s"), [(1, False, 30), (1, True, 37), (0.2, False, 60)]
)
def test_a_card_cools_to_near_idle_or_until_the_limit(clock, fall_c_per_s, thorough, expected_s):
    card, readiness = SyntheticCard(), Readiness(GuardSettings())
    waited_s(readiness, card, clock)
    card.script = lambda card: card.set(temperatures=at(80 - fall_c_per_s * clock.now))
    assert waited_s(readiness, card, clock, thorough) == pytest.approx(expected_s, abs=1)


def test_a_warmer_room_is_waited_for_only_once(clock):
    card, readiness = SyntheticCard(), Readiness(GuardSettings())
    waited_s(readiness, card, clock)
    card.set(temperatures=at(55))
    assert 0 < waited_s(readiness, card, clock) < 25
    assert waited_s(readiness, card, clock) == 0


def test_a_lost_card_is_an_error(clock):
    card = SyntheticCard()
    card.set(lost="it has fallen off the bus")
    with pytest.raises(PaddockError, match="off the bus"):
        waited_s(Readiness(GuardSettings()), card, clock)


def cpu_under(foreign_cores, clock):
    """Our own servers, which have ended, took a core all the while."""
    cpu = SyntheticCard()
    cpu.traits = Traits("cpu")
    cpu.script = lambda cpu: cpu.set(
        load=CpuLoad(
            cores=2, busy_s=(1 + foreign_cores) * clock.now, steal_s=0, own_s=0, reaped_s=clock.now
        )
    )
    return cpu


def test_after_a_quiet_trial_the_cpu_is_ready_at_once(clock):
    cpu, readiness = cpu_under(0.05, clock), Readiness(GuardSettings())
    assert waited_s(readiness, cpu, clock) <= 0.25
    clock.sleep(10)
    assert waited_s(readiness, cpu, clock) == 0


def test_a_busy_cpu_is_waited_for_up_to_the_limit_unless_the_guard_is_loosened(clock):
    cpu = cpu_under(0.9, clock)
    strict = Readiness(GuardSettings(busy_cpu_wait_s=5))
    assert waited_s(strict, cpu, clock, thorough=True) == pytest.approx(5, abs=1)
    assert all("Waiting for the CPU, busy with" in label for label in clock.labels)
    assert waited_s(Readiness(GuardSettings(foreign_cpu_cores=64)), cpu, clock, thorough=True) == 0


@pytest.mark.parametrize(
    ("foreign_cores", "computes", "expected_s"), [(0.9, False, 0), (0.9, True, 5), (1.9, False, 5)]
)
def test_a_cards_host_must_be_as_quiet_as_the_config_needs(
    clock, foreign_cores, computes, expected_s
):
    cpu, readiness = cpu_under(foreign_cores, clock), Readiness(GuardSettings(busy_cpu_wait_s=5))
    readiness.wait_for_host(cpu, clock, thorough=True, computes=computes)
    assert clock.now == pytest.approx(expected_s, abs=1)


def test_a_hung_driver_reads_as_unknown():
    card = SyntheticCard()
    card.answering.clear()
    assert read_in_time(card, patience_s=0.01) == read_in_time(card, patience_s=999) == Reading()
    card.answering.set()
