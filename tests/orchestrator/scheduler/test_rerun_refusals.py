import pytest

from agents.system.errors import InputError
from orchestrator.scheduler.observer import Observer
from tests.orchestrator.scheduler.test_records import speeds


def test_a_rerun_does_not_undo_a_cancel(lab, command, monkeypatch):
    class Cancelling(Observer):
        def attempted(self, attempt):
            if lab.report().state == "running":
                command("cancel", "spec")

    cancelled = lab.run(speeds(plain=1000, fast=1200), Cancelling())
    monkeypatch.setattr("orchestrator.cli.following._drive", lab.drive)
    attempt = next(attempt for attempt in cancelled.attempts if attempt.state == "ok")

    with pytest.raises(InputError, match=r"was cancelled.*paddock resume"):
        command("rerun", attempt.id)

    assert (lab.report(), lab.records()) == (cancelled, [])
    assert cancelled.state == "cancelled"
