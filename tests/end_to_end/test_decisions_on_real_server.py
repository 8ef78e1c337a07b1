"""The ladder on real llama-server, with this machine's own noise."""

import os
import threading
import time
from contextlib import suppress

import psutil
import pytest

from orchestrator.scheduler.observer import Observer
from tests.support.lab import eventually, result_of

BASE = (
    "base: {model: target, flags: -t 1}\nworkloads: {mixed: {suite: mixed, tokens: 96, limit: 2}}\n"
)


def test_twenty_identical_configs_set_no_record_over_the_first(real_lab):
    configs = ", ".join(f"c{number}: {{}}" for number in range(20))
    report = real_lab.run(f"{BASE}configs: {{{configs}}}")
    assert all(result.trials >= 2 for result in report.results)
    assert [record.config for record in real_lab.records()] == ["c0"]


@pytest.mark.opt_in
@pytest.mark.skipif(not os.environ.get("PADDOCK_TEST_NOISE"), reason="set PADDOCK_TEST_NOISE=1")
def test_twenty_configs_that_differ_in_nothing_that_matters_set_no_record(real_lab):
    """Their fingerprints differ, so only statistics protect the lane: 99 times in 100."""
    report = real_lab.run(f"{BASE}configs: {{c: {{sweep: {{env.UNUSED: {list(range(20))}}}}}}}")
    print(len(report.attempts), "attempts")
    assert [record.config for record in real_lab.records()] == ["c/env.UNUSED=0"]


class Throttler(Observer):
    """From outside, keeps one round's server stopped for most of the time."""

    def __init__(self, lab, round_number):
        self.lab, self.round_number, self.attempt_id = lab, round_number, None

    def assigned(self, work):
        trial = getattr(work.job, "trials", [None])[0]
        if trial and trial.round_number == self.round_number and not self.attempt_id:
            self.attempt_id = trial.attempt_id
            threading.Thread(target=self.throttle, daemon=True).start()

    def throttle(self):
        [server] = eventually(self.lab.servers)
        with suppress(psutil.NoSuchProcess):
            while True:
                server.suspend()
                time.sleep(0.06)
                server.resume()
                time.sleep(0.002)


@pytest.mark.alone
def test_a_slowdown_injected_from_outside_is_rerun_and_superseded_unasked(real_lab):
    throttler = Throttler(real_lab, round_number=5)
    longer = BASE.replace("tokens: 96", "tokens: 256")

    report = real_lab.run(f"{longer}rounds: 8", throttler)

    [dip] = [attempt for attempt in report.attempts if attempt.id == throttler.attempt_id]
    assert dip.state == "superseded"
    assert dip.id in [attempt.rerun_of for attempt in report.attempts]
    assert dip.id not in result_of(report, "base").evidence.figure_attempts
