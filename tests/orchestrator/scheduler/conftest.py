import pytest

from tests.orchestrator.scheduler.hosts import Hosts


@pytest.fixture
def hosts(lab):
    with Hosts(lab) as several:
        yield several
