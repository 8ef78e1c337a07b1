import pytest

from orchestrator.decide import validity
from tests.orchestrator.scheduler.hosts import Hosts


@pytest.fixture(autouse=True)
def stalls_cost_nothing(request, monkeypatch):
    """These tests count attempts, and a real stall of this machine would rightly add one."""
    if "stalls_count" not in request.fixturenames:
        monkeypatch.setattr(validity, "_CLOCK_SLACK_MS", 600_000)


@pytest.fixture
def stalls_count():
    """For a test about stalls."""


@pytest.fixture
def hosts(lab):
    with Hosts(lab) as several:
        yield several
